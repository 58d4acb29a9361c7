"""Stages, progress bars and notes, on stderr. Only the command line turns them on."""

from __future__ import annotations

import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

if TYPE_CHECKING:
    from pyspark import StatusTracker
    from pyspark.sql import SparkSession

_REDRAW_SECONDS = 0.25
_LOG_LINE_SECONDS = 30

_console: Console | None = None


@contextmanager
def shown() -> Iterator[None]:
    """Show progress while the block runs."""
    global _console
    before, _console = _console, Console(stderr=True, markup=False, highlight=False, emoji=False)
    try:
        yield
    finally:
        _console = before


def note(text: str) -> None:
    if _console:
        _console.print(text, soft_wrap=True)


def warn(text: str) -> None:
    """A library's caller gets a Python warning instead, since it sees no progress."""
    if _console:
        _console.print(f"Warning: {text}", style="yellow", soft_wrap=True)
    else:
        warnings.warn(text, stacklevel=2)


@contextmanager
def stage(text: str, spark: SparkSession | None = None) -> Iterator[None]:
    """Name a step of a job. Given a session, also show how many of Spark's tasks are done."""
    if _console is None:
        yield
        return
    live = _console.is_terminal
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[tasks]}"),
        TimeElapsedColumn(),
        console=_console,
        transient=True,
        redirect_stdout=False,
        disable=not live,
    )
    task = bar.add_task(text, total=None, tasks="")
    started = time.monotonic()
    if live:
        with bar, _watching(spark, bar, task):
            yield
        _console.print(f"{text} ({time.monotonic() - started:.1f} s)", style="dim")
    else:
        note(f"{text} ...")
        with _watching(spark, bar, task):
            yield


@contextmanager
def _watching(spark: SparkSession | None, bar: Progress, task: TaskID) -> Iterator[None]:
    # Spark Connect has no context to ask.
    context = getattr(spark, "sparkContext", None)
    if context is None:
        yield
        return
    finished = threading.Event()
    thread = threading.Thread(
        target=_follow, args=(context.statusTracker(), bar, task, finished), daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _follow(tracker: StatusTracker, bar: Progress, task: TaskID, finished: threading.Event) -> None:
    """Move the bar; in a log, where there is none, write a line now and then."""
    while not finished.wait(_LOG_LINE_SECONDS if bar.disable else _REDRAW_SECONDS):
        try:
            stages = [tracker.getStageInfo(number) for number in tracker.getActiveStageIds()]
        except Exception:  # Spark is gone, which the job itself is about to report.
            return
        done = sum(info.numCompletedTasks for info in stages if info)
        total = sum(info.numTasks for info in stages if info)
        if total and bar.disable:
            note(f"  {done}/{total} tasks")
        elif done < total:  # A full bar would stop the clock, though more of Spark's stages follow.
            bar.update(task, completed=done, total=total, tasks=f"{done}/{total} tasks")
