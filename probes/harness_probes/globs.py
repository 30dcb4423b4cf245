"""Path patterns, in which `*`, `?` and `[abc]` match within a name and `**` stands for any number of folders."""

from __future__ import annotations

import posixpath
import re

_LONGEST = 1024
_MOST_STARS = 8


def is_glob(pattern: str) -> bool:
    return bool(re.search(r"[*?]|\[.+\]", pattern))


def spelled(pattern: str) -> str:
    """Raises ValueError for one that could match nothing, or whose matching could run away."""
    if not pattern.startswith("/"):
        raise ValueError("should be a path that starts with /. For a name in any folder, write /**/NAME")
    if len(pattern) > _LONGEST or len(re.findall(r"\*+", pattern)) > _MOST_STARS:
        raise ValueError(f"is past the limit of {_LONGEST:,} characters and {_MOST_STARS} stars")
    if re.search(r"[^/]\*\*|\*\*[^/]", pattern):
        raise ValueError("has a ** that is no whole folder. Write it as in /app/**/*.pem")
    if re.search(r"\{.*,.*\}|\$[{A-Z]|\\", pattern):
        raise ValueError("has braces, a variable or a backslash, which are not expanded. Write each path out")
    if ".." in pattern.split("/") or not pattern.isprintable() or pattern != pattern.strip():
        raise ValueError("should have no .., no invisible character and no space at its end")
    return posixpath.normpath("/" + pattern.lstrip("/"))
