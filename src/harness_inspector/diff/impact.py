"""Whether a change can break something that worked before."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from harness_inspector.catalog.dependencies import loose_module
from harness_inspector.diff.model import Impact
from harness_inspector.diff.spelling import is_respelled
from harness_inspector.snapshot.model import is_digest
from harness_inspector.versions.schemes import leading_numbers, order, scheme_of
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family, Worse
from harness_probes.globs import is_glob
from harness_probes.model import SEVERAL, Finding, observed

_FIRST_CALENDAR_YEAR = 1000
_MOST_ENTRIES_NAMED = 5
_ACCESS = ("readable", "writable", "executable")


def assess(old: Finding | None, new: Finding | None) -> Impact:
    """The impact of a real change. A side is None where the id was absent."""
    finding = new or old
    assert finding
    row = families.of(finding.id)
    if row.worse is Worse.NEVER:
        return Impact()
    if old and new and (is_digest(old.value) or is_digest(new.value)):
        return Impact(why="the compact record kept only a digest, so this may be breaking", undecided=True)
    if row.worse in (Worse.ARRIVAL, Worse.FAULT):
        if new is None or not new.value:
            return Impact()
        return Impact(
            True, "it now runs as root" if row is families.ROOT_USER else "a new problem or restriction"
        )
    if row.lists:
        return assess_entries(row.lists, old, new)
    if row.worse is Worse.LESS_SAFE:
        from harness_inspector.diff import annotations

        return annotations.impact(*(each.value if each else {} for each in (old, new)))
    if old is None or old.value is False:
        return Impact()
    if new is None:
        return Impact(True)
    if new.value is False:
        return Impact(True, new.read(Details).cause or "no longer available")
    return _of_files(old, new) if row is families.FILE else _of_new_value(row, old, new)


def entries_of(place: Finding | None) -> Mapping[str, Any]:
    return place.value if place and isinstance(place.value, dict) else {}


def assess_entries(
    row: Family, old: Finding | None, new: Finding | None, names: Iterable[str] | None = None
) -> Impact:
    """The worst that happened to these packages of one environment, or to all, with the first few named."""
    found = []
    for name in {**entries_of(old), **entries_of(new)} if names is None else names:
        before, after = entries_of(old).get(name), entries_of(new).get(name)
        if after is None and new and loose_module(name, [new]):
            found.append(Impact(why=f"{name} {before} lost its metadata", undecided=True))
            continue
        if before == after or is_respelled(observed(row + name, before), observed(row + name, after)):
            continue
        # Of several copies in one place, those that stayed are no news.
        was, now = (set(str(each).split(SEVERAL)) if each is not None else set() for each in (before, after))
        went, came = (min(each, default=None) for each in (was - now, now - was))
        impact = assess(*(None if each is None else observed(row + name, each) for each in (went, came)))
        words = (
            f"{after} added"
            if before is None
            else f"{before} removed"
            if after is None
            else f"{before} -> {after}"
        )
        found.append(impact._replace(why=f"{name} {words}"))
    return _worst(found)


def _worst(found: list[Impact]) -> Impact:
    found.sort(key=lambda each: (not each.breaking, not each.undecided))
    named = [each.why for each in found[:_MOST_ENTRIES_NAMED]]
    if len(found) > len(named):
        named.append(f"and {len(found) - len(named):,} more")
    return found[0]._replace(why="; ".join(named)) if found else Impact()


def _of_files(old: Finding, new: Finding) -> Impact:
    """A glob's value has the facts of each path that it matches, and a plain path's value is its facts."""
    pattern = old.id.removeprefix(families.FILE)
    before, after = (each.value if is_glob(pattern) else {pattern: each.value} for each in (old, new))
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return Impact(why="the files cannot be compared", undecided=True)
    found = {path: _of_file(facts, after.get(path)) for path, facts in before.items()}
    return _worst([each._replace(why=f"{path} {each.why}") for path, each in found.items() if each.why])


def _of_file(old: Any, new: Any) -> Impact:
    if not isinstance(new, dict):
        return Impact(True, "removed")
    if not isinstance(old, dict) or "type" not in old:  # a link that led nowhere
        return Impact()
    if old["type"] != new.get("type"):
        return Impact(True, f"is now a {new.get('type', 'link to nothing')}")
    lost = [each for each in _ACCESS if old.get(each) and new.get(each) is False]
    if lost:
        return Impact(True, f"is no longer {' or '.join(lost)}")
    is_user_known = all(each in old and each in new for each in _ACCESS)
    if not is_user_known and any(old.get(each) != new.get(each) for each in ("mode", "uid", "gid")):
        return Impact(why="has other permissions, and its user is not known", undecided=True)
    return Impact()


def _of_new_value(row: Family, old: Finding, new: Finding) -> Impact:
    if row.worse in (Worse.NARROWING, Worse.WIDENING):
        from harness_inspector.diff import schemas

        return (schemas.impact if row.worse is Worse.NARROWING else schemas.output_impact)(
            old.value, new.value
        )
    before, after, scheme = old.value, new.value, scheme_of(new)
    is_text = isinstance(before, str) and isinstance(after, str)
    if row.worse is Worse.OTHER_PLATFORM:
        # Such as "debian 12".
        if not (scheme and is_text and before.partition(" ")[0] == after.partition(" ")[0]):
            return Impact(True, "another platform")
        before, after = before.partition(" ")[2], after.partition(" ")[2]
    if scheme != scheme_of(old):
        return Impact(why="another package manager", undecided=True)
    return (
        _of_version(scheme, before, after, row.worse is Worse.NEW_SERIES) if scheme and is_text else Impact()
    )


def _of_version(scheme: str, old: str, new: str, minor_counts: bool = False) -> Impact:
    try:
        direction = order(scheme, new, old)
    except ValueError:
        return Impact(why="the versions cannot be compared", undecided=True)
    if direction and scheme == "python" and order(scheme, new.partition("+")[0], old.partition("+")[0]) == 0:
        # Labels such as +cpu and +cu121 have an order, and it means nothing.
        return Impact(why="another build of the same version", undecided=True)
    if direction <= 0:
        return Impact(True, "downgrade") if direction else Impact(why="another build of the same version")
    # Each minor release of Python drops modules, and needs its own compiled wheels.
    before, after = (leading_numbers(each)[: 1 + minor_counts] for each in (old, new))
    if before != after and before and before[0] < _FIRST_CALENDAR_YEAR:
        return Impact(True, "another Python series" if minor_counts else "major upgrade")
    return Impact(why="upgrade")
