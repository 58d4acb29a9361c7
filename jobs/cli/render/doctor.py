"""The checks of `sasi doctor`, for the terminal."""

from rich.console import Console

from sasi_jobs.runtime.doctor import Check

_STYLES = {"ok": "green", "failed": "bold red", "skipped": "yellow", "optional": "dim"}


def render_checks(console: Console, checks: list[Check]) -> None:
    for check in checks:
        console.print(f"{check.status:<9}", style=_STYLES[check.status], end="")
        console.print(f"{check.name:<15}{check.detail}", soft_wrap=True)
        if check.remedy:
            console.print(f"{'':<24}{check.remedy}", soft_wrap=True)
