"""Turns a failure into one message and an exit code."""

import re

from sasi_core.errors import InputError

# Spark hands a worker's exception to the driver as the text of its traceback.
_WORKER_INPUT_ERROR = re.compile(
    rf"{re.escape(InputError.__module__)}\.InputError: (.+?)(?=\n\s*\n|\n\s+at |\Z)", re.DOTALL
)
_PYTHON_CAUSE = re.compile(r"^[\w.]*(?:Error|Exception): .+", re.MULTILINE)
_JAVA_CAUSE = re.compile(r"^(?:Caused by)?: (.+)", re.MULTILINE)
_LONGEST_CAUSE = 500


class SetupError(RuntimeError):
    """Something is missing from the machine. The message says how to mend it."""


class NoReviewsError(InputError):
    """The input holds nothing, which the setting `allow_empty` lets a night get away with."""


class BusyError(RuntimeError):
    """Another job is writing there, or took over. Nothing is harmed, and this can be repeated."""


def explain_failure(error: Exception) -> tuple[str, int]:
    """The message for the user, and the exit code: 2 for their input or settings, else 1."""
    if isinstance(error, InputError):
        return str(error), 2
    if isinstance(error, SetupError | BusyError):
        return str(error), 1
    if found := _WORKER_INPUT_ERROR.search(str(error)):
        return found[1].strip(), 2
    advice = "Add --verbose for the stack trace; `sasi doctor` checks the installation."
    return f"{root_cause(error)}\n{advice}", 1


def root_cause(error: Exception) -> str:
    """The one telling line among the pages of Java and Python trace that Spark reports."""
    text = str(error).strip()
    pattern = _PYTHON_CAUSE if "Traceback (most recent call last)" in text else _JAVA_CAUSE
    causes = pattern.findall(text) or [f"{type(error).__name__}: {text}".splitlines()[0]]
    return causes[-1][:_LONGEST_CAUSE]
