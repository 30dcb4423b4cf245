"""The tasks that a sandbox gained or lost, and the version conflicts that came."""

from __future__ import annotations

from typing import NamedTuple

from harness_inspector.catalog import tasks
from harness_inspector.catalog.conflicts import conflicts_of
from harness_inspector.catalog.dependencies import declared
from harness_inspector.diff.model import Diff
from harness_probes import families

_CANNOT = ("missing", "failed")


class Consequences(NamedTuple):
    lost: list[str]
    gained: list[str]
    in_doubt: dict[str, str]  # why, by title
    conflicts: list[str]


def consequences(diff: Diff) -> Consequences:
    """A task that either side did not look at is left out. A compact record keeps too little to judge by."""
    if not diff.changes or diff.old.is_compact or diff.new.is_compact:
        return Consequences([], [], {}, [])
    found = Consequences([], [], {}, _new_conflicts(diff))
    for task in tasks.load():
        old, new = (tasks.assess(task, each) for each in (diff.old, diff.new))
        if new.doubt and not old.doubt and old.status != "unknown":
            found.in_doubt[task.title] = new.doubt
        elif old.status in tasks.ABLE and new.status == "unknown" and (why := _lost_way(old, new)):
            found.in_doubt[task.title] = f"{why}, and its other ways were not looked at"
        # A proof that was tried on one side only says nothing of a change.
        elif not diff.real_changes or {old.status, new.status} in (
            {"installed", "failed"},
            {"listed", "failed"},
        ):
            continue
        elif (old.status in tasks.ABLE or old.doubt) and new.status in _CANNOT:
            found.lost.append(task.title)
        elif old.status in _CANNOT and new.status in tasks.ABLE:
            found.gained.append(task.title)
    return found


def _lost_way(old: tasks.Ability, new: tasks.Ability) -> str:
    name = old.ways[0].needs[0].name
    return next(
        (f"it {way.why}" for way in new.ways if way.status == "missing" and way.needs[0].name == name), ""
    )


def _new_conflicts(diff: Diff) -> list[str]:
    """Those between packages of which one changed, whether or not a task rests on them."""
    prefix = families.PYTHON_PACKAGE
    changed = {each.id.removeprefix(prefix) for each in diff.real_changes if each.id.startswith(prefix)}
    found = []
    for name in diff.new.members(prefix) if changed else ():
        if name in changed or any(each.name in changed for each in declared(diff.new, name, "")):
            known = {each.dependency for each in conflicts_of(diff.old, name, "")}
            found += [
                str(each)
                for each in conflicts_of(diff.new, name, "")
                if each.dependency not in known and changed & {name, each.dependency}
            ]
    return found
