"""Options and output that the commands share. Imports nothing heavy, so help is instant."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Mapping
from datetime import date
from io import TextIOWrapper
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

    from sasi_jobs.settings import Settings

# Key in click's context: whether a failure shows its stack trace.
VERBOSE = "sasi.verbose"
# When stdout is a file or a pipe there is no screen to fit, and a cut-off cell loses data.
_PIPE_WIDTH = 200


def _options(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _remember_verbose(ctx: click.Context, _: click.Parameter, value: bool | None) -> bool | None:
    ctx.meta[VERBOSE] = value
    return value


def _parse_columns(
    _ctx: click.Context, _param: click.Parameter, values: tuple[str, ...]
) -> dict[str, str] | None:
    columns: dict[str, str] = {}
    for value in values:
        role, _, name = value.partition("=")
        if not role or not name:
            raise click.BadParameter(f"'{value}' is not ROLE=NAME, such as text=body")
        if columns.setdefault(role, name) != name:
            if role != "text":
                raise click.BadParameter(f"'{role}' is given two columns")
            columns[role] += f"+{name}"
    return columns or None


common_options = _options(
    click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON document."),
    click.option("--config", metavar="FILE.toml", help="Read settings from this file."),
    click.option(
        "--verbose",
        is_flag=True,
        default=None,
        callback=_remember_verbose,
        help="Show Spark's log and stack traces.",
    ),
)

spark_options = _options(
    click.option(
        "--master",
        metavar="URL",
        help="Spark master, or sc:// for Connect.  [default: all local cores]",
    )
)

keep_option = click.option(
    "--keep",
    metavar="NAME",
    multiple=True,
    callback=lambda _context, _option, names: list(names) or None,
    help="Keep this column in the lake, though it may identify a person. Repeatable.",
)

input_options = _options(
    click.option("--source", metavar="FILE", help="Read by this file from `sasi inspect --save`."),
    click.option(
        "--column",
        "columns",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_parse_columns,
        help="Name a role's column: rating=scores.overall, text=pros+cons, date=- for none. "
        "Repeatable.",
    ),
    keep_option,
    click.option(
        "--rating-scale",
        metavar="BEST",
        help="The best mark, such as 5, 10 or 100, or 'thumbs'.  [default: as the values show]",
    ),
    click.option(
        "--ids",
        type=click.Choice(["stable", "per-file"]),
        help="Whether an id names one review for ever, or ids start again in each file.",
    ),
    click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1250."),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy"]),
        help="Day or month first, in dates like 01/02/2024.",
    ),
    click.option(
        "--max-rejected",
        type=float,
        metavar="SHARE",
        help="Fail if more than this share of the rows is rejected.",
    ),
)

scoring_options = _options(
    click.option(
        "--threshold",
        type=float,
        metavar="P",
        help="Flag sentences from this probability up.  [default: the model's]",
    ),
    click.option(
        "--screen",
        type=float,
        metavar="P",
        help="Send the network of cascade or deep only what hybrid puts above P.",
    ),
    click.option(
        "--interpret/--no-interpret",
        default=None,
        help="Add the literal reading to flagged sentences.",
    ),
)

asking_options = _options(
    click.option("--judge-url", metavar="URL", help="The judge's server, such as http://host/v1."),
    click.option(
        "--judge-budget",
        type=int,
        metavar="TOKENS",
        help="Spend no more on the judge.  [default: 5000000]",
    ),
    click.option(
        "--judge-exam/--no-judge-exam", default=None, help="Examine a judge before its first use."
    ),
)

judge_options = _options(
    click.option(
        "--judge",
        metavar="MODEL",
        help="Have this large model read what passes the screen. Its key is SASI_JUDGE_KEY.",
    ),
    click.option("--no-judge", is_flag=True, help="Go on without the judge."),
    asking_options,
)


def settings_from(flags: Mapping[str, Any]) -> Settings:
    """The settings of a command, from those of its flags that are settings."""
    from sasi_jobs.settings import Settings, load_settings

    given = {name: value for name, value in flags.items() if name in Settings.model_fields}
    if flags.get("no_judge"):
        if flags["judge"]:
            raise click.UsageError("Give --judge or --no-judge, not both.")
        given["judge"] = False
    settings = load_settings(flags.get("config"), **given)
    if context := click.get_current_context(silent=True):
        context.meta[VERBOSE] = settings.verbose
    return settings


def emit(document: Mapping[str, Any], as_json: bool, render: Callable[[Console], None]) -> None:
    """Write a command's result to stdout, for a program or for a person."""
    if as_json:
        click.echo(json.dumps(_plain(document), indent=2, allow_nan=False))
        return
    from rich.console import Console

    if isinstance(sys.stdout, TextIOWrapper):  # A job that has done its work must not fail here.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Reviews are shown as they are: nothing in them is read as markup or emoji codes.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    render(console)


def _plain(value: Any) -> Any:
    """The same in JSON's own types. JSON has no NaN, so an undefined figure becomes null."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, int | str) else str(value)
