"""Every folder of global npm packages in an image, whether or not its npm would look there."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import NO_VERSION, Findings, observed
from harness_probes.survey import survey
from harness_probes.system.npm import main_folders, packages_in


def probe(host: Host) -> Findings:
    found, main = survey(host), main_folders(host)
    yield from found.gaps
    for folder in found.npm_folders:
        versions = {
            name: version or NO_VERSION for name, version in sorted(packages_in(host, folder).items())
        }
        if versions:
            yield observed(families.NPM_FOLDER + folder, versions, details=Details(main=folder in main))
