"""The two fingerprints, and whether a snapshot still matches them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from harness_inspector.errors import InputError
from harness_inspector.snapshot.model import FORMAT, Snapshot
from harness_probes.model import Finding, ProbeRecord

canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: Any) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()


def same_value(one: Any, other: Any) -> bool:
    """Equal as the fingerprint sees it, to which `true` is not `1`."""
    if type(one) is str or type(one) is bool:
        return type(other) is type(one) and one == other
    return canonical_json(one) == canonical_json(other)


def is_host(id: str) -> bool:
    return id.startswith("host.")


def fingerprints(findings: Iterable[Finding]) -> tuple[str, str]:
    """The sandbox's fingerprint, and that of the machine underneath."""
    sandbox: list[tuple[str, Any]] = []
    host: list[tuple[str, Any]] = []
    for finding in sorted(findings, key=attrgetter("id")):
        if finding.status == "observed":
            (host if is_host(finding.id) else sandbox).append((finding.id, finding.value))
    return f"sha256:{digest(sandbox)}", f"sha256:{digest(host)}"


def seal(
    captured_at: str,
    tool: dict[str, str],
    target: dict[str, str],
    probes: list[ProbeRecord],
    findings: Iterable[Finding],
    **optional: Any,
) -> Snapshot:
    """A snapshot of these findings, sorted and fingerprinted."""
    ordered = sorted(findings, key=attrgetter("id"))
    snapshot = Snapshot(
        FORMAT, captured_at, *fingerprints(ordered), tool, target, probes, ordered, **optional
    )
    snapshot.recomputed.extend([snapshot.fingerprint, snapshot.host_fingerprint])
    return snapshot


def recomputed(snapshot: Snapshot) -> list[str]:
    """The fingerprints that its findings really have, worked out once."""
    if not snapshot.recomputed:
        snapshot.recomputed.extend(fingerprints(snapshot.findings))
    return snapshot.recomputed


def tampering(snapshot: Snapshot) -> str | None:
    """What shows that the snapshot was edited after capture, or None if nothing does."""
    if snapshot.imported.get("intact") is False:
        return "its own fingerprint is missing or does not match its contents"
    stated = {"fingerprint": snapshot.fingerprint, "host fingerprint": snapshot.host_fingerprint}
    for (name, claim), actual in zip(stated.items(), recomputed(snapshot), strict=True):
        if claim != actual:
            return f"its {name} does not match its findings" if claim else f"its {name} is missing"
    return None


def require_intact(snapshot: Snapshot, purpose: str) -> None:
    """For uses that would give an edited snapshot a fresh seal, or rest a verdict on it."""
    evidence = tampering(snapshot)
    if evidence:
        raise InputError(f"The snapshot was edited after capture ({evidence}), so it cannot be {purpose}.")


def short(fingerprint: str) -> str:
    return fingerprint.removeprefix("sha256:")[:12]
