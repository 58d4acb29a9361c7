"""A job's log on stderr: progress bars for a terminal, and timed lines for a scheduler."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from sasi_jobs.runtime import progress


@contextmanager
def log_shown() -> Iterator[None]:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    logger = progress.logger
    with ExitStack() as stack:
        if console.is_terminal:
            handler: logging.Handler = _TerminalHandler(console)
            stack.callback(progress.display.reset, progress.display.set(partial(_bar, console)))
        else:
            handler = logging.StreamHandler(sys.stderr)
            formatter = logging.Formatter(
                "%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ"
            )
            formatter.converter = time.gmtime
            handler.setFormatter(formatter)
        stack.callback(logger.setLevel, logger.level)
        stack.callback(logger.removeHandler, handler)
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        yield


class _TerminalHandler(logging.Handler):
    """Prints through the console, which keeps its lines clear of the bars."""

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._console.print(f"Warning: {record.getMessage()}", style="yellow", soft_wrap=True)
        else:
            self._console.print(record.getMessage(), soft_wrap=True)


@contextmanager
def _bar(console: Console, text: str) -> Iterator[progress.OnTasks]:
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[tasks]}"),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    task, started = bar.add_task(text, total=None, tasks=""), time.monotonic()
    with bar:
        yield lambda done, total: bar.update(
            task, completed=done, total=total, tasks=f"{done}/{total} tasks"
        )
    console.print(f"{text} ({time.monotonic() - started:.1f} s)", style="dim")
