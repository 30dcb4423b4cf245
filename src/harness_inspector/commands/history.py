import os
from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.options import Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.diff.compare import compare
from harness_inspector.diff.model import Diff
from harness_inspector.document.model import Document
from harness_inspector.notices import note
from harness_inspector.reports import history_page, history_report
from harness_inspector.snapshot.loading import load
from harness_inspector.store import baseline, environments, folder, reading, timeline

EXAMPLES = ("history", "history python.runtime", "history harness-snapshots --out history.html")


def history(
    output: Output,
    id: Annotated[
        str | None,
        Option(
            "ID",
            "What to follow: an id, or the name of a package or tool. It may also be a folder of snapshots.",
        ),
    ] = None,
    store: Store = folder.DEFAULT_STORE,
) -> Result:
    """Show what changed from each capture to the next, or when one thing changed."""
    if id is not None and store == folder.DEFAULT_STORE and _means_a_folder(id):
        store = id
        id = None
    entries, unreadable, _ = folder.listing(store)
    for message in unreadable:
        note(f"Left out: {message}")
    if not entries:
        raise folder.Empty(store)
    warning = environments.warning(entries)
    if warning and (output.out or output.chosen_format == "json"):
        note(warning)
    captures = reading.captures(entries, note)

    if id is not None:
        states = timeline.states(id, captures)
        return output.give(
            lambda: history_report.of_id(id, states, warning), lambda: history_report.data(states)
        )
    steps = timeline.steps(captures, (baseline.file_name(store) or "").removesuffix(".json"))
    if not steps:
        raise folder.Empty(store)
    paths = {entry.stem: entry.path for entry in entries}

    def diff_of(old: str, new: str) -> Diff:
        return compare(load(paths[old]), load(paths[new]))

    def document() -> Document:
        if output.chosen_format == "html":
            return history_page.page(store, steps, warning, diff_of)
        return history_report.of_store(steps, warning)

    return output.give(document, lambda: history_report.data(steps))


def _means_a_folder(word: str) -> bool:
    """A package's name stays one beside a folder of its sources. An id may end in a slash too."""
    if not os.path.isdir(word):
        return word.endswith(("/", os.sep)) and ":" not in word
    return (
        bool(os.path.dirname(word))
        or not folder.file_names(word)
        or folder.is_store(word)
        or not folder.is_store(folder.DEFAULT_STORE)
    )
