"""Options that the lake's commands share."""

from datetime import date
from typing import Any

import click


def _parse_day(_ctx: click.Context, _param: click.Parameter, value: str | None) -> date | None:
    try:
        return None if value is None else date.fromisoformat(value)
    except ValueError as error:
        raise click.BadParameter(f"'{value}' is not a day, such as 2024-01-31") from error


lake_option = click.option("--lake", required=True, metavar="DIR", help="The lake's folder or URI.")

model_option = click.option(
    "--model",
    metavar="M",
    help="hybrid, deep, paper, a model's folder, or the id of one that the lake has used.  "
    "[default: the lake's current model]",
)


def date_options(function: Any) -> Any:
    for flag, name, which in (("--to", "end", "last"), ("--from", "start", "first")):
        text = f"The {which} day of reviews, as YYYY-MM-DD."
        function = click.option(flag, name, metavar="DAY", callback=_parse_day, help=text)(function)
    return function


def check_range(start: date | None, end: date | None) -> None:
    if start and end and start > end:
        raise click.UsageError(f"--from {start} is after --to {end}.")
