"""`verify`: whether a snapshot still matches its checksum and fingerprints."""

from __future__ import annotations

from harness_inspector.commands.console import FAILED, Result
from harness_inspector.commands.opening import open_snapshot
from harness_inspector.document.model import Bad, Code, Document, Facts, Good, Paragraph
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.loading import MangledRecord
from harness_inspector.snapshot.model import Snapshot


def verify(snapshot: str, *, store: str) -> Result:
    try:
        loaded = open_snapshot(snapshot, store)
    except MangledRecord as error:
        return Result(Document(snapshot, [Paragraph([Bad("mangled"), f": {error}"])]), FAILED)
    evidence = tampering(loaded)
    if evidence:
        return Result(Document(snapshot, [Paragraph([Bad("edited"), f": {evidence}."])]), FAILED)
    facts = Facts([("Captured", loaded.captured_at), ("Fingerprint", Code(loaded.known_as))])
    return Result(Document(snapshot, [Paragraph([Good("intact"), _what_was_checked(loaded)]), facts]))


def _what_was_checked(snapshot: Snapshot) -> str:
    if not snapshot.checksum:
        return (
            " as far as can be told: its observed values match its fingerprints. It has no checksum, as no file"
            " of release 0.1.0 has, so its probes, details, unverified findings, label and time were not checked."
        )
    if snapshot.imported and not snapshot.is_compact:
        return (
            " as far as can be told: it matched the explorer's fingerprint when it was read from that format."
            " That fingerprint leaves out its probes, details and time."
        )
    return ": the whole file matches its checksum."
