"""The one error that users see, and how much of their input it may repeat."""

import os
import re


class InputError(Exception):
    """Bad usage or input, or a target that cannot be reached. It ends the run with its message and exit 2."""


# No `=`, quotes or braces, an `@` only where npm, digests and references have one, and no option after a space.
_NAME_OR_PATH = r"(?:[A-Za-z]:[/\\])?(?:[\w./\\~+,()*?%-]| (?!-)|:(?=\w)|(?<=/)@|@(?=sha256:)){0,300}"
# A label is not among them, because `prod@label` reads the same as `password@host`.
_REFERENCE = r"(?:@(?:latest|previous|baseline|\d{1,5}[hdw]|\d{4}-\d\d[\dTZ:-]{0,16}))?"


def shown(argument: str) -> str:
    """What the user gave, if it is plainly a name or a path. Anything else may hold a secret."""
    from harness_probes.redact import scrub

    if os.path.lexists(argument) or (
        re.fullmatch(_NAME_OR_PATH + _REFERENCE, argument) and scrub(argument) == argument
    ):
        return argument
    if re.match(r"\w+:/", argument):
        return "<a URL, not shown>"
    if argument.lstrip().startswith(("{", "[")):
        return "<inline JSON, not shown>"
    return "<an argument that may hold a secret>"
