"""`verify`: whether a snapshot still matches its fingerprints."""

from __future__ import annotations

from harness_inspector.commands.console import FAILED, Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.document.model import Bad, Code, Document, Facts, Good, Paragraph
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.loading import MangledRecord


def verify(snapshot: str, *, store: str) -> Result:
    try:
        loaded = open_snapshot(snapshot, store)
    except MangledRecord as error:
        return Result(Document(snapshot, [Paragraph([Bad("mangled"), f": {error}"])]), FAILED)
    evidence = tampering(loaded)
    if evidence:
        return Result(Document(snapshot, [Paragraph([Bad("edited"), f": {evidence}."])]), FAILED)
    facts = Facts([("Captured", loaded.captured_at), ("Fingerprint", Code(loaded.known_as))])
    return Result(
        Document(snapshot, [Paragraph([Good("intact"), ": its findings match its fingerprint."]), facts])
    )
