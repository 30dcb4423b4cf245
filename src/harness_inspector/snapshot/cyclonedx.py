"""The inventory as a CycloneDX bill of materials, for vulnerability scanners."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlencode

from harness_inspector import __version__
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import split_package_version
from harness_probes import families
from harness_probes.model import Finding

_FAMILIES = (families.PYTHON_PACKAGE, families.SYSTEM_PACKAGE, families.NPM_PACKAGE)


def dump(snapshot: Snapshot) -> str:
    require_intact(snapshot, "exported as an inventory")
    snapshot.require_whole("exported as an inventory")
    unseen = [prefix for prefix in _FAMILIES if snapshot.gap(prefix)]
    notes = {"fingerprint": snapshot.known_as, "not-seen-in-full": " ".join(unseen)}
    subject = {"type": "container", "name": snapshot.target.get("name", "sandbox"), "bom-ref": "target"}
    bom = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {
            "timestamp": snapshot.captured_at,
            "tools": {
                "components": [{"type": "application", "name": "harness-inspector", "version": __version__}]
            },
            "component": subject,
            "properties": [
                {"name": f"harness-inspector:{name}", "value": value}
                for name, value in notes.items()
                if value
            ],
        },
        "components": list(_components(snapshot)),
        # Never "complete": software that no package manager installed is not listed.
        "compositions": [{"aggregate": "incomplete" if unseen else "unknown", "assemblies": ["target"]}],
    }
    return json.dumps(bom, indent=2) + "\n"


def _components(snapshot: Snapshot) -> Iterator[dict[str, Any]]:
    vendor, _, release = str(snapshot.value(families.DISTRIBUTION) or "").partition(" ")
    if vendor:
        yield {
            "type": "operating-system",
            "bom-ref": families.DISTRIBUTION,
            "name": vendor,
            "version": release,
        }
    for prefix in _FAMILIES:
        for name, finding in snapshot.members(prefix).items():
            name = name.partition(":")[0]
            for version in [str(finding.value or ""), *finding.details.get("alsoInstalled", ())]:
                component = {"type": "library", "bom-ref": f"{finding.id}@{version}", "name": name}
                yield (
                    component
                    | ({"version": version} if version else {})
                    | {"purl": _purl(finding, name, version, vendor, release)}
                )


def _purl(finding: Finding, name: str, version: str, vendor: str, release: str) -> str:
    qualifiers = {}
    if finding.id.startswith(families.SYSTEM_PACKAGE):
        manager, source = finding.details.get("manager"), finding.details.get("sourcePackage")
        start = f"{'deb' if manager in ('dpkg', None) else manager}/{quote(vendor or 'unknown', errors='replace')}"
        qualifiers = {
            "arch": finding.details.get("architecture"),
            "distro": release and f"{vendor}-{release}",
        }
        epoch = split_package_version(version)[0]
        if manager == "rpm" and epoch:
            qualifiers["epoch"], version = epoch, version.removeprefix(f"{epoch}:")
        # Advisories are filed under the source package.
        qualifiers["upstream"] = source != name and source
    else:
        start = "pypi" if finding.id.startswith("python.") else "npm"
    query = urlencode(
        {key: value for key, value in qualifiers.items() if value}, quote_via=quote, errors="replace"
    )
    return (
        f"pkg:{start}/{quote(name, errors='replace')}"
        + f"@{quote(version, ':', errors='replace')}" * bool(version)
        + f"?{query}" * bool(query)
    )
