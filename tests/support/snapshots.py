"""Made-up snapshots."""

import json

from harness_inspector.snapshot.fingerprint import seal
from harness_inspector.snapshot.formats import explorer_format as explorer
from harness_inspector.snapshot.formats import native
from harness_probes.model import Finding, ProbeRecord, family, observed


def make(values, *, covers=(), skipped=(), at="2027-01-02T09:30:00Z", **optional):
    """One probe for each family of ids. A value may be a whole finding."""
    findings = [each if isinstance(each, Finding) else observed(id, each) for id, each in values.items()]
    families = sorted({*map(family, values), *covers, *skipped})
    probes = [
        ProbeRecord(name, 1, "passive", "skipped", [name], "Left out.")
        if name in skipped
        else ProbeRecord(name, 1, "passive", "complete", [name])
        for name in families
    ]
    kept = [each for each in findings if family(each.id) not in skipped]
    return seal(at, {"version": "0.1.0"}, {"kind": "local"}, probes, kept, **optional)


def explorer_file(packages=(), capabilities=(), *, machine="x86_64", agent="success"):
    """A snapshot in the explorer's format. A capability is an id, or an id with a status and a value."""
    entries = [(each, "available", None) if isinstance(each, str) else each for each in capabilities]
    probes = {
        explorer.PYTHON_PROBE: "success",
        explorer.RUNTIME_PROBE: "success",
        explorer.AGENT_PROBE: agent,
    }
    data = {
        "schemaVersion": "1.0",
        "capturedAt": "2026-07-14T07:27:33Z",
        "probeSuiteVersion": "0.1.0",
        "runtime": {"machine": machine, "platform": f"Linux-6.1-{machine}-with-glibc2.38"},
        "pythonLibraries": [
            {"id": f"python.package:{name}", "name": name, "version": version, "status": "available"}
            for name, version in packages
        ],
        "capabilities": [dict(zip(("id", "status", "value"), each, strict=True)) for each in entries],
        "probes": [{"probeId": id, "status": status} for id, status in probes.items()],
    }
    return json.dumps({**data, "fingerprint": explorer.fingerprint(data)})


def save(path, snapshot):
    path.write_text(native.dump(snapshot))
    return path
