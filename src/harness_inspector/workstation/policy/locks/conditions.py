"""A lock's markers. packaging's take one extra at a time, and have no answer for a fact that is not known."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from packaging.markers import Marker

from harness_probes.names import normalise

_VALUE = r"""(?:"[^"]*"|'[^']*'|[a-z_.]++)"""
_TOKEN = re.compile(rf"\s*+(?:([()]|and\b|or\b)|({_VALUE})\s*([<>=!~]++|in\b|not\s+in\b)\s*({_VALUE}))")
_DEEPEST = 50


class Setting(NamedTuple):
    facts: Mapping[str, str]  # only those that the snapshot shows
    extras: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()


def any_of(answers: Iterable[bool | None]) -> bool | None:
    seen = set(answers)
    return True if True in seen else None if None in seen else False


def all_of(answers: Iterable[bool | None]) -> bool | None:
    seen = set(answers)
    return False if False in seen else None if None in seen else True


def checked(marker: str) -> str:
    holds(marker, Setting({}))
    return marker


def holds(marker: str, setting: Setting) -> bool | None:
    """None if that hangs on a fact that is not known. Raises ValueError for text that is no marker."""
    # For each open bracket, the alternatives so far, each a list of what `and` joins.
    levels: list[list[list[bool | None]]] = [[[]]]
    text, position, wants_value = marker.strip(), 0, True
    while token := _TOKEN.match(text, position):
        word, left, operator, right = token.groups()
        if wants_value != (word in ("(", None)) or len(levels) > _DEEPEST or (word, len(levels)) == (")", 1):
            break
        if word == "(":
            levels.append([[]])
        elif word == ")":
            inner = any_of(map(all_of, levels.pop()))
            levels[-1][-1].append(inner)
        elif word == "or":
            levels[-1].append([])
        elif word is None:
            levels[-1][-1].append(_compare(left, operator, right, setting))
        position, wants_value = token.end(), word not in (")", None)
    if position < len(text) or len(levels) > 1 or (text and wants_value):
        raise ValueError("is no marker")
    return any_of(map(all_of, levels[0]))


def _compare(left: str, operator: str, right: str, setting: Setting) -> bool | None:
    variable, literal = (right, left) if left[0] in "\"'" else (left, right)
    chosen = {"extra": setting.extras, "extras": setting.extras, "dependency_groups": setting.groups}
    if variable in chosen and operator in ("==", "in"):
        return normalise(literal[1:-1]) in chosen[variable]
    if variable in chosen and operator.startswith(("!=", "not")):
        return normalise(literal[1:-1]) not in chosen[variable]
    comparison = _parsed(f"{left} {operator} {right}")
    if variable not in setting.facts or literal[0] not in "\"'":
        return None
    try:
        return comparison.evaluate(dict(setting.facts))
    except (ValueError, KeyError):
        return None


@lru_cache
def _parsed(comparison: str) -> Marker:
    try:
        return Marker(comparison)
    except (ValueError, SyntaxError):
        raise ValueError("is no marker") from None
