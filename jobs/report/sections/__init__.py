"""The report's sections. Each is the module and the template of its name.

A module's `figures(corpus)` are keys of the JSON. Its `view(page)`, if it has one, is what its
template needs besides. A template that writes nothing leaves its section out.
"""

from importlib import import_module
from types import ModuleType

# In the order of the page, with their links in the menu.
SECTIONS = {
    "summary": None,
    "changes": "Changes",
    "hidden": "Behind the stars",
    "topics": "Topics",
    "products": "Products",
    "groups": "Groups",
    "study": "Price and hype",
    "reviews": None,
    "sentiment": "Sentiment",
    "method": "Method",
}


def modules() -> dict[str, ModuleType]:
    return {name: import_module(f"{__name__}.{name}") for name in SECTIONS}
