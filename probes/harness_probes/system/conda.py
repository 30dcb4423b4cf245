"""The packages of the conda environment that the target runs in."""

from __future__ import annotations

import posixpath
from contextlib import suppress

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import SEVERAL, Findings, Unverified, observed, unverified
from harness_probes.python.locate import locate
from harness_probes.survey import is_surveyed, survey


def probe(host: Host) -> Findings:
    prefix = main_prefix(host)
    for name, copies in packages_in(host, prefix).items() if prefix else ():
        id = families.CONDA_PACKAGE + name
        if len(copies) > 1:
            versions = SEVERAL.join(version for version, _ in copies)
            yield unverified(
                id, f"{prefix}/conda-meta lists it as {versions}. Reinstall it to know which is there."
            )
            continue
        ((version, build),) = copies
        yield observed(id, version, prefix=host.tilde(prefix or ""))
        yield observed(families.CONDA_BUILD + name, build)


def main_prefix(host: Host) -> str | None:
    """That of the main Python, else the active one, else the first on PATH, else an image's only one."""
    candidates = [
        host.slashed(host.env.get("CONDA_PREFIX", "")),
        *map(posixpath.dirname, host.program_folders),
    ]
    with suppress(Unverified):
        python = locate(host)
        if python:
            folder = posixpath.dirname(host.realpath(python.executable))
            candidates[:0] = [folder, posixpath.dirname(folder)]
    found = [each for each in candidates if each and host.is_visible(f"{each}/conda-meta")]
    if not found and is_surveyed(host):
        found = [each for each in survey(host).conda_prefixes if packages_in(host, each)]
        return found[0] if len(found) == 1 else None
    return host.realpath(found[0]) if found else None


def packages_in(host: Host, prefix: str) -> dict[str, list[tuple[str, str]]]:
    """Versions and builds. conda names each record NAME-VERSION-BUILD.json, and only a name may hold a dash."""
    found: dict[str, list[tuple[str, str]]] = {}
    for entry in host.names(f"{prefix}/conda-meta"):
        if entry.endswith(".json") and entry.count("-") >= 2:
            name, version, build = entry[: -len(".json")].rsplit("-", 2)
            found.setdefault(name.lower(), []).append((version, build))
    return found
