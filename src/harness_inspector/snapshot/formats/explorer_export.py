"""Writes a snapshot as agent-harness-explorer would have, so that its scripts can go on reading ours."""

from __future__ import annotations

import json
from typing import Any

from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.snapshot.formats import explorer_format as explorer
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding, family
from harness_probes.python.details import PackageDetails

# The release whose ids and fingerprint these follow. Its compare script warns of any other.
_RELEASE = "0.1.0"


def dump(snapshot: Snapshot) -> str:
    require_intact(snapshot, "exported with a new fingerprint")
    snapshot.require_whole("exported")
    libraries = [_library(name, each) for name, each in snapshot.members(families.PYTHON_PACKAGE).items()]
    # Its tools and skills are the agent's account. What is merely on disk would be called added.
    reported = [
        each
        for each in snapshot.findings
        if family(each.id) in explorer.AGENT_FAMILIES and "agent" in (each.read(Details).seenIn or ["agent"])
        # It does not take a tool as a sign of its server.
        if not (each.source == "agent-reported" and each.read(Details).since)
    ]
    capabilities = [
        _capability(id, snapshot.by_id.get(id)) for id in (families.PYTHON, *explorer.RUNTIME_IDS)
    ]
    capabilities += [
        {"id": each.id, "name": each.id.partition(":")[2], "status": _status(each)} for each in reported
    ]
    probes = _probe_statuses(snapshot, bool(reported))
    if probes[explorer.AGENT_PROBE] == "skipped":
        capabilities.append({"id": explorer.NO_OBSERVATIONS, "status": "not-visible", "value": None})
    statuses = [each["status"] for each in (*libraries, *capabilities)]
    data = {
        "schemaVersion": explorer.SCHEMA_VERSION,
        "snapshotId": snapshot.captured_at.replace(":", "-"),
        "capturedAt": snapshot.captured_at,
        "skillVersion": _RELEASE,
        "probeSuiteVersion": _RELEASE,
        "catalogVersion": None,
        "runtime": _runtime(snapshot),
        "pythonLibraries": libraries,
        "capabilities": sorted(capabilities, key=lambda each: each["id"]),
        "probes": [
            {"probeId": id, "probeVersion": _RELEASE, "status": status, "safetyLevel": "passive"}
            for id, status in probes.items()
        ],
        "warnings": [],
        "summary": {
            "available": statuses.count("available"),
            "visible": len(reported),
            "restricted": statuses.count("restricted"),
            "unknown": statuses.count("unverified") + statuses.count("not-visible"),
            "libraries": len(libraries),
            "uncataloged": len(libraries),
        },
    }
    return json.dumps({**data, "fingerprint": explorer.fingerprint(data)}, indent=2) + "\n"


def _status(finding: Finding | None) -> str:
    if finding is None or finding.status != "observed":
        return finding.status if finding else "unverified"
    return "restricted" if finding.value is False else "available"


def _library(name: str, finding: Finding) -> dict[str, Any]:
    details = finding.read(PackageDetails)
    return {
        "id": finding.id,
        "name": details.name or name,
        "version": str(finding.value or ""),
        "status": _status(finding),
        "importName": next((each for each in details.imports if each[:1] != "_"), None),
        "category": "Uncataloged",
        "description": details.summary,
        "documentationUrl": details.url,
        "catalogStatus": "uncataloged",
        "descriptionSource": "package-metadata",
    }


def _capability(id: str, finding: Finding | None) -> dict[str, Any]:
    return {"id": id, "status": _status(finding), "value": finding and finding.value}


def _runtime(snapshot: Snapshot) -> dict[str, Any]:
    libc = str(snapshot.value(families.LIBC) or "").replace(" ", "")
    pieces = [
        *map(snapshot.value, (families.OS, families.KERNEL, families.ARCHITECTURE)),
        libc and f"with-{libc}",
    ]
    facts = {
        "pythonVersion": snapshot.value(families.PYTHON),
        "implementation": snapshot.value(families.PYTHON_IMPLEMENTATION),
        "platform": "-".join(str(each) for each in pieces if each),
        "machine": snapshot.value(families.ARCHITECTURE),
    }
    return {key: value for key, value in facts.items() if value}


def _probe_statuses(snapshot: Snapshot, has_reports: bool) -> dict[str, str]:
    """Anything but "success" keeps its compare script from calling an unseen id removed."""
    told = [snapshot.lookup(each, ["agent"]) is None for each in explorer.AGENT_FAMILIES]
    return {
        explorer.PYTHON_PROBE: "partial" if snapshot.gap(families.PYTHON_PACKAGE) else "success",
        explorer.RUNTIME_PROBE: "success",
        explorer.AGENT_PROBE: "success"
        if all(told)
        else "partial"
        if has_reports or any(told)
        else "skipped",
    }
