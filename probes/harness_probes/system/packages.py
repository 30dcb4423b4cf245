"""The operating system's packages. A database that cannot be read is never taken for an empty one."""

from __future__ import annotations

from collections import Counter
from typing import Callable, Iterator

from harness_probes import families
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Gap, NotVisible, observed, unverified
from harness_probes.survey import is_surveyed
from harness_probes.system.details import SystemPackageDetails
from harness_probes.system.package_lists import Package, parse_apk, parse_dpkg, parse_rpm_manifest

_DATABASE_LIMIT = 512 * MIB
_RPM_FOLDERS = ("/usr/lib/sysimage/rpm", "/var/lib/rpm", "/usr/share/rpm")
_OTHER_MANAGERS = {
    "pacman": "/var/lib/pacman/local",
    "Portage": "/var/db/pkg",
    "xbps": "/var/db/xbps",
    "opkg": "/usr/lib/opkg/info",
    "Nix": "/nix/store",
    "Guix": "/gnu/store",
}
_ANY_ARCHITECTURE = ("all", "noarch", "")

Reader = Callable[[Host, str], Iterator[Package]]


def probe(host: Host) -> Findings:
    if host.windows:
        raise NotVisible(
            "Windows has no dpkg, apk or rpm database. Capture inside a Linux sandbox to see one."
        )
    found_any = False
    for manager, databases in (("dpkg", _dpkg), ("apk", _apk), ("rpm", _rpm)):
        packages: list[Package] = []
        for path, read in databases(host):
            try:
                packages += list(read(host, path))
            except OSError as error:
                yield host.unreadable(error)
            except ValueError as error:
                yield Gap(f"Could not read {path}: {error}. Ask the {manager} program there instead.")
        found_any |= bool(packages)
        explained = {}
        if packages and is_surveyed(host):
            from harness_probes.system.package_contents import explain

            explained = explain(host, manager, packages)
        yield from _findings(manager, packages, explained)
    unread = [
        manager for manager, path in _OTHER_MANAGERS.items() if host.is_visible(path) and host.names(path)
    ]
    for manager in unread:
        yield Gap(f"The database of {manager} is not read. Ask {manager} there for its packages.")
    if not found_any and not unread:
        raise NotVisible("No dpkg, apk or rpm database lists any package. Ask whoever built the image.")


def _findings(manager: str, packages: list[Package], explained: dict[str, SystemPackageDetails]) -> Findings:
    counts = Counter(each.architecture for each in packages if each.architecture not in _ANY_ARCHITECTURE)
    own = [each.architecture for each in packages if each.name == manager]
    native = (*_ANY_ARCHITECTURE, *(own or sorted(counts, key=lambda name: (-counts[name], name)))[:1])
    by_id: dict[str, list[Package]] = {}
    for package in packages:
        suffix = "" if package.architecture in native else f":{package.architecture}"
        by_id.setdefault(f"{families.SYSTEM_PACKAGE}{package.name}{suffix}", []).append(package)
    # rpm keeps several kernels side by side. The last is the one that was installed most recently.
    for id, (*earlier, package) in by_id.items():
        if package.unfinished:
            yield unverified(id, f"dpkg left it {package.unfinished}. Run `dpkg --configure -a` there.")
            continue
        others = [each.version for each in earlier if each.version != package.version]
        details = SystemPackageDetails(
            manager=manager,
            architecture=package.architecture,
            sourcePackage=package.source,
            sourceVersion=package.source_version,
            alsoInstalled=others,
            **vars(explained.get(package.name) or SystemPackageDetails()),
        )
        yield observed(id, package.version, details=details)


def _text(parse: Callable[[str], Iterator[Package]]) -> Reader:
    return lambda host, path: parse(host.text(path, _DATABASE_LIMIT))


def _dpkg(host: Host) -> Iterator[tuple[str, Reader]]:
    yield "/var/lib/dpkg/status", _read_dpkg_status
    for name in host.names("/var/lib/dpkg/status.d"):
        if not name.endswith(".md5sums"):
            yield f"/var/lib/dpkg/status.d/{name}", _text(parse_dpkg)


def _read_dpkg_status(host: Host, path: str) -> Iterator[Package]:
    if any(name.isdecimal() for name in host.names("/var/lib/dpkg/updates")):
        raise ValueError("dpkg is running or was interrupted, and has changes that are not in it yet")
    return parse_dpkg(host.text(path, _DATABASE_LIMIT))


def _apk(host: Host) -> Iterator[tuple[str, Reader]]:
    for path in dict.fromkeys(map(host.realpath, ("/lib/apk/db/installed", "/usr/lib/apk/db/installed"))):
        yield path, _text(parse_apk)


def _rpm(host: Host) -> Iterator[tuple[str, Reader]]:
    # The first is the one in use. An upgraded system may keep an older one too.
    paths = [
        f"{folder}/{name}" for name in ("rpmdb.sqlite", "Packages.db", "Packages") for folder in _RPM_FOLDERS
    ]
    path = next(filter(host.exists, paths), None)
    yield (
        (path, _read_rpm)
        if path
        else ("/var/lib/rpmmanifest/container-manifest-2", _text(parse_rpm_manifest))
    )


def _read_rpm(host: Host, path: str) -> Iterator[Package]:
    from harness_probes.system.rpm_database import parse_database

    if not path.endswith(".sqlite"):
        raise ValueError("only rpm's SQLite format is read")
    if host.head(f"{path}-wal", 1):
        raise ValueError("its write-ahead log has changes that are not in it yet")
    return parse_database(host.read(path, _DATABASE_LIMIT) or b"")
