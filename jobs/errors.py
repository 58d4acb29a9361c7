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


def explain_failure(error: Exception) -> tuple[str, int]:
    """The message for the user, and the exit code: 2 for their input or settings, else 1."""
    if isinstance(error, InputError):
        return str(error), 2
    if isinstance(error, SetupError):
        return str(error), 1
    text = str(error)
    if found := _WORKER_INPUT_ERROR.search(text):
        return found[1].strip(), 2
    cause = _root_cause(text) or f"{type(error).__name__}: {text.strip()}".splitlines()[0]
    advice = "Add --verbose for the stack trace; `sasi doctor` checks the installation."
    return f"{cause[:_LONGEST_CAUSE]}\n{advice}", 1


def _root_cause(text: str) -> str | None:
    pattern = _PYTHON_CAUSE if "Traceback (most recent call last)" in text else _JAVA_CAUSE
    causes = pattern.findall(text)
    return causes[-1] if causes else None
