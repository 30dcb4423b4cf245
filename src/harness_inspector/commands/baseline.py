import os
from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.filing import DEFAULT_FORMATS, file_existing, refresh_index
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.options import ANY_SNAPSHOT, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.document.model import Code, Document, Facts, Paragraph
from harness_inspector.notices import note
from harness_inspector.reports.formats import Renditions
from harness_inspector.reports.summary import edit_warning
from harness_inspector.reports.wording import dated, identity
from harness_inspector.snapshot.fingerprint import require_intact, short
from harness_inspector.store import baseline as pointer
from harness_inspector.store import index, references
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("baseline latest", "baseline")


def baseline(
    output: Output,
    snapshot: Annotated[str | None, Option("SNAPSHOT", ANY_SNAPSHOT)] = None,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Make a snapshot the baseline, or show which one is."""
    if snapshot is None and pointer.file_name(store) is None:
        advice = Paragraph(["None is set. Set one with ", Code("baseline latest"), "."])
        return output.give(lambda: Document("Baseline", [advice]), lambda: {"status": "unset"})
    path = (
        snapshot
        if snapshot == references.REFERENCE_SNAPSHOT
        else references.find(snapshot or "baseline", store, note)
    )
    loaded = open_snapshot(path, store)
    if snapshot is not None:
        require_intact(loaded, "the baseline")
        if os.path.realpath(os.path.dirname(path)) != os.path.realpath(store) or not path.endswith(".json"):
            if index.is_kept_in(origin := os.path.dirname(path) or os.curdir) and path.endswith(".json"):
                note(f"It is copied into {store}. To make it the baseline of {origin}, add --store {origin}.")
            path = file_existing(store, Renditions(loaded), DEFAULT_FORMATS)[0]
        pointer.point_at(store, path)
        refresh_index(store)
    facts = Facts(
        [("Captured", dated(loaded)), ("Fingerprint", Code(short(loaded.known_as))), ("File", Code(path))]
    )
    return output.give(
        lambda: Document("Baseline", [*edit_warning(loaded), facts]),
        lambda: {"status": "set", "file": path, "snapshot": identity(loaded)},
    )
