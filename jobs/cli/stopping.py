"""Ctrl-C and SIGTERM end a command with one line, once it has cleaned up."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click


@contextmanager
def stopped_quietly() -> Iterator[None]:
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        # Py4J logs the interruption with a traceback. It needs this very exception to recover.
        logging.disable()
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except BaseException:  # Cleaning up after a broken call may raise anything.
            if not received:
                raise
            name = signal.Signals(received[0]).name
            click.echo(f"Stopped by {name}. The same command is safe to run again.", err=True)
            raise click.exceptions.Exit(128 + received[0]) from None
