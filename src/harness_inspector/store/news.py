"""Whether a capture would tell a store anything new."""

from __future__ import annotations

from typing import Any

from harness_inspector.diff.spelling import comparable
from harness_inspector.errors import InputError
from harness_inspector.files.claims import Clash
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.loading import load
from harness_inspector.snapshot.model import LEFT_OUT, Snapshot
from harness_inspector.snapshot.values import canonical_json, is_host
from harness_inspector.store import folder
from harness_inspector.store.environments import target_of
from harness_probes.details import Details


def unchanged_since(store: str, snapshot: Snapshot, may_be_older: bool = False) -> str | None:
    """The file of the newest capture of this label and target, if it is sound and saw the same.

    A snapshot that is filed under its own time is held against the newest up to that time.
    """
    entries, _, lost = folder.listing(store)
    peers = [
        each
        for each in entries
        if each.header.label == snapshot.label and target_of(each.header) == target_of(snapshot)
        if not may_be_older or each.header.captured_at <= snapshot.captured_at
    ]
    # A later capture that cannot be opened may be the one to compare with.
    if not peers or any(not each.dated or each.dated.place >= peers[-1].place for each in lost):
        return None
    try:
        newest = load(peers[-1].path)
    except Clash:
        raise
    except InputError:
        return None
    if tampering(newest) or tampering(snapshot) or _substance(newest) != _substance(snapshot):
        return None
    return peers[-1].path


def _substance(snapshot: Snapshot) -> str:
    """What was seen and how far the probes got. Reasons and details may differ from run to run."""
    findings = [
        (each.id, each.status, comparable(each.value, each), sorted(each.read(Details).withheld or ()))
        for each in snapshot.findings
        if not is_host(each.id)
    ]
    coverage: dict[str, Any] = {
        each.id: (each.version, each.outcome, each.covers, each.searched) for each in snapshot.probes
    }
    return canonical_json([findings, coverage, snapshot.options, snapshot.imported.get(LEFT_OUT)])
