from collections.abc import Iterator
from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.options import Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.errors import InputError
from harness_inspector.notices import note
from harness_inspector.reports import history_report
from harness_inspector.snapshot.loading import load
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store import baseline, folder, timeline

EXAMPLES = ("history", "history python.runtime")


def history(
    output: Output,
    id: Annotated[str | None, Option("ID", "An id, or the name of a package or tool.")] = None,
    store: Store = folder.DEFAULT_STORE,
) -> Result:
    """Show what changed from each capture to the next, or when one thing changed."""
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
        return output.give(lambda: history_report.of_store(store, steps), lambda: history_report.data(steps))
    states = timeline.states(id, snapshots())
    return output.give(lambda: history_report.of_id(id, states), lambda: history_report.data(states))
