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
from harness_probes.details import Details
from harness_probes.model import SEVERAL, Finding, observed
from harness_probes.system.details import SystemPackageDetails

_FAMILIES = [row for row in families.TABLE.values() if row.purl]


def dump(snapshot: Snapshot) -> str:
    require_intact(snapshot, "exported as an inventory")
    snapshot.require_whole("exported as an inventory")
    unseen = [prefix for prefix in _FAMILIES if snapshot.gap(prefix)]
    if snapshot.target.get("kind") in ("root", "image"):
        unseen += [row.listed_in for row in _FAMILIES if row.listed_in and snapshot.gap(row.listed_in)]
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
    for row in _FAMILIES:
        for (name, version), (finding, places) in _copies(row, snapshot).items():
            component: dict[str, Any] = {
                "type": "library",
                "bom-ref": f"{row}{name}@{version}",
                "name": name.partition(":")[0],
            }
            if version:
                component["version"] = version
            component["purl"] = _purl(finding, component["name"], version, vendor, release)
            if places:
                component["evidence"] = {"occurrences": [{"location": each} for each in places]}
            yield component


def _copies(row: families.Family, snapshot: Snapshot) -> dict[tuple[str, str], tuple[Finding, list[str]]]:
    """Each name and version once, with the environments that have it."""
    found: dict[tuple[str, str], tuple[Finding, list[str]]] = {}
    for name, finding in snapshot.members(row).items():
        for version in finding.versions if name not in finding.read(Details).aliases else ():
            found[name, version] = finding, []
    for path, place in snapshot.members(row.listed_in or "").items():
        for name, versions in place.value.items() if isinstance(place.value, dict) else ():
            for version in str(versions).split(SEVERAL) if name not in place.read(Details).aliases else ():
                found.setdefault((name, version), (observed(row + name, version), []))[1].append(path)
    return found


def _purl(finding: Finding, name: str, version: str, vendor: str, release: str) -> str:
    start = families.of(finding.id).purl
    qualifiers: dict[str, Any] = {}
    if start == families.BY_MANAGER:
        details = finding.read(SystemPackageDetails)
        manager, source, source_version = details.manager, details.sourcePackage, details.sourceVersion
        start = f"{'deb' if manager in ('dpkg', None) else manager}/{quote(vendor or 'unknown', errors='replace')}"
        qualifiers = {"arch": details.architecture, "distro": release and f"{vendor}-{release}"}
        epoch = split_package_version(version)[0]
        if manager == "rpm" and epoch:
            qualifiers["epoch"], version = epoch, version.removeprefix(f"{epoch}:")
        # Advisories are filed under the source package, and fixes under the source's version.
        qualifiers["upstream"] = f"{source}@{source_version}" if source_version else source != name and source
    query = urlencode(
        {key: value for key, value in qualifiers.items() if value}, quote_via=quote, errors="replace"
    )
    at_version = f"@{quote(version, ':', errors='replace')}" if version else ""
    return f"pkg:{start}/{quote(name, errors='replace')}{at_version}" + (f"?{query}" if query else "")
