"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input or settings. The message names the file, the place and the cause."""
