"""Groups changes by what brought them about, so that a reviewer reads one row for each thing that was done."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness_inspector.diff.model import Change
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family
from harness_probes.model import Finding
from harness_probes.names import normalise
from harness_probes.python.details import PackageDetails
from harness_probes.system.details import ProgramDetails, SystemPackageDetails

# Past these counts, like changes with no known cause make one row. Packages are worth more rows than files are.
_MOST_FILES, _MOST_PACKAGES = 4, 10


class Cause(NamedTuple):
    lead: Change
    followers: Sequence[Change] = ()
    is_a_heap: bool = False  # they are merely alike, and the lead is only the first of them

    @property
    def changes(self) -> list[Change]:
        return [self.lead, *self.followers]


def causes_of(changes: Sequence[Change]) -> list[Cause]:
    """Each change is in exactly one cause, and none is worse than its lead. The order is kept."""
    by_id = {each.id: each for each in changes}
    brought = {
        each.id: [by_id[id] for id in _brought_by(each) if id in by_id and id != each.id] for each in changes
    }
    for link, program in _links(changes, by_id):
        brought[program.id].append(link)
    for first, *others in _parts_by_owner(changes):
        brought[first.id] += others
    may_follow = {each.id for id, found in brought.items() for each in found if _may_follow(each, by_id[id])}
    causes: dict[str, Cause] = {}
    taken: set[str] = set()
    # What nothing else explains leads. Packages that need each other are left, and the first of them leads.
    for lead in sorted(changes, key=lambda each: (each.id in may_follow, each.kind == "changed")):
        if lead.id not in taken:
            taken.add(lead.id)
            group = [lead]
            for member in group:  # it grows
                fresh = {
                    each.id: each
                    for each in brought[member.id]
                    if each.id not in taken and _may_follow(each, member) and _may_follow(each, lead)
                }
                group += fresh.values()
                taken.update(fresh)
            causes[lead.id] = Cause(lead, group[1:])
    return _heaped([causes[each.id] for each in changes if each.id in causes])


def _brought_by(change: Change) -> Iterator[str]:
    row = families.of(change.id)
    for side in filter(None, (change.old, change.new)):
        yield from side.read(Details).brings
        if row is families.SYSTEM_PACKAGE:
            yield from (row + name for name in side.read(SystemPackageDetails).needs)
        elif row is families.PYTHON_PACKAGE:
            required = (
                each for each in side.read(PackageDetails).requires if "extra" not in each.partition(";")[2]
            )
            yield from (row + normalise(re.split(r"[^\w.-]", each)[0]) for each in required)
    # What is said of a program or package goes where that goes.
    yield from (part + change.id[len(row) :] for part in row.parts if row.long)


def _links(changes: Sequence[Change], by_id: dict[str, Change]) -> Iterator[tuple[Change, Change]]:
    """Debian's alternatives belong to no package, but lead to a program that does."""
    for change in changes:
        target = (
            _seen(change).read(ProgramDetails).leadsTo if change.id.startswith(families.PROGRAM) else None
        )
        if target and families.PROGRAM + target in by_id:
            yield change, by_id[families.PROGRAM + target]


def _parts_by_owner(changes: Sequence[Change]) -> list[list[Change]]:
    groups: dict[str, list[Change]] = {}
    for change in changes:
        row = families.of(change.id)
        if row.owner and not row.owner.long and not row.owner.purl:
            groups.setdefault(row.owner + change.id[len(row) :], []).append(change)
    return list(groups.values())


def _may_follow(change: Change, lead: Change) -> bool:
    row = families.of(change.id)
    if row.owner and families.of(lead.id).owner is row.owner:
        return lead.impact.breaking or not (change.impact.breaking or change.impact.undecided)
    if change.impact.undecided or (change.impact.breaking and not change.kind == lead.kind == "removed"):
        return False
    if not row.purl:
        return change.kind == "changed" or lead.kind in (change.kind, "changed")
    # A package that moved to another version is news of its own, and so is one that was asked for by name.
    is_asked_for = row is families.SYSTEM_PACKAGE and _seen(change).read(SystemPackageDetails).askedFor
    return change.kind != "changed" and lead.kind in (change.kind, "changed") and not is_asked_for


def _seen(change: Change) -> Finding:
    finding = change.new or change.old
    assert finding
    return finding


def _heaped(causes: list[Cause]) -> list[Cause]:
    alike: dict[tuple[Family | str, str, bool], list[Cause]] = {}
    for cause in causes:
        row, impact = families.of(cause.lead.id), cause.lead.impact
        is_plain = row.long and not (
            row.lists or row.owner or impact.undecided or (cause.followers and cause.lead.kind != "changed")
        )
        alike.setdefault((row if is_plain else cause.lead.id, cause.lead.kind, impact.breaking), []).append(
            cause
        )
    found: list[Cause] = []
    for group in alike.values():
        first, *others = [change for each in group for change in each.changes]
        is_many = len(group) > (_MOST_PACKAGES if families.of(first.id).purl else _MOST_FILES)
        found += [Cause(first, others, is_a_heap=True)] if is_many else group
    return found
