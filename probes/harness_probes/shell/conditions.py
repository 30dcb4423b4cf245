"""Answers the shell's `test` from the files, where they settle it."""

from __future__ import annotations

import operator
import posixpath
from fnmatch import fnmatchcase

from harness_probes.hosts.passive import Host
from harness_probes.shell.words import UNKNOWN

_OF_NUMBERS = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-gt": operator.gt,
    "-lt": operator.lt,
    "-ge": operator.ge,
    "-le": operator.le,
}


def holds(host: Host, folder: str, words: list[str]) -> bool | None:
    """The words are those between the brackets. None if it cannot be told."""
    for joiners, settles in ((("||", "-o"), True), (("&&", "-a"), False)):
        at = next((index for index, word in enumerate(words) if word in joiners), None)
        if at:
            sides = holds(host, folder, words[:at]), holds(host, folder, words[at + 1 :])
            return settles if settles in sides else None if None in sides else not settles
    if words[:1] == ["!"]:
        inner = holds(host, folder, words[1:])
        return None if inner is None else not inner
    if any(UNKNOWN in word for word in words):
        return None
    if len(words) < 2:
        return any(words)
    if len(words) == 2:
        return _of_one(host, folder, *words)
    left, sign, right, *more = words
    if sign in ("=", "==", "!=") and not more:
        return fnmatchcase(left, right) != (sign == "!=")
    if sign in _OF_NUMBERS and not more and left.isdecimal() and right.isdecimal():
        return bool(_OF_NUMBERS[sign](float(left), float(right)))
    return None


def _of_one(host: Host, folder: str, sign: str, word: str) -> bool | None:
    if sign in ("-n", "-z"):
        return bool(word) == (sign == "-n")
    questions = {
        "-d": host.is_dir,
        "-f": host.is_file,
        "-x": host.is_executable,
        "-e": host.exists,
        "-r": host.exists,
    }
    path = posixpath.join(folder, word)
    return bool(word) and host.is_visible(path) and questions[sign](path) if sign in questions else None
