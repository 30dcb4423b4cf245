"""Matches the patterns of a schema where that is certain and quick."""

from __future__ import annotations

import re

# Without groups, a pattern with few repeats cannot run away, and means the same to Python as to JavaScript.
_ATOM = r"(?:[\w/:@ .-]|\\[dw./-]|\[\^?(?:[\w .]|-(?!-))+\])"
_PLAIN = rf"\^?(?:{_ATOM}(?:[*+?]|\{{\d{{1,3}}(?:,\d{{0,3}})?\}})?)*\$?"
_MOST_REPEATS = 2
_LONGEST_TEXT = 100


def matches(pattern: str, text: str) -> bool | None:
    """None if the pattern is not tried: it comes from someone else's file, and could take for ever."""
    if not (text.isascii() and text.isprintable()) or max(len(text), len(pattern)) > _LONGEST_TEXT:
        return None
    if sum(map(pattern.count, "*+?{")) > _MOST_REPEATS or not re.fullmatch(_PLAIN, pattern, re.ASCII):
        return None
    try:
        return bool(re.search(pattern, text))
    except re.error:
        return None
