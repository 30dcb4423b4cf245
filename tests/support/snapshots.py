"""Made-up snapshots."""

from harness_inspector.snapshot import native
from harness_inspector.snapshot.fingerprint import seal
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


def save(path, snapshot):
    path.write_text(native.dump(snapshot))
    return path
