"""Path patterns, in which `*`, `?`, `[abc]` and `[^abc]` match within a name and `**` is any number of folders."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase
from typing import Callable, Sequence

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
    if re.search(r"\[:[a-z]+:\]|!\(.*\)|\(.*\|.*\)", pattern):
        raise ValueError("has a [:class:], !(a) or (a|b), which is not read. Write [0-9], or each path out")
    if ".." in pattern.split("/") or not pattern.isprintable() or pattern != pattern.strip():
        raise ValueError("should have no .., no invisible character and no space at its end")
    return posixpath.normpath("/" + pattern.lstrip("/"))


def parts(pattern: str) -> tuple[str, ...]:
    """A `**` at the end stands for all that is in the folder."""
    # Shells read [^a] as [!a], and fnmatch does not.
    pattern = re.sub(r"\[(?:(\^)|!)?(\]?[^]/]*\])", lambda set: f"[!{set[2]}" if set[1] else set[0], pattern)
    names = re.sub(r"(?:/\*\*)+", "/**", pattern).split("/")
    return (*filter(None, names), *(["*"] if names[-1] == "**" else []))


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a path is, or lies in, one that any of the patterns matches."""
    split = [parts(each) for each in patterns]

    def matches(path: str, pattern: tuple[str, ...]) -> bool:
        reached = {0}
        for name in path.split("/")[1:]:
            reached |= {at + 1 for at in reached if pattern[at : at + 1] == ("**",)}
            if len(pattern) in reached:
                break
            fitting = (at for at in reached if name == pattern[at] or fnmatchcase(name, pattern[at]))
            reached = {at if pattern[at] == "**" else at + 1 for at in fitting}
        return len(pattern) in reached

    return lambda path: any(matches(path, each) for each in split)
