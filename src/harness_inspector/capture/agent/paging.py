"""The ways in which a response says that its list is one page of several."""

from __future__ import annotations

import re
from typing import Any

_HOLDERS = (
    "meta",
    "metadata",
    "responsemetadata",
    "pagination",
    "paging",
    "page",
    "pageinfo",
    "links",
    "cursors",
)
_POINTER = (
    r"(?:odata)?(?:next|prev|previous)(?:page)?(?:cursor|token|link|url|uri|marker|offset|key)?"
    r"|continuation(?:token)?|continue|pagetoken|offset"
)
_MORE = r"(?:has|is)?(?:more(?:results|pages|items)?|(?:next|previous)(?:page)?|truncated|partial|incomplete(?:results)?)"
_LAST = r"(?:is)?(?:last(?:page)?|complete)"
_TOTAL = r"total(?:count|size|items|results|tools)?"


def sign(response: Any, count: int) -> str | None:
    """The key that says so, if any. `count` is the number of entries that came."""
    if not isinstance(response, dict):
        return None
    holders = [each for key, each in response.items() if isinstance(each, dict) and _folded(key) in _HOLDERS]
    entries = [(key, _folded(key), value) for each in (response, *holders) for key, value in each.items()]
    says_no_more = any(name in ("hasmore", "hasnextpage") and value is False for _, name, value in entries)
    for key, name, value in entries:
        # A plain cursor may be that of this very page.
        if _shows_more(name, value, count) or (name in ("cursor", "after") and value and not says_no_more):
            return f"{key:.40}"
    return None


def _shows_more(name: str, value: Any, count: int) -> bool:
    if name == "nextcursor":
        return value is not None  # to MCP, even an empty one is a cursor
    if re.fullmatch(_MORE, name) or re.fullmatch(_POINTER, name):
        return bool(value) and value != "false"
    if re.fullmatch(_LAST, name):
        return value is False
    if not isinstance(value, int):
        return False
    if name in ("page", "pages", "totalpages", "pagecount"):
        return value > 1
    return bool(re.fullmatch(_TOTAL, name)) and value > count


def _folded(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())
