"""How values are compared and hashed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from harness_probes.model import Finding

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
