"""The names of a store's files. They carry the order of the captures, so it outlasts damage and `git clone`."""

from __future__ import annotations

import re
from typing import NamedTuple

_TIME = r"\d{4}-\d\d-\d\dT\d{6}Z"
_STEM = rf"({_TIME})(?:-after-({_TIME}))?(?:-(\d{{1,9}}))?"


class Place(NamedTuple):
    """Where a capture stands among the others. Places sort from oldest to newest."""

    time: str
    # It was made after the capture of that time, by a clock that said earlier.
    follows: bool = False
    number: int = 1

    def stem(self, captured_at: str) -> str:
        after = f"-after-{self.time}" if self.follows else ""
        number = f"-{self.number}" if self.number > 1 else ""
        return (captured_at + after + number).replace(":", "")


class Dated(NamedTuple):
    captured_at: str
    place: Place


def parse(stem: str) -> Dated | None:
    """The place that a store's file name gives, or None if the store did not name the file."""
    match = re.fullmatch(_STEM, stem)
    if not match:
        return None
    own, after, number = match.groups()
    return Dated(_with_colons(own), Place(_with_colons(after or own), bool(after), int(number or 1)))


def _with_colons(time: str) -> str:
    return f"{time[:13]}:{time[13:15]}:{time[15:]}"
