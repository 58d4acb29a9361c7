"""English verb forms."""

import re
from functools import cache

from sasi_core.irony.tables import written_rows

_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def inflect(verb: str, tag: str) -> str:
    """The form of a base verb that a Penn Treebank tag names."""
    if tag == "VBZ":
        return _third_person(verb)
    if tag == "VBG":
        return (verb[:-1] if re.search("[^e]e$", verb) and verb != "be" else _doubled(verb)) + "ing"
    if tag in ("VBD", "VBN"):
        if verb in _irregular():
            return _irregular()[verb][tag == "VBN"]
        return verb + "d" if verb.endswith("e") else _y_to_i(_doubled(verb)) + "ed"
    return verb


def _third_person(verb: str) -> str:
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    takes_es = re.search(r"(?:[sxzo]|[cs]h|[^aeiou]y)$", verb)
    return _y_to_i(verb) + "es" if takes_es else verb + "s"


def _doubled(verb: str) -> str:
    return verb + verb[-1] if _SHORT_SYLLABLE.fullmatch(verb) else verb


def _y_to_i(verb: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "i", verb)


@cache
def _irregular() -> dict[str, tuple[str, str]]:
    return {base: (past, participle) for base, past, participle in written_rows("verbs")}
