"""The packages of the conda environment that the target runs in."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from typing import Iterable, Iterator

from harness_probes import families
from harness_probes.encoding import decode
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import SEVERAL, Findings, Gap, Unverified, observed, unverified
from harness_probes.python.locate import locate
from harness_probes.survey import is_surveyed, survey

# The files of a record that no slimming of an image removes: programs, libraries, top-level modules and metadata.
_VITAL = (
    r'"(bin/[^/"\\]+|lib/[^/"\\]+\.(?:so[.\d]*|dylib)|(?:lib/python[\d.t]+|Lib)/site-packages/(?!tests?/|docs?/|examples?/)'
    r'[^/"\\]+(?:\.py|/__init__\.py|-info/METADATA|-info/PKG-INFO|\.egg-info))"'
)
# conda's Python and conda itself leave these in a prefix.
_MARKS = ("compiler_compat", "condabin")


def probe(host: Host) -> Findings:
    prefix = main_prefix(host)
    yield from unrecorded(host, _candidates(host)[:2]) if prefix is None else ()
    for name, copies in packages_in(host, prefix).items() if prefix else ():
        id = families.CONDA_PACKAGE + name
        if len(copies) > 1:
            versions = SEVERAL.join(version for version, _ in copies)
            yield unverified(
                id, f"{prefix}/conda-meta lists it as {versions}. Reinstall it to know which is there."
            )
            continue
        ((version, build),) = copies
        if gone := stale(host, prefix or "").get(name):
            yield unverified(
                id,
                f"conda-meta lists it as {version}, but {gone} is gone, so it may have been replaced or removed. Reinstall it.",
            )
            continue
        yield observed(id, version, prefix=host.tilde(prefix or ""))
        yield observed(families.CONDA_BUILD + name, build)


@once_per_host
def stale(host: Host, prefix: str) -> dict[str, str]:
    """A file that is gone, for each package that has one. Neither pip nor rm tells conda what it did."""
    folder = f"{prefix}/conda-meta"
    records = [f"{folder}/{each}" for each in host.names(folder) if each.endswith(".json")]
    gone = {}
    for record in host.in_reading_order(records):
        # The list comes early, and most of a large record is digests.
        files = re.search(
            r'(?s)"files":\s*\[(?:\s*\]|.*?(?:"\s*\]|\Z))', decode(host.head(record, MIB) or b"")
        )
        for file in re.findall(_VITAL, files[0]) if files else ():
            if not (host.is_visible(f"{prefix}/{file}") or host.is_link(f"{prefix}/{file}")):
                gone[posixpath.basename(record).rsplit("-", 2)[0].lower()] = file
                break
    return gone


def unrecorded(host: Host, prefixes: Iterable[str]) -> Iterator[Gap]:
    for prefix in filter(None, dict.fromkeys(prefixes)):
        if any(host.is_visible(f"{prefix}/{each}") for each in _MARKS) and not packages_in(host, prefix):
            yield Gap(f"{prefix} is a conda environment without its records. Keep its conda-meta folder.")


def _candidates(host: Host) -> list[str]:
    candidates = [
        host.slashed(host.env.get("CONDA_PREFIX", "")),
        *map(posixpath.dirname, host.program_folders),
    ]
    with suppress(Unverified):
        python = locate(host)
        if python:
            folder = posixpath.dirname(host.realpath(python.executable))
            candidates[:0] = [folder, posixpath.dirname(folder)]
    return candidates


def main_prefix(host: Host) -> str | None:
    """That of the main Python, else the active one, else the first on PATH, else an image's only one."""
    found = [each for each in _candidates(host) if each and host.is_visible(f"{each}/conda-meta")]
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
