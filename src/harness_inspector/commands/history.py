"""`history`: the store as a timeline, of everything or of one id."""

from __future__ import annotations

from collections.abc import Iterator

from harness_inspector.commands.console import Result, note
from harness_inspector.commands.output import VIEW_FORMATS, choose_format, deliver, present
from harness_inspector.errors import InputError
from harness_inspector.reports import history_report
from harness_inspector.snapshot.loading import load
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store import baseline, folder, timeline


def history(
    id: str | None = None,
    *,
    store: str,
    format: str | None = None,
    out: str | None = None,
    force: bool = False,
) -> Result:
    format = choose_format(format, out, VIEW_FORMATS)
    entries, unreadable, _ = folder.listing(store)
    for message in unreadable:
        note(f"Left out: {message}")

    def snapshots() -> Iterator[tuple[str, Snapshot]]:
        """One at a time, so that a long history takes no more memory than a short one."""
        for entry in entries:
            try:
                yield entry.stem, load(entry.path)
            except InputError as error:
                note(f"Left out: {error}")

    if id is None:
        steps = timeline.steps(snapshots(), (baseline.file_name(store) or "").removesuffix(".json"))
        content = present(
            format, lambda: history_report.of_store(store, steps), lambda: history_report.data(steps)
        )
    else:
        states = timeline.states(id, snapshots())
        content = present(
            format, lambda: history_report.of_id(id, states), lambda: history_report.data(states)
        )
    return Result(deliver(content, out, force))
