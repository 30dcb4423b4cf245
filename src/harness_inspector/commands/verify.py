"""`verify`: whether a snapshot still matches its fingerprints."""

from __future__ import annotations

from harness_inspector.commands.console import FAILED, Result
from harness_inspector.document.model import Bad, Code, Document, Facts, Good, Paragraph
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.loading import load


def verify(snapshot: str) -> Result:
    loaded = load(snapshot)
    evidence = tampering(loaded)
    if evidence:
        return Result(Document(snapshot, [Paragraph([Bad("edited"), f": {evidence}."])]), FAILED)
    facts = Facts([("Captured", loaded.captured_at), ("Fingerprint", Code(loaded.fingerprint))])
    return Result(
        Document(snapshot, [Paragraph([Good("intact"), ": its findings match its fingerprint."]), facts])
    )
