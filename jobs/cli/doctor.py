"""`sasi doctor`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from sasi_jobs.cli.common import common_options, emit, settings_from, spark_options

if TYPE_CHECKING:
    from rich.console import Console

    from sasi_jobs.doctor import Check

_STYLES = {"ok": "green", "failed": "bold red", "skipped": "yellow", "optional": "dim"}


@click.command("doctor", short_help="Check Java, Spark and Delta, and say how to mend them.")
@click.option(
    "--scratch",
    metavar="DIR",
    help="Folder or URI in which to try a Delta table.  [default: a temporary folder]",
)
@spark_options
@common_options
def command(scratch: str | None, as_json: bool, **flags: Any) -> None:
    """Check Java, the versions, the workers' Python, an Arrow batch and a Delta merge.

    Exits with 1 if a check fails. A missing extra is not a failure.
    """
    from sasi_jobs.doctor import examine

    checks = examine(settings_from(flags), scratch)
    healthy = all(check.status != "failed" for check in checks)
    document = {"ok": healthy, "checks": [asdict(check) for check in checks]}
    emit(document, as_json, lambda console: _render(console, checks))
    if not healthy:
        raise click.exceptions.Exit(1)


def _render(console: Console, checks: list[Check]) -> None:
    for check in checks:
        console.print(f"{check.status:<9}", style=_STYLES[check.status], end="")
        console.print(f"{check.name:<15}{check.detail}", soft_wrap=True)
        if check.remedy:
            console.print(f"{'':<24}{check.remedy}", soft_wrap=True)
