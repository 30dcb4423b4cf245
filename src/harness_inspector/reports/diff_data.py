"""A diff as JSON."""

from __future__ import annotations

from typing import Any

from harness_inspector.diff.causes import causes_of
from harness_inspector.diff.model import Change, Diff
from harness_inspector.diff.value_diff import changed_lines, changed_parts
from harness_inspector.reports.consequences import consequences
from harness_inspector.snapshot.model import Snapshot


def data(diff: Diff) -> dict[str, Any]:
    lost, gained, in_doubt, conflicts = consequences(diff)
    return {
        "identical": diff.identical,
        "old": _side(diff.old, diff.edited.get("old")),
        "new": _side(diff.new, diff.edited.get("new")),
        "summary": {
            **diff.counts,
            "breaking": sum(each.impact.breaking for each in diff.changes),
            "ignored": diff.ignored,
        },
        "notes": diff.notes,
        "tasks": {"lost": lost, "gained": gained},
        "tasksInDoubt": [{"title": title, "reason": why} for title, why in in_doubt.items()],
        "conflicts": conflicts,
        "causes": [[each.id for each in cause.changes] for cause in causes_of(diff.real_changes)],
        "changes": [_change(each) for each in diff.changes],
        "notCompared": [{"id": each.id, "reason": each.reason} for each in diff.not_compared],
        "hostChanges": [_change(each) for each in diff.host_changes],
    }


def _side(snapshot: Snapshot, evidence: str | None) -> dict[str, Any]:
    return {
        "capturedAt": snapshot.captured_at,
        "label": snapshot.label,
        "target": snapshot.target,
        "fingerprint": snapshot.actual_fingerprints[0] if evidence else snapshot.known_as,
        "edited": evidence or False,
    }


def _change(change: Change) -> dict[str, Any]:
    old, new = change.values
    optional = {
        "undecided": change.impact.undecided,
        "why": change.why,
        "paths": [
            {"path": part.path, "kind": part.kind, "from": part.old, "to": part.new}
            for part in changed_parts(change)
        ],
        "lines": changed_lines(change),
        "parts": [_change(each) for each in change.parts],
    }
    required = {
        "id": change.id,
        "kind": change.kind,
        "from": old,
        "to": new,
        "breaking": change.impact.breaking,
    }
    return required | {key: value for key, value in optional.items() if value}
