"""A store's timeline as a page: newest first, with each step's diff in a fold."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from harness_inspector.diff.model import Diff
from harness_inspector.document import formats
from harness_inspector.document.model import Block, Code, Document, Fold, Paragraph, Section, counted, parts
from harness_inspector.reports import diff_report
from harness_inspector.reports.history_report import marks, what_changed
from harness_inspector.store.timeline import Step

# These keep the page of a long history quick to make and to open.
_MOST_DIFFS = 100
_MOST_CHARACTERS = 500_000


class _Diffs:
    """Gives whole diffs while the page has room, and then the command that shows each."""

    def __init__(self, store: str, diff_of: Callable[[str, str], Diff]) -> None:
        self._store, self._diff_of = store, diff_of
        self._diffs_left, self._characters_left = _MOST_DIFFS, _MOST_CHARACTERS

    def blocks(self, old: str, new: str) -> list[Block]:
        if self._diffs_left:
            self._diffs_left -= 1
            report = diff_report.report(self._diff_of(old, new))
            size = len(formats.render(report, "md"))
            if size <= self._characters_left:
                self._characters_left -= size
                titled = ([Paragraph(f"{each.title}:"), *each.blocks] for each in report.sections)
                return [*report.lead, *(block for blocks in titled for block in blocks)]
        store = os.path.normpath(self._store)
        return [
            Paragraph(
                [
                    "To keep the page small, this diff is left to ",
                    Code(f"diff {store}@{old} {store}@{new}"),
                    ".",
                ]
            )
        ]


def page(store: str, steps: Sequence[Step], warning: str, diff_of: Callable[[str, str], Diff]) -> Document:
    diffs = _Diffs(store, diff_of)
    folds = {step.name: _fold(step, diffs) for step in reversed(steps) if step.counts}
    for newest in list(folds)[:1]:
        folds[newest] = folds[newest]._replace(is_open=True)
    by_environment: dict[str, list[Step]] = {}
    for step in reversed(steps):
        by_environment.setdefault(step.environment or "Timeline", []).append(step)
    summary = (
        f" holds {counted(len(steps), 'capture')}, from {steps[0].captured_at} to {steps[-1].captured_at}."
        f" Something changed in {len(folds):,} of them. The newest comes first."
    )
    lead = [Paragraph(line) for line in ([Code(store), summary], warning) if line]
    return Document(
        "History",
        lead,
        [Section(title, [*_timeline(own, folds)]) for title, own in sorted(by_environment.items())],
        f"{store}, {steps[0].captured_at[:10]} to {steps[-1].captured_at[:10]}",
    )


def _timeline(steps: Sequence[Step], folds: dict[str, Fold]) -> Iterator[Block]:
    for (is_quiet, label), group in groupby(steps, lambda step: (_is_quiet(step), step.label)):
        run = list(group)
        if is_quiet and len(run) > 1:
            yield Paragraph(
                [
                    Code(run[-1].captured_at),
                    " to ",
                    Code(run[0].captured_at),
                    f" ({label}) " if label else " ",
                    f"no change in {len(run):,} captures",
                ]
            )
        else:
            yield from (folds.get(step.name) or Paragraph(_headline(step)) for step in run)


def _is_quiet(step: Step) -> bool:
    return step.counts == {} and not (step.edited or step.baseline)


def _headline(step: Step) -> list[str]:
    named = [" (", *parts(marks(step)), ")"] if marks(step) else []
    return [Code(step.captured_at), *named, " ", *parts(what_changed(step))]


def _fold(step: Step, diffs: _Diffs) -> Fold:
    before, *earlier = step.since
    blocks: list[Block] = [
        Fold(
            ["Since ", Code(name), ", which looked at what the captures between did not"],
            diffs.blocks(name, step.name),
        )
        for name in earlier
    ]
    return Fold(_headline(step), blocks + diffs.blocks(before, step.name))
