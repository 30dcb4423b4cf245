"""A diff for people: the verdict, then what matters most."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from harness_inspector.diff.inside import changed_lines, changed_parts, is_prose
from harness_inspector.diff.model import Change, Diff, Kind
from harness_inspector.document import formats
from harness_inspector.document.model import (
    Bad,
    Badge,
    Block,
    Code,
    Document,
    Facts,
    Fold,
    Good,
    Line,
    Paragraph,
    Section,
    Table,
    Unknown,
    Verbatim,
    counted,
)
from harness_inspector.reports.glance import edit_warning
from harness_inspector.reports.wording import brief, provenance, some_ids
from harness_inspector.snapshot.model import is_digest

_LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters
_EVERYTHING = 1 << 60
_OWNERS = {
    "tool.schema": "tool",
    "tool.description": "tool",
    "skill.instructions": "skill",
    "skill.files": "skill",
    "mcp.config": "mcp.server",
    "mcp.schema": "mcp.tool",
    "mcp.description": "mcp.tool",
}


def as_comment(diff: Diff) -> str:
    """Markdown that is short enough to post on a pull request."""
    most = 256
    while len(text := formats.render(report(diff, most), "md")) > _LONGEST_COMMENT and most > 1:
        most //= 2
    return text


def report(diff: Diff, most: int = _EVERYTHING) -> Document:
    """`most` limits the rows of each table, and the lines of each text."""
    lead: list[Block] = [
        Paragraph(_verdict(diff)),
        Facts([("Old", provenance(diff.old)), ("New", provenance(diff.new))]),
    ]
    lead += edit_warning(diff.old, "The old snapshot") + edit_warning(diff.new, "The new snapshot")
    lead += [Paragraph(" ".join(diff.notes))] if diff.notes else []
    return Document("Snapshot diff", lead, _sections(diff, most))


def _sections(diff: Diff, most: int) -> list[Section]:
    real = news(diff)
    host = [each for each in diff.host_changes if each.is_real]
    found = [
        Section("Breaking changes", _changes([each for each in real if each.impact.breaking], most)),
        Section("Other changes", _changes([each for each in real if not each.impact.breaking], most)),
        Section("No longer verified", _unseen(diff, "no-longer-verified", most)),
        Section("Newly observed", _unseen(diff, "newly-observed", most)),
        Section("Host machine", _changes(host, most) + _host_coverage(diff.host_changes)),
    ]
    return [section for section in found if section.blocks]


def _verdict(diff: Diff) -> Line:
    real = news(diff)
    kinds = Counter(each.kind for each in (*real, *(each for each in diff.changes if not each.is_real)))
    breaking = sum(each.impact.breaking for each in real)
    counts = [f"{count:,} {kind.replace('-', ' ')}" for kind, count in kinds.items()]
    counts += [f"{diff.ignored:,} ignored"] * bool(diff.ignored)
    if real:
        opening = Bad(counted(breaking, "breaking change")) if breaking else Badge("Changed")
    elif diff.edited or kinds["no-longer-verified"]:
        opening = Unknown("No change seen, but not all could be verified")
    else:
        opening = Good("Identical" if diff.identical else "No change")
    host = sum(each.is_real for each in diff.host_changes)
    closing = f" The host machine has {counted(host, 'change')}." if host else ""
    return [opening, f": {', '.join(counts)}." if counts else ".", closing]


def news(diff: Diff) -> list[Change]:
    """The real changes. When `tool:x` comes or goes, `tool.schema:x` does too, which is no further news."""
    changes = [each for each in diff.changes if each.is_real]
    came_or_went = {(each.id, each.kind) for each in changes if each.kind != "changed"}
    return [each for each in changes if (_owner(each.id), each.kind) not in came_or_went]


def _owner(id: str) -> str | None:
    prefix, _, name = id.partition(":")
    return f"{_OWNERS[prefix]}:{name}" if prefix in _OWNERS else None


def _changes(changes: Sequence[Change], most: int) -> list[Block]:
    shown = changes[:most]
    rows = [(_kind(each), Code(each.id), change_in_words(each), each.why) for each in shown]
    blocks: list[Block] = [Table(("Change", "Id", "Value", "Note"), rows)] if rows else []
    blocks += _more(len(changes) - most)
    for change in shown:
        inside = _inside(change, most)
        blocks += [Fold(["What changed in ", Code(change.id)], inside)] if inside else []
    return blocks


def _kind(change: Change) -> Line:
    badge = Bad if change.impact.breaking else Unknown if change.impact.undecided else Badge
    return badge(change.kind)


def change_in_words(change: Change) -> str:
    values = [each.value for each in (change.old, change.new) if each]
    if any(
        isinstance(each, dict) or is_digest(each) or is_prose(each) or str(each).startswith("sha256:")
        for each in values
    ):
        return "other content" if change.kind == "changed" else ""
    return "" if values == [True] else " -> ".join(map(brief, values))


def _inside(change: Change, most: int) -> list[Block]:
    parts, lines = changed_parts(change), changed_lines(change).splitlines()
    rows = [
        (
            part.kind,
            Code(part.path),
            " -> ".join(brief(each) for each in (part.old, part.new) if each is not None),
        )
        for part in parts[:most]
    ]
    blocks: list[Block] = (
        [Table(("Change", "Where", "Value"), rows), *_more(len(parts) - most)] if rows else []
    )
    if lines:
        cut = [line if most == _EVERYTHING else brief(line, 2000) for line in lines[:most]]
        blocks += [Verbatim("\n".join(cut), is_diff=True), *_more(len(lines) - most)]
    return blocks


def _unseen(diff: Diff, kind: Kind, most: int) -> list[Block]:
    grouped = diff.ids_by_cause(kind)
    rows = [(Unknown(kind), some_ids(ids), why) for why, ids in list(grouped.items())[:most]]
    side = "old" if kind == "newly-observed" else "new"
    return (
        [
            Table(("Change", "Ids", f"Why the {side} snapshot does not show it"), rows),
            *_more(len(grouped) - most),
        ]
        if rows
        else []
    )


def _host_coverage(changes: Sequence[Change]) -> list[Block]:
    ids = [each.id for each in changes if not each.is_real]
    return [Paragraph(["Seen on one side only: ", *some_ids(ids), "."])] if ids else []


def _more(count: int) -> list[Block]:
    return [Paragraph(f"And {count:,} more, which the text and json formats list.")] if count > 0 else []
