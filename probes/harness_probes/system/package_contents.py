"""What each system package brought, and which others it needs. This only explains, so damage costs no finding."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple, Sequence

from harness_probes import families
from harness_probes.hosts.passive import Host
from harness_probes.names import normalise
from harness_probes.system.details import SystemPackageDetails
from harness_probes.system.package_lists import Package

_BROUGHT = (
    (families.PROGRAM, r"/s?bin/([^/\n]+)$"),
    (families.FONT, r"/fonts/(?:.*/)?([^/\n]+\.(?i:[to]t[fc]|pfb))$"),
    (families.OCR_LANGUAGE, r"/tessdata/([^/\n]+)\.traineddata$"),
    (families.PYTHON_PACKAGE, r"-packages/([^/\n-]+)[^/\n]*\.(?:egg|dist)-info$"),
)


class _Contents(NamedTuple):
    name: str
    paths: str  # one on each line
    needs: Sequence[str]
    provides: Sequence[str]


def explain(host: Host, manager: str, packages: list[Package]) -> dict[str, SystemPackageDetails]:
    """By the package's name."""
    try:
        found = list({"dpkg": _dpkg, "apk": _apk, "rpm": _rpm}[manager](host, packages))
        states = host.text("/var/lib/apt/extended_states")
        world = re.findall(r"(?m)^[\w.+-]+", host.text("/etc/apk/world"))
    except OSError:
        return {}
    automatic = set(re.findall(r"(?m)^Package: (.*)\n(?:Arch.*\n)?Auto-Installed: 1", states))
    providers = {other: each.name for each in found for other in each.provides}
    providers.update({each.name: each.name for each in found})
    return {
        each.name: SystemPackageDetails(
            brings=sorted(
                {*_brought(each.paths), *([families.CERTIFICATES] if each.name == "ca-certificates" else [])}
            ),
            needs=sorted({providers[other] for other in each.needs if other in providers} - {each.name}),
            askedFor=each.name in world or (bool(states) and each.name not in automatic),
        )
        for each in found
    }


def _brought(paths: str) -> Iterator[str]:
    for row, pattern in _BROUGHT:
        for name in re.findall(pattern, paths, re.MULTILINE):
            yield row + (normalise(name) if row is families.PYTHON_PACKAGE else name)


def _dpkg(host: Host, packages: list[Package]) -> Iterator[_Contents]:
    info = "/var/lib/dpkg/info"
    lists = host.in_reading_order(f"{info}/{name}" for name in host.names(info) if name.endswith(".list"))
    paths = {path[len(info) + 1 : -len(".list")].partition(":")[0]: path for path in lists}
    records = {each.name: str(each.record) for each in packages}

    def names(fields: str, record: str) -> list[str]:
        return re.findall(r"(?:^|[,|]) *([\w.+-]+)", ",".join(re.findall(rf"\n(?:{fields}):(.*)", record)))

    for name, path in paths.items():
        record = records.get(name, "")
        yield _Contents(
            name, host.text(path), names("(?:Pre-)?Depends|Recommends", record), names("Provides", record)
        )


def _apk(host: Host, packages: list[Package]) -> Iterator[_Contents]:
    for package in packages:
        folder, paths, listed = "", [], {"D": "", "p": ""}
        for key, value in re.findall(r"\n([FRDp]):(.*)", str(package.record)):
            if key == "F":
                folder = value
            elif key == "R":
                paths.append(f"/{folder}/{value}")
            else:
                listed[key] = re.sub(r"[<>=~]\S*", "", value)
        yield _Contents(package.name, "\n".join(paths), listed["D"].split(), listed["p"].split())


def _rpm(host: Host, packages: list[Package]) -> Iterator[_Contents]:
    from harness_probes.system.rpm_database import parse_contents

    for package in packages:
        if isinstance(package.record, bytes):
            paths, needs, provides = parse_contents(package.record)
            yield _Contents(package.name, "\n".join(paths), needs, provides)
