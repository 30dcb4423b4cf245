"""Counts one change once: a part goes under its owner, and a package is not listed again for its environment."""

from __future__ import annotations

from harness_inspector.diff.impact import assess_entries, entries_of
from harness_inspector.diff.model import Change
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Worse

_READ_TWICE = {
    families.SKILL_PLACES: (families.SKILL_INSTRUCTIONS, families.SKILL_FILES, families.SKILL_LOCATION),
    families.MCP_PLACES: (families.MCP_CONFIG,),
}


def folded(changes: list[Change], new: Snapshot) -> list[Change]:
    by_id = {each.id: each for each in changes}
    parts: dict[str, list[Change]] = {}
    kept = []
    for change in changes:
        row = families.of(change.id)
        owner = by_id.get(row.owner + change.id[len(row) :]) if row.owner else None
        if owner and _goes_with(change, owner):
            parts.setdefault(owner.id, []).append(change)
        elif twin := _seen_in_a_known_place(change, by_id):
            parts.setdefault(twin, []).append(change)
        elif row.lists and change.is_real and _is_main(change):
            kept += _beyond_the_main_list(change, row.lists, by_id, new)
        else:
            kept.append(change)
    return [each._replace(parts=parts[each.id]) if each.id in parts else each for each in kept]


def _goes_with(part: Change, owner: Change) -> bool:
    row = families.of(part.id)
    if owner.kind == "changed":
        # Another version is another build, but another schema or a new problem is news of its own.
        follows = bool(families.of(owner.id).order) or row in (families.IMAGE_USER, families.IMAGE_IDS)
        return part.kind == "changed" and row.worse is Worse.NEVER and follows
    hides_harm = part.impact.breaking and not owner.impact.breaking and row.worse is not Worse.FAULT
    return (part.kind == owner.kind or (owner.is_real and not part.is_real)) and not hides_harm


def _seen_in_a_known_place(change: Change, by_id: dict[str, Change]) -> str | None:
    """The id that already tells of this change, where the only copy lies in a harness's own folder."""
    row, (old, new) = families.of(change.id), change.values
    if row in _READ_TWICE and isinstance(old, dict) and isinstance(new, dict) and len({*old, *new}) == 1:
        ids = (each + change.id[len(row) :] for each in _READ_TWICE[row])
        return next((id for id in ids if id in by_id and by_id[id].kind == "changed"), None)
    return None


def _is_main(place: Change) -> bool:
    return all(each.read(Details).main for each in (place.old, place.new) if each)


def _beyond_the_main_list(
    place: Change, row: families.Family, by_id: dict[str, Change], new: Snapshot
) -> list[Change]:
    """What is left is a copy that the main Python or npm does not use, or one that moved."""
    old_list, new_list = entries_of(place.old), entries_of(place.new)
    unlisted = [
        name
        for name in {**old_list, **new_list}
        if old_list.get(name) != new_list.get(name)
        and not (row + name in by_id and by_id[row + name].is_real)
    ]
    impact = assess_entries(row, place.old, place.new, unlisted)
    if all(row + name in new.by_id for name in unlisted):
        impact = impact._replace(breaking=False)
    return [place._replace(impact=impact)] if unlisted else []
