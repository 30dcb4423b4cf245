"""Lays any number of snapshots side by side. `compare` decides what differs, and this picks the pairs to ask about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from harness_inspector.catalog import tasks
from harness_inspector.diff.changes import counterpart
from harness_inspector.diff.compare import compare
from harness_inspector.diff.model import Diff, NotCompared
from harness_inspector.diff.spelling import comparable
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import canonical_json, is_host
from harness_probes import families

# "present" is a package that is installed in a version that is not known.
State = Literal["observed", "present", "absent", "unknown"]
# Neighbours that cannot answer for an id must not hide a difference between those on either side of them.
_ABLE_TO_ANSWER = (("observed",), ("observed", "absent"), ("observed", "present", "absent"))


class Cell(NamedTuple):
    state: State
    value: Any = None
    reason: str = ""
    comparable: Any = None  # in the value's place, if that has several spellings

    @property
    def key(self) -> tuple[State, str]:
        value = self.comparable or self.value
        return self.state, value if type(value) is str else f"\0{canonical_json(value)}"


class Row(NamedTuple):
    id: str
    cells: Sequence[Cell]

    @property
    def odd(self) -> list[int]:
        """The columns that are known to depart from what more than half of those that looked have."""
        known = {column: cell for column, cell in enumerate(self.cells) if cell.state != "unknown"}
        keys = {column: cell.key for column, cell in known.items() if cell.state != "present"}
        absent = [column for column, cell in known.items() if cell.state == "absent"]
        if 2 * len(absent) > len(known):
            return [column for column in known if known[column].state != "absent"]
        for usual, count in Counter(keys.values()).most_common(1):
            if 2 * count > len(known):
                return [column for column, key in keys.items() if key != usual]
        return absent if 2 * len(absent) < len(known) else []


class Gap(NamedTuple):
    entry: NotCompared
    columns: Sequence[int]  # those that the reason is about; none if it lies in the comparison


class Matrix(NamedTuple):
    names: Sequence[str]
    snapshots: Sequence[Snapshot]
    differing: list[Row]
    partly_seen: list[Row]  # no difference is known, but only some of them looked
    agreeing: list[Row]  # only on request
    tasks: list[tuple[tasks.Task, list[str]]]
    not_compared: list[Gap]
    diffs: list[Diff]
    doubts: dict[str, list[str]]  # by a task's id: why it may not work in each column, if there is a reason

    @property
    def identical(self) -> bool:
        return all(diff.identical for diff in self.diffs)

    @property
    def status(self) -> Literal["pass", "fail", "unverified"]:
        statuses = {diff.status() for diff in self.diffs}
        return "fail" if "fail" in statuses else "unverified" if "unverified" in statuses else "pass"


class _Columns:
    """Snapshots that hold the same share one number, so that each piece of work is done once for them all."""

    def __init__(self, snapshots: Sequence[Snapshot], ignore: Sequence[str]) -> None:
        self.ignore = ignore
        self.distinct: list[Snapshot] = []
        self.numbers: list[int] = []
        self.diffs: dict[tuple[int, int], Diff] = {}
        self._cells: dict[str, list[Cell]] = {}
        seen: dict[str, list[tuple[Any, int]]] = {}
        for snapshot in snapshots:
            findings = [each for each in snapshot.findings if not is_host(each.id)]
            contents = findings, snapshot.probes, snapshot.imported, tampering(snapshot)
            alike = seen.setdefault(snapshot.actual_fingerprints[0], [])
            number = next((number for other, number in alike if other == contents), len(self.distinct))
            if number == len(self.distinct):
                alike.append((contents, number))
                self.distinct.append(snapshot)
            self.numbers.append(number)
        self._records: list[Snapshot] = []
        if any(each.is_compact for each in self.distinct):
            from harness_inspector.snapshot.formats.compact import reduced

            self._records = [reduced(each) for each in self.distinct]

    def compare(self, old: int, new: int) -> None:
        if (old, new) not in self.diffs:
            self.diffs[old, new] = compare(self.distinct[old], self.distinct[new], self.ignore)

    def cells(self, id: str) -> list[Cell]:
        if id not in self._cells:
            # Beside a compact record, all are shown as such a record would keep them.
            views = self._records if any(id in each.by_id for each in self._records) else self.distinct
            distinct = list(_cells(id, views))
            self._cells[id] = [distinct[number] for number in self.numbers]
        return self._cells[id]

    def abilities(self, task: tasks.Task) -> list[tuple[str, str]]:
        """Each column's status and doubt."""
        found = (None if each.is_compact else tasks.assess(task, each) for each in self.distinct)
        distinct = [(each.status, each.doubt) if each else ("unknown", "") for each in found]
        return [distinct[number] for number in self.numbers]


def build(
    names: Sequence[str], snapshots: Sequence[Snapshot], ignore: Sequence[str] = (), everything: bool = False
) -> Matrix:
    columns = _Columns(snapshots, ignore)
    _compare_neighbours(columns)
    _compare_across_gaps(columns)
    diffs = list(columns.diffs.values())
    listed = {change.id for diff in diffs for change in diff.changes}
    real = dict.fromkeys(change.id for diff in diffs for change in diff.real_changes)

    def rows(ids: Iterable[str]) -> list[Row]:
        order = {row: place for place, row in enumerate(families.TABLE)}
        ordered = sorted(ids, key=lambda id: (order.get(families.of(id), len(order)), id))
        return [Row(id, columns.cells(id)) for id in ordered]

    abilities = [(task, columns.abilities(task)) for task in tasks.load()]
    rest = rows(id for id in snapshots[0].by_id if everything and id not in listed and not is_host(id))
    return Matrix(
        names,
        snapshots,
        rows(real),
        rows(listed - real.keys()),
        [row for row in rest if all(cell.key == ("observed", row.cells[0].key[1]) for cell in row.cells)],
        [(task, [status for status, _ in cells]) for task, cells in abilities],
        list(_gaps(diffs, snapshots)),
        diffs,
        {task.id: [doubt for _, doubt in cells] for task, cells in abilities},
    )


def _compare_neighbours(columns: _Columns) -> None:
    """Each with the one before it, and with the last that the same probes made."""
    for old, new in pairwise(columns.numbers):
        columns.compare(old, new)
    last: dict[tuple[tuple[str, int], ...], int] = {}
    for number, snapshot in enumerate(columns.distinct):
        release = tuple((probe.id, probe.version) for probe in snapshot.probes)
        if release in last and (last[release], number) not in pairwise(columns.numbers):
            columns.compare(last[release], number)
        last[release] = number


def _compare_across_gaps(columns: _Columns) -> None:
    ids: set[str] = set()
    for diff in columns.diffs.values():
        ids.update(each.id for change in diff.changes for each in (change, *change.parts))
        ids.update(each.id for each in diff.not_compared)
    for id in sorted(ids):
        cells = list(zip(columns.numbers, columns.cells(id), strict=True))
        for states in _ABLE_TO_ANSWER:
            for (old, before), (new, after) in pairwise(each for each in cells if each[1].state in states):
                if before is not after and (old, new) not in columns.diffs and before.key != after.key:
                    columns.compare(old, new)


def _cells(id: str, snapshots: Sequence[Snapshot]) -> Iterator[Cell]:
    seen = next((each.by_id[id] for each in snapshots if id in each.by_id), None)
    for snapshot in snapshots:
        finding = snapshot.by_id.get(id) or counterpart(id, seen, snapshot)
        if finding is None:
            yield Cell("absent", reason=snapshot.absence if snapshot.is_package_list else "")
        elif finding.status == "observed":
            yield Cell("observed", finding.value, comparable=comparable(finding.value, seen or finding))
        else:
            is_there = id in snapshot.by_id and families.of(id).purl
            yield Cell("present" if is_there else "unknown", reason=finding.reason or finding.status)


def _gaps(diffs: Sequence[Diff], snapshots: Sequence[Snapshot]) -> Iterator[Gap]:
    entries: dict[str, NotCompared] = {}
    for entry in (each for diff in diffs for each in diff.not_compared):
        if entry.id not in entries or not entry.is_usual:
            entries[entry.id] = entry
    for id, entry in sorted(entries.items()):
        by_reason: dict[str, list[int]] = {}
        for column, snapshot in enumerate(snapshots):
            finding = snapshot.lookup(id)
            if finding and finding.status != "observed":
                by_reason.setdefault(finding.reason or finding.status, []).append(column)
        for reason, columns in by_reason.items() or [(entry.reason, [])]:
            yield Gap(entry._replace(reason=reason), columns)
