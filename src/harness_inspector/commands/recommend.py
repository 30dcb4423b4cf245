import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.catalog import libraries, search, tasks
from harness_inspector.commands.console import Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.options import OwnCatalog, SavedSnapshot, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.document.model import Block, Paragraph
from harness_inspector.reports import recommendation
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store.folder import DEFAULT_STORE

if TYPE_CHECKING:
    from harness_inspector.show.answering import Answer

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
    named = _as_a_name(query, seen, known)
    first: list[Block] = []
    understood = query
    if named:
        from harness_inspector.show import views

        first = views.verdict(named, seen)
        # `git` is the program, and not the package that happens to import as git.
        found = [each for each in found if each.task or each.status != "absent" or named.status != "present"]
    elif (meant := search.corrected(query, tasks.load(), known.items())) != query.lower():
        better = recommendation.choices(meant, seen, known)
        # A word that is only like a known one, as "match" is like "math", leaves the rest unexplained.
        is_explained = not recommendation.not_covered(meant)
        if better != found and is_explained and (not found or any(each.task for each in better)):
            found, first, understood = better, [Paragraph(f"Read as: {meant}.")], meant

    def data() -> dict[str, Any]:
        status = (
            {"status": named.status, "matches": [each._asdict() for each in named.things]} if named else {}
        )
        return {**recommendation.data(understood, found, seen), "query": query, **status}

    return output.give(lambda: recommendation.document(understood, found, seen, first), data)


def _as_a_name(query: str, snapshot: Snapshot, catalog: libraries.Catalog) -> "Answer | None":
    """The answer of `show`, if the words are the name of something and not a task."""
    name = re.fullmatch(
        r"(?i)(?:is )?(\w[\w.+:/-]*(?: v?\d[\d.]*| ?[<>=]=? ?\d[\d.]*)?(?: installed)?)(?: (?:available|there|(?:a )?files?))?\??",
        query.strip(),
    )
    if name is None:
        return None
    from harness_inspector.show import answering, asking

    answer = answering.answer(asking.understand(name[1], catalog), snapshot, catalog)
    is_asked_for = query.lower().startswith("is ")
    return answer if is_asked_for or any(each.kind != answering.TASK for each in answer.things) else None
