from collections.abc import Sequence
from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.options import OwnCatalog, SavedSnapshot, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.reports import recommendation
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ('recommend "create Word documents" --snapshot copilot-studio', "recommend ocr")


def recommend(
    options: CaptureOptions,
    output: Output,
    words: Annotated[Sequence[str], Option("WORDS", "What you want to do.")],
    snapshot: SavedSnapshot = None,
    catalog: OwnCatalog = None,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Say which library to use for a task, installed choices first."""
    query, known = " ".join(words), libraries.load(catalog)
    seen = open_or_take(snapshot, options, store)
    require_intact(seen, "judged")
    found = recommendation.choices(query, seen, known)
    return output.give(
        lambda: recommendation.document(query, found, seen), lambda: recommendation.data(query, found, seen)
    )
