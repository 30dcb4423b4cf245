"""Every folder of global npm packages in an image, whether or not its npm would look there."""

from __future__ import annotations

from harness_probes import families
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import NO_VERSION, SEVERAL, Findings, observed
from harness_probes.survey import survey
from harness_probes.system.npm import aliases_among, main_folders
from harness_probes.system.npm_package import packages_in


def probe(host: Host) -> Findings:
    found, main = survey(host), main_folders(host)
    yield from found.gaps
    for folder in found.npm_folders:
        packages = packages_in(host, folder)
        aliases = aliases_among(packages)
        versions: dict[str, set[str]] = {}
        for name, package in [*packages.items(), *((each.name, each) for each in aliases.values())]:
            versions.setdefault(name, set()).add(package.version or NO_VERSION)
        if versions:
            only_aliases = sorted(aliases.keys() - {each.name for each in aliases.values()})
            yield observed(
                families.NPM_FOLDER + folder,
                {name: SEVERAL.join(sorted(each)) for name, each in sorted(versions.items())},
                details=Details(main=folder in main, aliases=only_aliases),
            )
