"""The one error that is the user's to mend."""

from importlib.util import find_spec


class InputError(ValueError):
    """Bad input or settings. The message names the file, the place and the cause."""


def require_packages(user: str, extra: str, *packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise InputError(
            f"{user} needs {', '.join(missing)}: run `scripts/setup --all`, or"
            f' `pip install ".[{extra}]"` in the checkout'
        )
