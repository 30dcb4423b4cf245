"""A matrix for people, and as JSON."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

from harness_inspector.catalog.tasks import ABLE
from harness_inspector.diff.matrix import Cell, Matrix, Row
from harness_inspector.document.model import (
    Bad,
    Badge,
    Block,
    Document,
    Facts,
    Fold,
    Good,
    Line,
    Paragraph,
    Section,
    Table,
    Unknown,
    counted,
    parts,
)
from harness_inspector.reports.abilities import BADGES
from harness_inspector.reports.diff_report import not_compared_in_words
from harness_inspector.reports.summary import edit_warning
from harness_inspector.reports.wording import brief, in_words, named, provenance, some_ids, which_and_when
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.values import digest
from harness_probes import families

_LONGEST_OPEN_FAMILY = 8
_LONGEST_CELL = 40
_MOST_COLUMNS_IN_TEXT = 6
_NOT_LOOKED_AT = Unknown("not looked at")
_IN_DOUBT = Unknown("in doubt")
_ODD = Bad("odd")
_WITHOUT_VALUE = {"present": Unknown("version unknown"), "unknown": _NOT_LOOKED_AT}


def report(matrix: Matrix, can_scroll: bool = True) -> Document:
    names = short_names(matrix.names)
    lead: list[Block] = [Paragraph(_verdict(matrix))]
    # In a wide table, the odd one may well be out of view.
    if odd := Counter(column for row in matrix.differing for column in row.odd).most_common():
        counts = in_words([f"{names[column]} in {counted(count, 'row')}" for column, count in odd])
        lead.append(Paragraph(f"The odd one out: {counts}."))
    for name, snapshot in zip(names, matrix.snapshots, strict=True):
        lead += edit_warning(snapshot, name)
    sources = [(name, provenance(each)) for name, each in zip(names, matrix.snapshots, strict=True)]
    sections = [
        Section("Tasks", _tasks(matrix, names)),
        Section("Differences", _rows(matrix.differing, names)),
        Section("Seen in some only", _partly_seen(matrix.partly_seen, names)),
        Section("The same in all", _rows(matrix.agreeing, names)),
        Section("Not compared", _not_compared(matrix, names)),
        Section("Snapshots", [Facts(sources)]),
    ]
    if not can_scroll and len(names) > _MOST_COLUMNS_IN_TEXT:
        sections = [Section(title, [_narrowed(each, names) for each in blocks]) for title, blocks in sections]
    about = which_and_when(dict(zip(names, matrix.snapshots, strict=True)))
    return Document("Snapshot matrix", lead, [section for section in sections if section.blocks], about)


def _narrowed(block: Block, names: Sequence[str]) -> Block:
    """For a terminal: what most have, and then the others by name."""
    if isinstance(block, Fold):
        return Fold(block.summary, [_narrowed(each, names) for each in block.blocks])
    if not isinstance(block, Table) or list(block.columns[1:]) != list(names):
        return block
    rows = []
    for title, *cells in block.rows:
        groups: dict[tuple[str, ...], list[str]] = {}
        for name, cell in zip(names, cells, strict=True):
            groups.setdefault(tuple(parts(cell)), []).append(name)
        (usual, _), *others = sorted(groups.items(), key=lambda group: -len(group[1]))
        rest = [part for cell, where in others for part in ("; ", ", ".join(where), ": ", *cell)]
        rows.append([title, [*usual], rest[1:]])
    return Table((block.columns[0], "Most often", "Otherwise"), rows)


def short_names(names: Sequence[str]) -> list[str]:
    """Without the folders and words that they start with alike. A name that was given twice is numbered."""
    names = [name.rstrip("/\\") or name for name in names]
    paths = {name for name in names if re.search(r"[/\\]", name)}
    folder = _shared_start(paths, r".*[/\\]")
    short = [name.removeprefix(folder) for name in names]
    # Dated names share their year, which is no word to drop.
    word = _shared_start(set(short), r"\D*[-_@]")
    short = [name.removeprefix(word) or name for name in short]
    counts = Counter(short)
    return [name if counts[name] == 1 else f"{name} ({place})" for place, name in enumerate(short, 1)]


def _shared_start(names: Collection[str], pattern: str) -> str:
    start = re.match(pattern, os.path.commonprefix([*names]))  # noqa: RUF071 - the pattern finds the boundary
    return start[0] if start and len(names) > 1 else ""


def _verdict(matrix: Matrix) -> Line:
    count = len(matrix.snapshots)
    opening: str
    if matrix.differing:
        opening = Bad(f"{counted(len(matrix.differing), 'difference')} across {count} snapshots")
    elif not any(diff.compared_sandbox for diff in matrix.diffs):
        opening = Unknown("Nothing of the sandbox was compared")
    elif matrix.status != "pass":
        opening = Unknown("No difference seen, but not all could be verified")
    elif matrix.identical and not matrix.not_compared:
        opening = Good(f"The {count} snapshots agree")
    else:
        opening = Good(f"The {count} snapshots agree in what was compared")
    line = [opening, "."]
    if matrix.partly_seen:
        line.append(f" Seen in some only: {counted(len(matrix.partly_seen), 'finding')}.")
    if any(diff.ignored for diff in matrix.diffs):
        line.append(" Differences that match --ignore are left out.")
    if entries := list({gap.entry.id: gap.entry for gap in matrix.not_compared}.values()):
        line.append(f" Not compared: {not_compared_in_words(entries)}.")
    return line


def _tasks(matrix: Matrix, names: Sequence[str]) -> list[Block]:
    rows: list[list[Line]] = []
    alike: dict[str, list[str]] = {}
    in_doubt: dict[str, dict[str, None]] = {}
    for task, statuses in matrix.tasks:
        doubts = matrix.doubts[task.id]
        for name, why in zip(names, doubts, strict=True):
            if why:
                in_doubt.setdefault(why, {})[name] = None
        if len(set(statuses)) == 1 and not any(doubts):
            alike.setdefault(statuses[0], []).append(task.title)
            continue
        # These differ only in how much the snapshot can show.
        able = ["installed" if each in ABLE else each for each in statuses]
        odd = Row(task.id, [Cell("unknown" if each == "unknown" else "observed", each) for each in able]).odd
        badges = [
            _IN_DOUBT if why else BADGES[each](each) for each, why in zip(statuses, doubts, strict=True)
        ]
        rows.append([task.title, *_marked(badges, odd)])
    blocks: list[Block] = [Table(("Task", *names), rows)] if rows else []
    facts = [("In doubt", f"In {', '.join(where)}, {why}") for why, where in in_doubt.items()]
    facts += [(f"{status.title()} in all", "; ".join(titles)) for status, titles in alike.items()]
    if lists := [name for name, each in zip(names, matrix.snapshots, strict=True) if each.is_package_list]:
        facts.append(
            ("Package lists", f"For {in_words(lists)}, listed and missing say only what the list names.")
        )
    return [*blocks, Facts(facts)] if facts else blocks


def _rows(rows: Sequence[Row], names: Sequence[str]) -> list[Block]:
    lines: list[list[Line]] = []
    folds: list[Block] = []
    for family, group in groupby(rows, lambda row: families.of(row.id)):
        members = list(group)
        each_one = [[named(row.id), *_marked(_in_words(row), row.odd)] for row in members]
        if family.long and len(members) > _LONGEST_OPEN_FAMILY:
            title = counted(len(members), family.noun)
            lines.append([title, *_tallies(members)])
            folds.append(Fold(f"The {title}", [Table(("Id", *names), each_one)]))
        else:
            lines += each_one
    return [Table(("Id", *names), lines), *folds] if lines else []


def _in_words(row: Row) -> list[str]:
    return [
        Badge(cell.reason or "absent")
        if cell.state == "absent"
        else _WITHOUT_VALUE.get(cell.state) or _value(cell.value)
        for cell in row.cells
    ]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"content {digest(value)[:6]}"
    text = in_words(value)
    # Long values that start alike must not look the same.
    return text if len(text) <= _LONGEST_CELL else f"{brief(text, _LONGEST_CELL - 9)} ({digest(value)[:6]})"


def _marked(cells: Sequence[str], odd: Sequence[int]) -> list[Line]:
    marked: list[Line] = [*cells]
    for column in odd:
        marked[column] = [cells[column], " ", _ODD]
    return marked


def _tallies(rows: Sequence[Row], mark_odd: bool = True) -> list[Line]:
    """How many of these rows each column has."""
    odd = Counter(column for row in rows if mark_odd for column in row.odd)
    tallies: list[Line] = []
    for column, cells in enumerate(zip(*(row.cells for row in rows), strict=True)):
        states = Counter(cell.state for cell in cells)
        there, unknown = states["observed"] + states["present"], states["unknown"]
        if unknown == len(rows):
            tallies.append(_NOT_LOOKED_AT)
            continue
        tally = [f"has {there:,}"]
        if states["present"]:
            tally += [f", {states['present']:,} ", _WITHOUT_VALUE["present"]]
        if unknown:
            tally += [f", {unknown:,} ", _NOT_LOOKED_AT]
        if odd[column]:
            tally += [f", {odd[column]:,} ", _ODD]
        tallies.append(tally)
    return tallies


def _partly_seen(rows: Sequence[Row], names: Sequence[str]) -> list[Block]:
    lines: list[list[Line]] = []
    for family, group in groupby(rows, lambda row: families.of(row.id)):
        members = list(group)
        if len(members) == 1:
            lines.append([named(members[0].id), *_in_words(members[0])])
        else:
            lines.append([counted(len(members), family.noun), *_tallies(members, mark_odd=False)])
    return [Table(("Id", *names), lines)] if lines else []


def _not_compared(matrix: Matrix, names: Sequence[str]) -> list[Block]:
    grouped: dict[tuple[str, str], list[str]] = {}
    for entry, columns in sorted(matrix.not_compared, key=lambda gap: gap.entry.is_usual):
        where = "all" if len(columns) == len(names) else ", ".join(names[column] for column in columns)
        grouped.setdefault((where, entry.reason), []).append(entry.id)
    rows = [(some_ids(ids, 6, named), where, reason) for (where, reason), ids in grouped.items()]
    host = Paragraph("A matrix leaves out the host machine. `diff` shows it.")
    return [Table(("Ids", "In", "Why"), rows), host] if rows else [host]


def data(matrix: Matrix) -> dict[str, Any]:
    kinds = {"differs": matrix.differing, "partly-seen": matrix.partly_seen, "same": matrix.agreeing}
    return {
        "identical": matrix.identical,
        "status": matrix.status,
        "snapshots": [
            {
                "name": name,
                "capturedAt": each.captured_at,
                "label": each.label,
                "target": each.target,
                "fingerprint": each.actual_fingerprints[0] if tampering(each) else each.known_as,
                "imported": bool(each.imported),
                "edited": tampering(each) or False,
            }
            for name, each in zip(matrix.names, matrix.snapshots, strict=True)
        ],
        "tasks": [
            {"id": task.id, "title": task.title, "cells": each, "doubts": matrix.doubts[task.id]}
            for task, each in matrix.tasks
        ],
        "rows": [
            {"id": row.id, "kind": kind, "odd": row.odd, "cells": [*map(_cell_data, row.cells)]}
            for kind, rows in kinds.items()
            for row in rows
        ],
        "notCompared": [
            {"id": entry.id, "reason": entry.reason, "columns": columns}
            for entry, columns in matrix.not_compared
        ],
    }


def _cell_data(cell: Cell) -> dict[str, Any]:
    if cell.state == "observed":
        return {"state": cell.state, "value": cell.value}
    return {"state": cell.state, "reason": cell.reason} if cell.reason else {"state": cell.state}
