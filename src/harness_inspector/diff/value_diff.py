"""Where inside a value a change lies: the paths of a structure, the sections and lines of a text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from harness_inspector.diff.model import Change
from harness_inspector.snapshot.values import same_value
from harness_probes import families
from harness_probes.agent.details import Section, SkillPartDetails

# difflib is quadratic at worst, so what lies between the common start and end has a limit.
_MOST_LINES_ALIGNED = 2000
_CONTEXT = 2
_LONGEST_PLAIN_VALUE = 40


class Part(NamedTuple):
    path: str
    kind: str
    old: Any
    new: Any


def changed_parts(change: Change) -> list[Part]:
    if change.kind != "changed" or not change.old or not change.new:
        return []
    old, new = change.values
    if isinstance(old, dict) and isinstance(new, dict):
        return list(_parts(old, new, ""))
    old, new = (each.read(SkillPartDetails).sections for each in (change.old, change.new))
    if old is None or new is None or families.of(change.id) is not families.SKILL_INSTRUCTIONS:
        return []
    return [part._replace(old=None, new=None) for part in _parts(_by_heading(old), _by_heading(new), "")]


def _parts(old: dict[str, Any], new: dict[str, Any], prefix: str) -> Iterator[Part]:
    for key in {**old, **new}:
        if key not in old or key not in new:
            yield Part(prefix + key, "added" if key in new else "removed", old.get(key), new.get(key))
        elif isinstance(old[key], dict) and isinstance(new[key], dict):
            yield from _parts(old[key], new[key], f"{prefix}{key}.")
        elif not same_value(old[key], new[key]):
            yield Part(prefix + key, "changed", old[key], new[key])


def _by_heading(sections: Iterable[Section]) -> dict[str, Any]:
    seen: Counter[str] = Counter()
    digests = {}
    for section in sections:
        heading = section["heading"]
        seen[heading] += 1
        digests[heading if seen[heading] == 1 else f"{heading} ({seen[heading]})"] = section["digest"]
    return digests


def changed_lines(change: Change) -> str:
    """A unified diff, where both sides kept a text that is too long to take in at a glance."""
    if change.kind != "changed" or not change.old or not change.new:
        return ""
    old, new = (each.read(SkillPartDetails).text for each in (change.old, change.new))
    if is_prose(change.old.value) or is_prose(change.new.value):
        old, new = change.values
    if not isinstance(old, str) or not isinstance(new, str):
        return ""
    return "\n".join(_unified(old.splitlines(), new.splitlines()))


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and len(value) > _LONGEST_PLAIN_VALUE and " " in value


def _unified(old: list[str], new: list[str]) -> list[str]:
    from difflib import unified_diff

    start = max(_common_length(old, new) - _CONTEXT, 0)
    end = max(_common_length(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MOST_LINES_ALIGNED:
        before, after = set(old), set(new)
        return [f"-{line}" for line in old if line not in after] + [
            f"+{line}" for line in new if line not in before
        ]
    lines = list(unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]
    return ["..." if line.startswith("@@") else line for line in lines]


def _common_length(old: list[str], new: list[str]) -> int:
    differing = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))
