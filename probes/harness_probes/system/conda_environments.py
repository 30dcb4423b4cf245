"""Every conda environment in an image."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import SEVERAL, Findings, observed
from harness_probes.survey import survey
from harness_probes.system.conda import main_prefix, packages_in, stale, unrecorded


def probe(host: Host) -> Findings:
    found, main = survey(host), main_prefix(host)
    yield from found.gaps
    yield from unrecorded(host, (each.rpartition("/")[0] for each in found.program_folders))
    for prefix in found.conda_prefixes:
        packages = packages_in(host, prefix).items()
        versions = {name: SEVERAL.join(version for version, _ in copies) for name, copies in packages}
        # No version is known of one whose files are not those of its record.
        versions.update(dict.fromkeys(versions.keys() & stale(host, prefix).keys(), ""))
        if versions:
            details = Details(main=prefix == main)
            yield observed(families.CONDA_ENVIRONMENT + prefix, versions, details=details)
