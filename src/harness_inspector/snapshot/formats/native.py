"""Our own JSON format."""

from __future__ import annotations

import json
from operator import attrgetter
from typing import Any, get_args

from harness_inspector.errors import InputError
from harness_inspector.snapshot import checksum
from harness_inspector.snapshot.details import check_details
from harness_inspector.snapshot.fields import Malformed, expect, timestamp
from harness_inspector.snapshot.model import FORMAT, Snapshot
from harness_probes.hosts.files import MIB
from harness_probes.model import Finding, Outcome, ProbeRecord, Safety, Source, Status

# Everything before this is the header, which a store reads without parsing the rest.
END_OF_HEADER = ',\n  "probes": ['
# JSON's escapes can make a tool list three times as long.
SIZE_LIMIT = 128 * MIB

_LISTS = ("probes", "findings")
_STATUSES, _SOURCES = get_args(Status), get_args(Source)


def dump(snapshot: Snapshot) -> str:
    """One finding to a line: quick to write, and easy on `grep` and `git diff`."""
    document = to_json(snapshot)
    # One call for a whole list is several times quicker. Inside a string, these quotes would be escaped.
    probes, findings = (
        json.dumps(document[key])[1:-1].replace(', {"id": ', ',\n    {"id": ') for key in _LISTS
    )

    def text_with(stated: str) -> str:
        header = {key: value for key, value in document.items() if key not in _LISTS} | {"checksum": stated}
        lines = ",".join(f'\n  "{key}": {json.dumps(value)}' for key, value in header.items() if value)
        return f'{{{lines}{END_OF_HEADER}\n    {probes}\n  ],\n  "findings": [\n    {findings}\n  ]'

    stated = snapshot.checksum
    if isinstance(stated, checksum.Unmatched) or not checksum.is_due(snapshot):
        return within_limit(text_with(stated) + "\n}\n")
    if isinstance(stated, checksum.AsWritten):
        text = text_with(stated)
        if checksum.ending(text.encode()) == stated.ending:
            return text + stated.ending
    text = text_with(checksum.of(document))
    return within_limit(text + checksum.ending(text.encode()))


def within_limit(text: str) -> str:
    """No snapshot is written that could not be opened again."""
    if len(text) > SIZE_LIMIT:
        raise InputError(
            f"The snapshot would be larger than the limit of {SIZE_LIMIT // MIB} MiB, so it is not written."
            " Capture less: a shorter --tools list, or no --skill-text."
        )
    return text


def to_json(snapshot: Snapshot) -> dict[str, Any]:
    """The document without its checksums."""
    header = {
        "format": snapshot.format,
        "capturedAt": snapshot.captured_at,
        "label": snapshot.label,
        "fingerprint": snapshot.fingerprint,
        "hostFingerprint": snapshot.host_fingerprint,
        "tool": snapshot.tool,
        "target": snapshot.target,
        "options": snapshot.options,
        "imported": snapshot.imported,
    }
    return {
        **{key: value for key, value in header.items() if value},
        "probes": [each.to_json() for each in snapshot.probes],
        "findings": [each.to_json() for each in snapshot.findings],
    }


def parse(data: dict[str, Any]) -> Snapshot:
    findings = sorted(map(parse_finding, expect(data, "findings", list)), key=attrgetter("id"))
    snapshot = Snapshot(
        FORMAT,
        timestamp(expect(data, "capturedAt", str)),
        expect(data, "fingerprint", str, ""),
        expect(data, "hostFingerprint", str, ""),
        expect(data, "tool", dict, {}, of=str),
        expect(data, "target", dict, {}, of=str),
        [parse_probe(each) for each in expect(data, "probes", list, of=dict)],
        findings,
        expect(data, "label", str, None),
        expect(data, "options", dict, {}),
        expect(data, "imported", dict, {}),
        expect(data, "checksum", str, ""),
    )
    for key in ("skip", "skillsDirs"):
        expect(snapshot.options, key, list, [], of=str)
    check_details(snapshot.families)
    if len(snapshot.by_id) != len(findings):
        repeated = next(each.id for each in findings if snapshot.by_id[each.id] is not each)
        raise Malformed(f"the id {repeated} appears twice")
    return snapshot


def parse_finding(data: Any) -> Finding:
    try:
        get = data.get
        finding = Finding(
            data["id"], data["status"], get("value"), data["source"], get("reason"), get("details") or {}
        )
    except (AttributeError, KeyError):
        raise Malformed("a finding lacks its id, status or source") from None
    if (
        type(finding.id) is not str
        or type(finding.details) is not dict
        or type(finding.reason or "") is not str
    ):
        raise Malformed(f"the finding {finding.id!r:.80} has an id, reason or details of the wrong type")
    if finding.status not in _STATUSES or finding.source not in _SOURCES:
        raise Malformed(f"the finding {finding.id} has an unknown status or source")
    return finding


def parse_probe(data: dict[str, Any]) -> ProbeRecord:
    record = ProbeRecord(
        expect(data, "id", str),
        expect(data, "version", int),
        expect(data, "safety", str),
        expect(data, "outcome", str),
        expect(data, "covers", list, of=str),
        expect(data, "reason", str, None),
        expect(data, "searched", list, None, of=str),
    )
    if record.safety not in get_args(Safety) or record.outcome not in get_args(Outcome):
        raise Malformed(f"the probe {record.id} has an unknown safety level or outcome")
    return record
