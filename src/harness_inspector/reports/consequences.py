"""The tasks that a sandbox gained or lost."""

from __future__ import annotations

from typing import NamedTuple

from harness_inspector.catalog import tasks
from harness_inspector.diff.model import Diff

_CAN, _CANNOT = ("proven", "installed"), ("missing", "failed")


class Consequences(NamedTuple):
    lost: list[str]
    gained: list[str]


def consequences(diff: Diff) -> Consequences:
    """A task that either side could not judge is neither. A compact record keeps too little to judge by."""
    found = Consequences([], [])
    if diff.real_changes and not (diff.old.is_compact or diff.new.is_compact):
        for task in tasks.load():
            before, after = (tasks.assess(task, each).status for each in (diff.old, diff.new))
            # A proof that was tried on one side only says nothing of a change.
            if before in _CAN and after in _CANNOT and (before, after) != ("installed", "failed"):
                found.lost.append(task.title)
            elif before in _CANNOT and after in _CAN and (before, after) != ("failed", "installed"):
                found.gained.append(task.title)
    return found
