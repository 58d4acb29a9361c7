"""The `sasi` command. Each subcommand is the `command` of the module that has its name."""

import traceback
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from sasi_jobs.cli.common import VERBOSE
from sasi_jobs.cli.stopping import stopped_quietly

# In the order of the help page, which is the order that a new user needs them in.
_COMMANDS = (
    "demo",
    "explain",
    "inspect",
    "score",
    "train",
    "run",
    "backfill",
    "judge",
    "status",
    "undo",
    "repair",
    "maintain",
    "export",
    "review",
    "report",
    "evaluate",
    "label",
    "interpret",
    "strategies",
    "doctor",
    "tune",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return import_module(f"{__name__}.{cmd_name}").command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not ctx.resilient_parsing and args[0] not in _COMMANDS:
            if close := get_close_matches(args[0], _COMMANDS, n=1):
                ctx.fail(f"No such command '{args[0]}'. Did you mean '{close[0]}'?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from sasi_jobs.cli.render.log import log_shown

        try:
            with log_shown(), stopped_quietly():
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            from sasi_jobs.errors import explain_failure

            if ctx.meta.get(VERBOSE):
                traceback.print_exc()
            message, code = explain_failure(error)
            click.echo(f"Error: {message}", err=True)
            ctx.exit(code)


@click.group(cls=_Commands, name="sasi", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sasi", message="sasi %(version)s")
def main() -> None:
    """Find, count and interpret sarcasm in product reviews.

    Start with `sasi demo`. Results go to stdout and progress to stderr. The exit code is 0 on
    success, 2 for a problem with your input or settings, and 1 for anything else.
    """
