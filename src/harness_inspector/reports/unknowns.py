"""What a snapshot does not show, and how to find out."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness_inspector.document.model import Block, Line, Paragraph, Scope, Table, counted, row
from harness_inspector.reports.advice import ONLY_IN_IMAGES, explained
from harness_inspector.reports.wording import MOST_IDS, UNKNOWN, all_of
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host
from harness_probes import families
from harness_probes.model import is_prefix
from harness_probes.python.details import EnvironmentDetails

_MOST_CAUSES_NAMED = 4
_MOST_NAMED_ON_TOP = 6
# What people look for by name.
_SOUGHT = (
    families.PYTHON_PACKAGE,
    families.PROGRAM,
    families.TOOL,
    families.SKILL,
    families.MCP_SERVER,
    families.MCP_TOOL,
    families.FONT,
)
_PLAINER = {
    families.WRITE: "whether it can write files",
    families.SUBPROCESS: "whether it can run programs",
    families.HTTPS: "whether it can reach the internet",
    families.PYTHON_PROOF: "whether the libraries really work",
    families.PYTHON_ENVIRONMENT: "other Python environments",
    families.FONT: "fonts",
}


class Cause(NamedTuple):
    subjects: list[str]  # in words
    ids: list[str]
    advice: list[str]


def by_reason(snapshot: Snapshot) -> dict[tuple[str, str], list[str]]:
    """The ids that were not observed, under their status and reason."""
    grouped: dict[tuple[str, str], list[str]] = {}
    for finding in snapshot.findings:
        if finding.status != "observed":
            grouped.setdefault((finding.status, finding.reason or ""), []).append(finding.id)
    return grouped


@once_per_snapshot
def causes_of(snapshot: Snapshot) -> list[Cause]:
    """What is unknown, gathered under each piece of advice. What a reader would miss comes first."""
    advice: dict[tuple[str, str | None], list[str]] = {}
    causes: dict[str, Cause] = {}
    for id in sorted(dict.fromkeys(_unknown_ids(snapshot)), key=_is_seldom_missed):
        finding = snapshot.lookup(id)
        alike = families.of(id), finding.reason if finding else None
        if alike not in advice:
            advice[alike] = explained(snapshot, id)
        if advice[alike]:
            cause = causes.setdefault("".join(advice[alike]), Cause([], [], advice[alike]))
            cause.subjects.append(_subject(id))
            cause.ids.append(id)
    return list(causes.values())


def _unknown_ids(snapshot: Snapshot) -> Iterator[str]:
    yield from (prefix for prefix in (*_SOUGHT, families.SYSTEM_PACKAGE) if snapshot.gap(prefix))
    covers = {probe.id: probe.covers for probe in snapshot.probes}
    for id in (each.id for each in snapshot.findings if each.status != "observed"):
        # A probe that did not finish stands for what it covers, and a thing for its parts.
        covered = covers.get(id) or [id]
        things = [each for each in covered if families.of(each).owner not in covered]
        yield from [each for each in things if snapshot.value(each) is None] or [id]


def _is_seldom_missed(id: str) -> bool:
    return is_host(id) or families.of(id) in ONLY_IN_IMAGES


def _subject(id: str) -> str:
    family = families.of(id)
    if id == family:
        return _PLAINER.get(family) or (f"{family.noun}s" if is_prefix(id) else family.noun)
    return f"{family.noun} {id.removeprefix(family)}"


def _named(cause: Cause, most: int) -> str:
    more = len(cause.subjects) - most
    text = ", ".join(cause.subjects[:most]) + (f" and {more:,} more" if more > 0 else "")
    return text[:1].upper() + text[1:]


def answers(causes: Sequence[Cause]) -> list[tuple[str, Line]]:
    """The foremost causes, for the top of a report."""
    foremost = [each for each in causes if not _is_seldom_missed(each.ids[0])][:_MOST_CAUSES_NAMED]
    rows: list[tuple[str, Line]] = [
        ("Unknown", [f"{_named(each, _MOST_NAMED_ON_TOP)}. ", *each.advice]) for each in foremost
    ]
    more = len(causes) - len(foremost)
    rest = counted(more, "more cause" if rows else "lesser cause")
    return [*rows, ("Unknown", f"{rest}, in the last section.")] if more else rows


def in_brief(causes: Sequence[Cause]) -> list[tuple[str, Line]]:
    subjects = [subject for each in causes if not _is_seldom_missed(each.ids[0]) for subject in each.subjects]
    named = _named(Cause(subjects, [], []), _MOST_NAMED_ON_TOP)
    return [("Unknown", f"{named}. The report says how to find out.")] if subjects else []


def blocks(snapshot: Snapshot, causes: Sequence[Cause]) -> list[Block]:
    rows = [
        row(
            (_named(each, MOST_IDS), UNKNOWN, each.advice),
            key=each.ids[0],
            words=" ".join(each.ids[:MOST_IDS]),
        )
        for each in causes
    ]
    caveat = "Installed is not the same as working, and a sandbox can change between one run and the next."
    if snapshot.imported:
        caveat += " This snapshot was read from another format, and holds only what that format records."
    legend = "Unknown is not the same as absent: any of these may be there."
    table: list[Block] = [Table(("What", "Status", "How to find out"), rows, legend=legend)] if rows else []
    return [
        *table,
        *(fold for each in causes for fold in all_of(each.subjects, each.ids[0])),
        Paragraph(caveat),
    ]


def scopes(snapshot: Snapshot) -> list[Scope]:
    """For a page's search, which may call a name absent only where the list is whole."""
    found = {
        prefix: Scope(prefix.noun, prefix.noun, explained(snapshot, prefix), by_part=prefix is families.FONT)
        for prefix in _SOUGHT
    }
    modules = [
        *sys.stdlib_module_names,
        *snapshot.read(families.PYTHON_MODULES, EnvironmentDetails).unpackaged,
    ]
    found[families.PYTHON_PACKAGE] = found[families.PYTHON_PACKAGE]._replace(
        unlisted=sorted({name.lower() for name in modules if not name.startswith("_")}),
        note="That names a module which needs no package, such as one of Python's own. This page lists only packages.",
    )
    found[families.PROGRAM] = found[families.PROGRAM]._replace(absence="program on PATH")
    return list(found.values())
