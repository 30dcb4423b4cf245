"""Globally installed npm packages: those that the target's npm and node find, and in an image all others too."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator, NamedTuple

from harness_probes import families
from harness_probes.details import Details
from harness_probes.executables.finding import which
from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, Findings, observed, unverified
from harness_probes.system.npm_package import (
    Package,
    lacks_its_code,
    lost_dependency_code,
    lost_part,
    packages_in,
)

_DEBIAN_FOLDERS = ("/usr/share/nodejs", "/usr/lib/nodejs")


class Copy(NamedTuple):
    folder: str
    installed_as: str
    package: Package


def probe(host: Host) -> Findings:
    copies: dict[str, list[Copy]] = {}
    aliased: list[Copy] = []
    beside_programs = _beside_programs(host)
    for folder in main_folders(host):
        try:
            packages = packages_in(host, folder)
        except OSError as error:
            yield host.unreadable(error)
            continue
        for name, package in packages.items():
            copies.setdefault(name, []).append(Copy(folder, name, package))
        aliased += [Copy(folder, name, each) for name, each in aliases_among(packages).items()]
    for copy in aliased:
        copies.setdefault(copy.package.name, []).append(copy)
    for name, (first, *others) in copies.items():
        found = _finding(host, name, first, others)
        if first.folder not in beside_programs or first.installed_as != name:
            found.details.update(vars(Details(since=2)))
        yield found
        yield from _problem(host, name, first)


def _finding(host: Host, name: str, first: Copy, others: list[Copy]) -> Finding:
    id, path = families.NPM_PACKAGE + name, f"{first.folder}/{first.installed_as}/package.json"
    version = first.package.version
    if version is None:
        return unverified(id, f"{path} gives no version. Reinstall the package.")
    versions = (each.package.version for each in others)
    details = Details(
        folder=host.tilde(first.folder),
        shadowed=[{"version": each} for each in versions if each and each != version],
        closed=host.denies(path, READ),
        aliases=[name] if aliases_among({name: first.package}) else [],
    )
    return observed(id, version, details=details)


def _problem(host: Host, name: str, copy: Copy) -> Findings:
    id, folder = families.NPM_PROBLEM + name, f"{copy.folder}/{copy.installed_as}"
    if copy.installed_as != name:
        note = f"It is installed only under the name {copy.installed_as}."
        yield observed(id, ["aliased"], details=Details(notes=[note]))
    elif copy.package.version and lacks_its_code(host, folder, copy.package.manifest):
        note = f"The code that {host.tilde(folder)}/package.json names is not there."
        yield observed(id, ["no-code"], details=Details(notes=[note]))
    elif lost := lost_part(host, folder) or lost_dependency_code(host, folder):
        yield observed(id, ["incomplete"], details=Details(notes=[host.tilde(lost)], since=3))


def aliases_among(packages: dict[str, Package]) -> dict[str, Package]:
    return {name: each for name, each in packages.items() if each.name not in ("", name)}


def main_folders(host: Host) -> list[str]:
    """The one that `npm ls -g` lists comes first."""
    configured = [_modules_in(host, prefix) for prefix in _configured_prefixes(host)]
    return list(dict.fromkeys(map(host.realpath, (*configured, *_beside_programs(host), *_DEBIAN_FOLDERS))))


def _beside_programs(host: Host) -> list[str]:
    prefixes = [
        host.slashed(host.env[name])
        for name in ("NPM_CONFIG_PREFIX", "npm_config_prefix")
        if host.env.get(name)
    ]
    prefixes += [
        each if host.windows else posixpath.dirname(each).rstrip("/") for each in host.program_folders
    ]
    return [host.realpath(_modules_in(host, prefix)) for prefix in (*prefixes, "/usr/local", "/usr")]


def _modules_in(host: Host, prefix: str) -> str:
    return f"{prefix}/node_modules" if host.windows else f"{prefix}/lib/node_modules"


def _configured_prefixes(host: Host) -> Iterator[str]:
    """In npm's order: a variable, the user's npmrc, the global one, and then the folder above node's."""
    settings = {name.lower(): value for name, value in host.env.items()}
    if settings.get("npm_config_prefix"):
        yield host.slashed(settings["npm_config_prefix"])
    node = which(host, "node", host.program_folders)
    of_node = [posixpath.dirname(posixpath.dirname(host.realpath(node)))] if node else []
    files = [
        settings.get("npm_config_userconfig") or f"{host.home}/.npmrc",
        settings.get("npm_config_globalconfig"),
    ]
    for file in filter(None, [*files, *(f"{prefix}/etc/npmrc" for prefix in of_node), "/etc/npmrc"]):
        # An npmrc holds tokens too. Only this one setting is taken from it.
        text = host.text(file) if host.is_visible(file) and not host.denies(file, READ) else ""
        for value in re.findall(r"(?m)^[ \t]*prefix[ \t]*=(.*)", text)[-1:]:
            value = re.sub(r"\$\{(\w+)\}", lambda name: _variable(host, name[1]), value.strip().strip("\"'"))
            yield host.slashed(f"{host.home}{value[1:]}" if value.startswith("~") else value)
    yield from of_node


def _variable(host: Host, name: str) -> str:
    return (host.home if name == "HOME" else host.env.get(name)) or ""
