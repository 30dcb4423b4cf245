"""The one error that users see."""


class InputError(Exception):
    """Bad usage or input, or a target that cannot be reached. It ends the run with its message and exit 2."""
