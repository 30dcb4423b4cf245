from typing import Annotated

from harness_inspector.commands.console import FAILED, OK, Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.commands.options import ANY_SNAPSHOT, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.document.model import Bad, Badge, Block, Code, Document, Facts, Good, Paragraph
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.formats import package_list
from harness_inspector.snapshot.loading import MangledRecord
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("verify snapshot.json", "verify baseline")


def verify(
    output: Output, snapshot: Annotated[str, Option("SNAPSHOT", ANY_SNAPSHOT)], store: Store = DEFAULT_STORE
) -> Result:
    """Check that a snapshot still matches its checksum and fingerprints."""

    def answer(exit_code: int, status: Badge, rest: str, *more: Block) -> Result:
        document = Document("Verification", [Paragraph([Code(snapshot), " is ", status, rest]), *more])
        return output.give(lambda: document, lambda: {"status": status, "message": status + rest}, exit_code)

    try:
        loaded = open_snapshot(snapshot, store)
    except MangledRecord as error:
        return answer(FAILED, Bad("mangled"), f": {error}")
    if evidence := tampering(loaded):
        return answer(FAILED, Bad("edited"), f": {evidence}.")
    facts = Facts([("Captured", loaded.captured_at), ("Fingerprint", Code(loaded.known_as))])
    return answer(OK, Good("intact"), _what_was_checked(loaded), facts)


def _what_was_checked(snapshot: Snapshot) -> str:
    if not snapshot.checksum:
        return (
            " as far as can be told: its observed values match its fingerprints. It has no checksum, as no file"
            " of release 0.1.0 has, so its probes, details, unverified findings, label and time were not checked."
        )
    if snapshot.imported.get("format") == package_list.FORMAT:
        return " as far as can be told: it came from a package list, which has no checksum of its own."
    if snapshot.imported and not snapshot.is_compact:
        return (
            " as far as can be told: it matched the explorer's fingerprint when it was read from that format."
            " That fingerprint leaves out its probes, details and time."
        )
    return ": the whole file matches its checksum."
