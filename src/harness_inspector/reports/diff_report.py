"""A diff for people: the verdict, then what matters most."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from harness_inspector.diff.causes import Cause, causes_of
from harness_inspector.diff.model import REAL_KINDS, Change, Diff, Kind, NotCompared
from harness_inspector.diff.value_diff import changed_lines, changed_parts, is_prose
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
    row,
)
from harness_inspector.reports.advice import next_step
from harness_inspector.reports.consequences import consequences
from harness_inspector.reports.summary import edit_warning
from harness_inspector.reports.wording import all_of, brief, named, provenance, some_ids, what_and_when
from harness_inspector.snapshot.model import Snapshot, is_digest
from harness_probes import families
from harness_probes.agent.details import SkillPartDetails
from harness_probes.model import is_prefix

_LONGEST_COMMENT = 60_000  # GitHub takes 65,536 characters
_EVERYTHING = 1 << 60
_MOST_KINDS_NAMED = 8
_MOST_NAMES = 3
_COLUMNS = ("Change", "Id", "Value", "Note")
_BREAKING = "Breaking means that something which worked before may stop working."
_UNDECIDED = "May be breaking means that what was recorded cannot say."
_BREAKING_MARK = Bad("breaking")
_UNSEEN = {
    "no-longer-verified": "The old snapshot shows these and the new one cannot tell, so they may still be there.",
    "newly-observed": "Only the new snapshot shows these, so they may have been there before.",
}


def as_comment(diff: Diff) -> str:
    """Markdown that is short enough to post on a pull request."""
    most = 256
    while len(text := formats.render(report(diff, most), "md")) > _LONGEST_COMMENT and most > 1:
        most //= 2
    return text


def report(diff: Diff, most: int = _EVERYTHING) -> Document:
    """`most` limits the rows of each table, and the lines of each text."""
    causes, (lost, gained, in_doubt, conflicts) = causes_of(diff.real_changes), consequences(diff)
    facts: list[tuple[str, Line]] = [("Tasks lost", "; ".join(lost)), ("Tasks gained", "; ".join(gained))]
    facts += [("Tasks in doubt", _by_reason(in_doubt)), ("New conflicts", _first_few(conflicts))]
    facts += [("Old", provenance(diff.old)), ("New", provenance(diff.new))]
    lead: list[Block] = [Paragraph(_verdict(diff, len(causes))), Facts([each for each in facts if each[1]])]
    lead += edit_warning(diff.old, "The old snapshot") + edit_warning(diff.new, "The new snapshot")
    lead += [Paragraph(" ".join(diff.notes))] if diff.notes else []
    about = what_and_when(diff.old, diff.new)
    return Document("Snapshot diff", lead, _sections(diff, causes, most), about)


def _by_reason(in_doubt: Mapping[str, str]) -> str:
    titles: dict[str, list[str]] = {}
    for title, why in in_doubt.items():
        titles.setdefault(why, []).append(title)
    return ". ".join(f"{'; '.join(each)} ({brief(why, 200)})" for why, each in titles.items())


def _first_few(conflicts: Sequence[str]) -> str:
    more = len(conflicts) - _MOST_NAMES
    return "; ".join(map(brief, conflicts[:_MOST_NAMES])) + (f"; and {more:,} more" if more > 0 else "")


def _sections(diff: Diff, causes: Sequence[Cause], most: int) -> list[Section]:
    host = [Cause(each) for each in diff.host_changes if each.is_real]
    found = [
        Section(
            "Breaking changes",
            _changes([each for each in causes if each.lead.impact.breaking], diff.new, most),
        ),
        Section(
            "Other changes",
            _changes([each for each in causes if not each.lead.impact.breaking], diff.new, most),
        ),
        Section("No longer verified", _unseen(diff, "no-longer-verified", most)),
        Section("Newly observed", _unseen(diff, "newly-observed", most)),
        Section("Not compared", _not_compared(diff.not_compared, most)),
        Section("Host machine", _changes(host, diff.new, most) + _host_coverage(diff.host_changes, most)),
    ]
    return [section for section in found if section.blocks]


def _verdict(diff: Diff, cause_count: int) -> Line:
    real = diff.real_changes
    breaking = sum(each.impact.breaking for each in real)
    undecided = sum(each.impact.undecided for each in real)
    counts = {kind: f"{count:,} {kind.replace('-', ' ')}" for kind, count in diff.counts.items()}
    # What the colon is followed by adds up to the number before it.
    of_changes = ", ".join(counts.pop(kind) for kind in REAL_KINDS if kind in counts)
    others = [*counts.values(), *([f"{diff.ignored:,} ignored"] if diff.ignored else [])]
    tally = f" among {len(real):,}" if 0 < (breaking or undecided) < len(real) else ""
    tally += f", from {counted(cause_count, 'cause')}" if cause_count < len(real) else ""
    opening: str
    if breaking:
        opening = Bad(counted(breaking, "breaking change"))
    elif undecided:
        opening = Unknown(f"{counted(undecided, 'change')} that may be breaking")
    elif real:
        opening = Badge(counted(len(real), "change"))
    elif not diff.compared_sandbox:
        opening = Unknown("Nothing of the sandbox was compared")
    elif diff.edited or diff.lists_differ_unseen or "no-longer-verified" in diff.counts:
        opening = Unknown("No change seen, but not all could be verified")
    else:
        opening = Good("Identical" if diff.identical else "No change")
        if diff.not_compared:
            opening = Good(f"{opening} in what was compared")
    line = [opening, f"{tally}: {of_changes}." if real else "."]
    if others:
        line.append(f" {'Also ' if real else ''}{', '.join(others)}.")
    if diff.not_compared:
        line.append(f" Not compared: {not_compared_in_words(diff.not_compared)}.")
    host = sum(each.is_real for each in diff.host_changes)
    if host:
        line.append(f" The host machine has {counted(host, 'change')}.")
    return line


def not_compared_in_words(entries: Sequence[NotCompared]) -> str:
    """Such as "Python packages, 2 tool schemas, HTTPS". What a reader would not expect comes first."""
    order = {row: place for place, row in enumerate(families.TABLE)}
    entries = sorted(entries, key=lambda each: order.get(families.of(each.id), len(order)))
    rows = Counter(
        (families.of(each.id), each.id == families.of(each.id))
        for each in sorted(entries, key=lambda each: (each.is_usual, not is_prefix(families.of(each.id))))
    )
    words = [
        counted(count, row.noun) if not is_whole else f"{row.noun}s" if is_prefix(row) else row.noun
        for (row, is_whole), count in rows.items()
    ]
    more = len(words) - _MOST_KINDS_NAMED
    return ", ".join(words[:_MOST_KINDS_NAMED]) + (f" and {more} more" if more > 0 else "")


def _not_compared(entries: Sequence[NotCompared], most: int) -> list[Block]:
    def table(is_usual: bool) -> list[Block]:
        grouped: dict[str, list[str]] = {}
        for each in (each for each in entries if each.is_usual == is_usual):
            # Each probe that was left out names itself in its advice.
            grouped.setdefault(re.sub(r"(?<=--skip\.) Capture again with \S+", "", each.reason), []).append(
                each.id
            )
        rows = [row((some_ids(ids, form=named), reason), key=ids[0]) for reason, ids in grouped.items()]
        return _table(("Ids", "Why"), rows, most) + _all_ids(grouped.values(), most)

    usual = table(is_usual=True)
    return table(is_usual=False) + (
        [Fold("What a passive capture does not show", usual, optional=True)] if usual else []
    )


def _changes(causes: Sequence[Cause], new: Snapshot, most: int) -> list[Block]:
    shown = causes[:most]
    impacts = [each.lead.impact for each in shown]
    legend = (
        _BREAKING
        if any(each.breaking for each in impacts)
        else _UNDECIDED
        if any(each.undecided for each in impacts)
        else ""
    )
    blocks: list[Block] = []
    for cause in shown:
        at = cause.lead.id
        for change in cause.changes[:most]:
            inside = _what_changed(change, most)
            is_open = change.id.startswith(families.SKILL_INSTRUCTIONS)
            if is_open:
                inside += _text_not_kept(change, new)
            blocks += (
                [Fold(["What changed in ", named(change.id)], inside, at=at, is_open=is_open)]
                if inside
                else []
            )
        if cause.followers:
            members = cause.changes if cause.is_a_heap else cause.followers
            listed = [(_kind(each), named(each.id), change_in_words(each), each.why) for each in members]
            title = (
                f"All {len(members):,} of them"
                if cause.is_a_heap
                else ["What came with ", named(cause.lead.id)]
            )
            blocks.append(Fold(title, _table(_COLUMNS, listed, most), optional=True, at=at))
    with_folds = {each.at for each in blocks if isinstance(each, Fold)}
    rows = [_row(each, each.lead.id in with_folds) for each in shown]
    table: list[Block] = [Table(_COLUMNS, rows, legend=legend)] if rows else []
    return table + _more(len(causes) - most) + blocks


def _row(cause: Cause, has_fold: bool) -> Sequence[Line]:
    cells, mark = (_kind(cause.lead), *cause_in_words(cause)), _mark(cause.lead)
    return row(cells, key=cause.lead.id, mark=mark) if has_fold or mark else cells


def cause_in_words(cause: Cause) -> tuple[str, str, str]:
    """What it is about, its value, and a note."""
    lead = cause.lead
    if cause.is_a_heap:
        reasons = {each.why for each in cause.changes}
        notes = [_first_names(cause.changes), lead.why if len(reasons) == 1 else ""]
        return _counts(cause.changes), "", "; ".join(filter(None, notes))
    notes = [lead.why]
    if families.of(lead.id).owner:
        notes += [
            f"its {families.of(each.id).noun} too{f' ({each.why})' if each.why else ''}"
            for each in cause.followers
        ]
    elif cause.followers:
        notes.append(f"with {_counts(cause.followers)}: {_first_names(cause.followers)}")
    return named(lead.id), change_in_words(lead), "; ".join(filter(None, notes))


def _counts(changes: Sequence[Change]) -> str:
    return ", ".join(
        counted(count, noun) for noun, count in Counter(families.of(each.id).noun for each in changes).items()
    )


def _first_names(changes: Sequence[Change]) -> str:
    packages = [each for each in changes if families.of(each.id).purl]
    names = list(dict.fromkeys(each.id.partition(":")[2] or each.id for each in packages or changes))
    return ", ".join(names[:_MOST_NAMES]) + (", ..." if names[_MOST_NAMES:] else "")


def _kind(change: Change) -> Line:
    badge = Bad if change.impact.breaking else Unknown if change.impact.undecided else Badge
    return badge(change.kind)


def _mark(change: Change) -> Badge | None:
    if change.impact.breaking:
        return _BREAKING_MARK
    return Unknown("may be breaking") if change.impact.undecided else None


def _text_not_kept(change: Change, new: Snapshot) -> list[Block]:
    if change.kind != "changed":
        return []
    if all(each and each.read(SkillPartDetails).text is not None for each in (change.old, change.new)):
        return []
    advice = next_step(new, ["--skill-text"], "To see them from now on")
    return [
        Paragraph(["The changed lines are not shown, because the text was not kept both times. ", *advice])
    ]


def change_in_words(change: Change) -> str:
    values = [each.value for each in (change.old, change.new) if each and each.status == "observed"]
    if any(
        isinstance(each, dict) or is_digest(each) or is_prose(each) or str(each).startswith("sha256:")
        for each in values
    ):
        return "other content" if change.kind == "changed" else ""
    return "" if values == [True] else " -> ".join(map(brief, values))


def _what_changed(change: Change, most: int) -> list[Block]:
    rows = [
        (
            part.kind,
            Code(part.path),
            " -> ".join(brief(each) for each in (part.old, part.new) if each is not None),
        )
        for part in changed_parts(change)
    ]
    blocks, lines = _table(("Change", "Where", "Value"), rows, most), changed_lines(change).splitlines()
    if lines:
        cut = [line if most == _EVERYTHING else brief(line, 2000) for line in lines[:most]]
        blocks += [Verbatim("\n".join(cut), is_diff=True), *_more(len(lines) - most)]
    return blocks


def _unseen(diff: Diff, kind: Kind, most: int) -> list[Block]:
    grouped = diff.ids_by_cause(kind)
    rows = [row((Unknown(kind), some_ids(ids, form=named), why), key=ids[0]) for why, ids in grouped.items()]
    side = "old" if kind == "newly-observed" else "new"
    columns = ("Change", "Ids", f"Why the {side} snapshot does not show it")
    return _table(columns, rows, most, _UNSEEN[kind]) + _all_ids(grouped.values(), most)


def _all_ids(groups: Iterable[Sequence[str]], most: int) -> list[Block]:
    """A comment has no room for them."""
    return [fold for ids in groups for fold in all_of(ids, ids[0])] if most == _EVERYTHING else []


def _host_coverage(changes: Sequence[Change], most: int) -> list[Block]:
    blocks: list[Block] = []
    for kind, side in (("no-longer-verified", "old"), ("newly-observed", "new")):
        if ids := [each.id for each in changes if each.kind == kind]:
            line = Paragraph([f"Only the {side} snapshot shows: ", *some_ids(ids, form=named), "."])
            blocks += [line, *_all_ids([ids], most)]
    return blocks


def _table(
    columns: Sequence[str], rows: Sequence[Sequence[Line]], most: int, legend: str = ""
) -> list[Block]:
    return [Table(columns, rows[:most], legend=legend), *_more(len(rows) - most)] if rows else []


def _more(count: int) -> list[Block]:
    return [Paragraph(f"And {count:,} more, which the html and json formats list.")] if count > 0 else []
