"""Globally installed npm packages: those that the target's npm and node find, and in an image all others too."""

from __future__ import annotations

import json
import posixpath
import re
from typing import Iterator

from harness_probes import families
from harness_probes.details import Details
from harness_probes.executables.finding import which
from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Finding, Findings, observed, unverified

_DEBIAN_FOLDERS = ("/usr/share/nodejs", "/usr/lib/nodejs")


def probe(host: Host) -> Findings:
    copies: dict[str, list[tuple[str, str | None]]] = {}
    beside_programs = _beside_programs(host)
    for folder in main_folders(host):
        try:
            for name, version in packages_in(host, folder).items():
                copies.setdefault(name, []).append((folder, version))
        except OSError as error:
            yield host.unreadable(error)
    for name, ((folder, version), *others) in copies.items():
        found = _finding(
            host, folder, name, version, [each for _, each in others if each and each != version]
        )
        if folder not in beside_programs:
            found.details.update(vars(Details(since=2)))
        yield found


def _finding(host: Host, folder: str, name: str, version: str | None, shadowed: list[str]) -> Finding:
    id, path = families.NPM_PACKAGE + name, f"{folder}/{name}/package.json"
    if version is None:
        return unverified(id, f"{path} gives no version. Reinstall the package.")
    details = Details(
        folder=host.tilde(folder),
        shadowed=[{"version": each} for each in shadowed],
        closed=host.denies(path, READ),
    )
    return observed(id, version, details=details)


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


@once_per_host
def packages_in(host: Host, folder: str) -> dict[str, str | None]:
    """Each package's version, or None if it gives none."""
    names = [
        name
        for entry in host.names(folder)
        for name in (
            [f"{entry}/{each}" for each in host.names(f"{folder}/{entry}")] if entry[0] == "@" else [entry]
        )
        if posixpath.basename(name)[0] != "." and host.is_dir(f"{folder}/{name}")
    ]
    # Debian keeps loose folders of code there too.
    files = {f"{folder}/{name}/package.json": name for name in names}
    listed = [path for path in files if "node_modules" in folder or host.exists(path)]
    return {files[path]: _version(host, path) for path in host.in_reading_order(listed)}


def _version(host: Host, path: str) -> str | None:
    try:
        version = json.loads(host.read(path) or b"")["version"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return version if isinstance(version, str) else None
