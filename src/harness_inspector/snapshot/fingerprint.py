"""Gives a snapshot its fingerprints, and tells whether it still matches them."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from harness_inspector.errors import InputError
from harness_inspector.snapshot.checksum import Unmatched
from harness_inspector.snapshot.model import FORMAT, Snapshot
from harness_probes.model import Finding, ProbeRecord


def seal(
    captured_at: str,
    tool: dict[str, str],
    target: dict[str, str],
    probes: list[ProbeRecord],
    findings: Iterable[Finding],
    **optional: Any,
) -> Snapshot:
    """A snapshot of these findings, sorted and fingerprinted. It gets its checksum when it is written."""
    ordered = sorted(findings, key=attrgetter("id"))
    snapshot = Snapshot(FORMAT, captured_at, "", "", tool, target, probes, ordered, **optional)
    snapshot.fingerprint, snapshot.host_fingerprint = snapshot.actual_fingerprints
    return snapshot


def tampering(snapshot: Snapshot) -> str | None:
    """What shows that the snapshot was edited after capture, or None if nothing does."""
    if snapshot.imported.get("intact") is False:
        return "its own fingerprint is missing or does not match its contents"
    stated = {"fingerprint": snapshot.fingerprint, "host fingerprint": snapshot.host_fingerprint}
    for (name, claim), actual in zip(stated.items(), snapshot.actual_fingerprints, strict=True):
        if claim != actual:
            return f"its {name} does not match its findings" if claim else f"its {name} is missing"
    if isinstance(snapshot.checksum, Unmatched):
        return "its checksum does not match its contents" if snapshot.checksum else "its checksum is missing"
    return None


def require_intact(snapshot: Snapshot, purpose: str) -> None:
    """For uses that would give an edited snapshot a fresh seal, or rest a verdict on it."""
    evidence = tampering(snapshot)
    if evidence:
        raise InputError(f"The snapshot was edited after capture ({evidence}), so it cannot be {purpose}.")


def short(fingerprint: str) -> str:
    return fingerprint.removeprefix("sha256:")[:12]
