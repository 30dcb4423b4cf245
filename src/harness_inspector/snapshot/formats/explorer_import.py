"""Reads agent-harness-explorer's 1.0 snapshots, claiming no more than that tool looked at."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from harness_inspector.snapshot.fields import Malformed, expect, timestamp
from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.formats import explorer_format as explorer
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import same_value
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding, Outcome, ProbeRecord, family, not_visible, observed, unverified
from harness_probes.python.details import PackageDetails
from harness_probes.redact import public_url, scrub

_OUTCOMES: dict[Any, Outcome] = {"success": "complete", "partial": "partial", "skipped": "skipped"}
_NOT_CHECKED = "The explorer did not check this. Capture with harness-inspector and --active-safe."
_NOT_REPORTED = "The explorer lists no {}, and cannot tell none from not reported. Capture with --tools."
_NOUNS = ("tools", "skills", "MCP servers", "MCP tools")


def parse(data: dict[str, Any]) -> Snapshot:
    if data["schemaVersion"] != explorer.SCHEMA_VERSION:
        raise Malformed(
            f"it has the explorer's format {data['schemaVersion']!r:.20}, and only 1.0 is known. Upgrade harness-inspector"
        )
    libraries = expect(data, "pythonLibraries", list, of=dict)
    capabilities = expect(data, "capabilities", list, of=dict)
    findings: dict[str, Finding] = {}
    for finding in (*map(_library, libraries), *map(_capability, capabilities)):
        first = findings.setdefault(finding.id, finding)
        if not same_value(first.value, finding.value):
            reason = "The explorer listed it twice, with different values. Capture with harness-inspector."
            findings[finding.id] = unverified(finding.id, reason, "imported")
    findings.pop(explorer.NO_OBSERVATIONS, None)
    for finding in _platform(expect(data, "runtime", dict, {})):
        findings.setdefault(finding.id, finding)

    probes = list(_probes(expect(data, "probes", list, [], of=dict), {family(id) for id in findings}))
    for probe in probes:
        if probe.reason:
            unseen = not_visible if probe.outcome == "not-visible" else unverified
            findings[probe.id] = unseen(probe.id, probe.reason, "imported")
    claimed = expect(data, "fingerprint", str, "")
    return seal(
        timestamp(expect(data, "capturedAt", str)),
        {"name": explorer.NAME, "version": expect(data, "skillVersion", str, "")},
        {"kind": "local"},
        probes,
        findings.values(),
        imported={
            "format": "explorer/1.0",
            "fingerprint": claimed,
            "intact": claimed == explorer.fingerprint(data),
        },
    )


def _library(entry: dict[str, Any]) -> Finding:
    # Its catalog's text is that tool's own, and says nothing about the sandbox.
    from_package = entry.get("descriptionSource") == "package-metadata"
    finding = _finding(entry, expect(entry, "version", str, "") or None)
    details = PackageDetails(name=expect(entry, "name", str, ""))
    if from_package:
        details.summary = scrub(expect(entry, "description", str, ""))
        details.url = public_url(expect(entry, "documentationUrl", str, "")) or ""
    finding.details = {key: value for key, value in vars(details).items() if value}
    return finding


def _capability(entry: dict[str, Any]) -> Finding:
    finding = _finding(entry, True if entry.get("value") is None else entry["value"])
    if family(finding.id) in explorer.AGENT_FAMILIES:
        finding.details |= vars(Details(seenIn=["agent"]))
        # Given a tool as an object, it makes an id of the whole Python dictionary, secrets and all.
        if ":{" in finding.id:
            name = re.search(r"""['"]name['"]: ['"]([\w.-]+)""", finding.id)
            finding.id = family(finding.id) + (name[1] if name else "unnamed")
    return finding


def _finding(entry: dict[str, Any], value: Any) -> Finding:
    id, status = expect(entry, "id", str), expect(entry, "status", str)
    if status == "restricted" or (status == "available" and value is not None):
        return observed(id, status == "available" and value, "imported")
    return (not_visible if status == "not-visible" else unverified)(id, _NOT_CHECKED, "imported")


def _platform(runtime: dict[str, Any]) -> Iterator[Finding]:
    machine, platform = (expect(runtime, key, str, "") for key in ("machine", "platform"))
    # Linux-6.12.8+-x86_64-with-glibc2.38
    glibc = re.search(r"-with-glibc(\d[\d.]*)$", platform)
    kernel = re.match(rf"Linux-(.+?)-{re.escape(machine)}(?:-|$)", platform)
    facts = {
        families.PYTHON_IMPLEMENTATION: expect(runtime, "implementation", str, ""),
        families.ARCHITECTURE: machine,
        families.LIBC: glibc and f"glibc {glibc[1]}",
        families.KERNEL: kernel and kernel[1],
    }
    return (observed(id, value, "imported") for id, value in facts.items() if value)


def _probes(stated: list[dict[str, Any]], present: set[str]) -> Iterator[ProbeRecord]:
    outcomes = {str(each.get("probeId")): _OUTCOMES.get(str(each.get("status")), "failed") for each in stated}
    for id, covers in (
        (explorer.PYTHON_PROBE, [families.PYTHON_PACKAGE]),
        (explorer.RUNTIME_PROBE, explorer.RUNTIME_IDS),
    ):
        outcome = outcomes.get(id, "partial")
        yield ProbeRecord(
            id, 1, "passive", outcome, list(covers), None if outcome == "complete" else _NOT_CHECKED
        )
    # It records the same for an omitted list as for an empty one, so only a list with entries counts.
    succeeded = outcomes.get(explorer.AGENT_PROBE) == "complete"
    listed = [each for each in explorer.AGENT_FAMILIES if succeeded and each in present]
    unlisted = [each for each in explorer.AGENT_FAMILIES if each not in listed]
    if listed:
        yield ProbeRecord(explorer.AGENT_PROBE, 1, "passive", "complete", listed, None, ["agent"])
    if unlisted:
        nouns = [noun for each, noun in zip(explorer.AGENT_FAMILIES, _NOUNS, strict=True) if each in unlisted]
        reason = _NOT_REPORTED.format(" or ".join(nouns))
        yield ProbeRecord("agent.unreported", 1, "passive", "not-visible", unlisted, reason)
