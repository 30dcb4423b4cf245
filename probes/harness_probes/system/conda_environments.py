"""Every conda environment in an image."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import SEVERAL, Findings, observed
from harness_probes.survey import survey
from harness_probes.system.conda import main_prefix, packages_in


def probe(host: Host) -> Findings:
    found, main = survey(host), main_prefix(host)
    yield from found.gaps
    for prefix in found.conda_prefixes:
        packages = packages_in(host, prefix).items()
        versions = {name: SEVERAL.join(version for version, _ in copies) for name, copies in packages}
        if versions:
            details = Details(main=prefix == main)
            yield observed(families.CONDA_ENVIRONMENT + prefix, versions, details=details)
