"""Options that the lake's commands share."""

from typing import Any

import click

lake_option = click.option("--lake", required=True, metavar="DIR", help="The lake's folder or URI.")

model_option = click.option(
    "--model",
    metavar="M",
    help="cascade, hybrid, deep, paper, a folder, or the id of a model that the lake has used.  "
    "[default: the lake's current model]",
)


def date_options(function: Any) -> Any:
    for flag, name, which in (("--to", "end", "last"), ("--from", "start", "first")):
        text = f"The {which} day of reviews, as YYYY-MM-DD."
        function = click.option(flag, name, metavar="DAY", help=text)(function)
    return function
