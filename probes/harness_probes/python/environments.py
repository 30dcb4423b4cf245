"""Every Python environment in an image or root: venvs, conda, interpreters, user sites and --target folders."""

from __future__ import annotations

import re
from contextlib import suppress

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.model import SEVERAL, Findings, Unverified, observed
from harness_probes.names import normalise
from harness_probes.python.details import EnvironmentDetails
from harness_probes.python.distribution import Distribution, read_folder
from harness_probes.python.locate import locate
from harness_probes.python.modules import loose_modules
from harness_probes.python.sources import source_finding
from harness_probes.survey import SITE_FOLDERS, survey

_SITE_IN_A_PREFIX = re.compile(r"(.*?)/(?:lib(?:64)?/(?:python|pypy)[^/]*|Lib)/(?:site|dist)-packages")


def probe(host: Host) -> Findings:
    yield from survey(host).gaps
    searched: set[str] = set()
    with suppress(Unverified):
        python = locate(host)
        searched.update(map(host.realpath, python.search_path if python else ()))
    by_prefix: dict[str, list[str]] = {}
    for folder in survey(host).python_folders:
        in_a_prefix = _SITE_IN_A_PREFIX.fullmatch(folder)
        by_prefix.setdefault((in_a_prefix[1] if in_a_prefix else folder) or "/", []).append(folder)
    for prefix, folders in by_prefix.items():
        yield from _environment(host, prefix, folders, is_main=bool(searched.intersection(folders)))


def _environment(host: Host, prefix: str, folders: list[str], is_main: bool) -> Findings:
    distributions: list[Distribution] = []
    loose: set[str] = set()
    for path in folders:
        try:
            folder, found = read_folder(host, path)
            eggs = [name for name in folder.entries if name.endswith(".egg")]
            found = found + [each for name in eggs for each in read_folder(host, f"{path}/{name}")[1]]
        except OSError as error:
            yield host.unreadable(error)
            continue
        distributions += found
        if path.endswith(SITE_FOLDERS):
            loose.update(loose_modules(host, [folder], found))
    versions: dict[str, set[str]] = {}
    imports: dict[str, list[str]] = {}
    for each in distributions:
        name = normalise(each.name)
        versions.setdefault(name, set()).add(each.version)
        others = [module for module in each.details.imports if normalise(module) != name]
        if others:
            imports[name] = others
    if versions or loose:
        # Only the main environment's packages have a finding for their source.
        unrecorded = (
            []
            if is_main
            else [each.name for each in distributions if source_finding(each.name, each.source_url)]
        )
        details = EnvironmentDetails(
            kind=_kind(host, prefix, folders),
            main=is_main,
            imports=imports,
            unpackaged=sorted(loose),
            withheld=[f"the source of {name}" for name in sorted(unrecorded)],
        )
        yield observed(
            families.PYTHON_ENVIRONMENT + prefix,
            {name: SEVERAL.join(sorted(versions[name])) for name in sorted(versions)},
            details=details,
        )


def _kind(host: Host, prefix: str, folders: list[str]) -> str:
    if host.is_visible(f"{prefix}/pyvenv.cfg"):
        return "venv"
    if host.is_visible(f"{prefix}/conda-meta"):
        return "conda"
    return "folder" if prefix in folders else "user site" if prefix.endswith("/.local") else "interpreter"
