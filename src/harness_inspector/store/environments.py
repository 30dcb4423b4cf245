"""Tells apart the environments that share one store."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store.folder import Entry

ADVICE = "Keep one folder per environment (`capture --store prod`), and name it as `prod` or `prod@previous`."


def target_of(snapshot: Snapshot) -> str:
    """Without the image's id, since a rebuilt image is the same target."""
    rest = [
        f"{key}={value}"
        for key, value in sorted(snapshot.target.items())
        if key not in ("id", "kind", "name")
    ]
    return " ".join(filter(None, [snapshot.target.get("kind"), snapshot.target.get("name"), *rest]))


def _label_of(snapshot: Snapshot) -> str:
    return snapshot.label or ""


def mixture(snapshots: Sequence[Snapshot]) -> str:
    """What there are several of: "labels", "targets", both or neither."""
    return " and ".join(
        noun
        for noun, name_of in (("labels", _label_of), ("targets", target_of))
        if len({name_of(each) for each in snapshots} - {""}) > 1
    )


def warning(entries: Sequence[Entry]) -> str:
    """How `history` reads a store with several labels or targets."""
    mixed = mixture([each.header for each in entries])
    if not mixed:
        return ""
    if any(by_path(entries).values()):
        return f"This store mixes {mixed}, so each capture is compared with the one before it of the same environment. {ADVICE}"
    return f"This store mixes {mixed}, which are read as moments of one environment. {ADVICE}"


def by_path(entries: Sequence[Entry]) -> dict[str, str]:
    """The environment of each capture, or "" for each if the store follows only one."""
    return {
        entry.path: ", ".join(filter(None, (label, target)))
        for label, labelled in _split(entries, _label_of).items()
        for target, captures in _split(labelled, target_of).items()
        for entry in captures
    }


def _split(entries: Sequence[Entry], name_of: Callable[[Snapshot], str]) -> dict[str, list[Entry]]:
    if not _take_turns(name_of(each.header) for each in entries):
        return {"": list(entries)}
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(name_of(entry.header) or "(no label)", []).append(entry)
    return groups


def _take_turns(names: Iterable[str]) -> bool:
    """An environment comes back after another. A moment, such as "before" or an image's version, does not."""
    runs = [name for name, _ in groupby(filter(None, names))]
    return len(set(runs)) < len(runs)
