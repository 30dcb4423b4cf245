from collections.abc import Sequence
from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import FAILED, OK, UNVERIFIED, Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.options import OwnCatalog, SavedSnapshot, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.document import paging
from harness_inspector.document.model import Document
from harness_inspector.errors import InputError
from harness_inspector.show import answering, asking, detail, views
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.store.folder import DEFAULT_STORE
from harness_probes import families

EXAMPLES = (
    "show pandas git",
    "show bash --snapshot copilot-studio",
    "show my-skill --skills-dir . --section Workflow",
)

_NAMES = (
    "A package, an import name, a program, a tool, a skill, a server, a task or an id. A version may follow."
)


# fmt: off
def show(
    options: CaptureOptions,
    output: Output,
    names: Annotated[Sequence[str], Option("NAME", _NAMES)],
    snapshot: SavedSnapshot = None,
    section: Annotated[str | None, Option("--section HEADING", "Print the section of a skill that has this heading, or else those that mention it.")] = None,
    page: Annotated[int | None, Option("--page N", "Print this page of a long answer, or of a skill's whole text.")] = None,
    catalog: OwnCatalog = None,
    store: Store = DEFAULT_STORE,
) -> Result:
    # fmt: on
    """Say whether one thing is there, and tell about it. Exit 1 if it is absent, and 3 if that is not known."""
    known, reading = libraries.load(catalog), detail.Reading(section, page is not None)
    asks = [asking.understand(each, known) for each in dict.fromkeys(names)]
    if snapshot is None:
        only = options.only or asking.probes_for(asks)
        options = options._replace(only=only, skill_text=options.skill_text or any(reading))
    seen = open_or_take(snapshot, options, store)
    require_intact(seen, "judged")
    answers = [answering.answer(each, seen, known) for each in asks]
    found = [thing.kind for each in answers if each.status == "present" for thing in each.things]
    if section is not None and found and families.SKILL.noun not in found:
        raise InputError("--section reads a part of a skill, and none of these names is a skill's.")
    answers = [detail.with_section(each, seen, reading) for each in answers]

    def document() -> Document:
        whole = views.document(answers, seen, known, reading)
        return whole if page is None else paging.page(whole, page, output.chosen_format)

    statuses = {each.status for each in answers}
    code = FAILED if statuses & {"absent", "unusable"} else UNVERIFIED if "unknown" in statuses else OK
    return output.give(document, lambda: views.data(answers, seen, reading), code)
