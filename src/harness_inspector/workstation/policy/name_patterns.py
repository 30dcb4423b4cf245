"""Names with `*` and `?`, as `forbid` takes them."""

import fnmatch
import re
from collections.abc import Callable

from harness_probes import families
from harness_probes.families import Family
from harness_probes.names import normalise

_LONGEST = 200
_MOST_STARS = 8


def is_pattern(text: str) -> bool:
    """Whether the name has a wildcard. That of `git==2.*`, or of conda's `python 3.*`, is the version's."""
    return bool(re.search("[*?]", re.split(r"[<>=;]|\s[\d*]|\S@", text)[0]))


def spelled(row: Family, text: str) -> str:
    """The pattern, spelled as that family's names are. Raises ValueError if it could match nothing."""
    if len(text) > _LONGEST or text.count("*") > _MOST_STARS:
        raise ValueError(f"is past the limit of {_LONGEST} characters and {_MOST_STARS} stars")
    if re.search(
        r"[<>=\[\]{},;^$|\\]|\.\*$" if row is families.PYTHON_PACKAGE else r"[<>=\[\]{},;^$|\\]", text
    ):
        raise ValueError(
            "should be one name with * or ?, such as nvidia-*. It takes no range, and is no regex"
        )
    sample = re.sub("[*?]", "x", text)
    row.spelling(f"{sample}/x" if row is families.NPM_PACKAGE and re.fullmatch("@[^/]+", text) else sample)
    if row is families.PYTHON_PACKAGE:
        return normalise(text)
    return text.lower() if row is families.CONDA_PACKAGE else text


def matcher(pattern: str) -> Callable[[str], object]:
    # fnmatch makes each star an atomic group, so matching cannot run away.
    return re.compile(fnmatch.translate(pattern)).match
