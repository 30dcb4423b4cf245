"""What one npm package's package.json says, and whether the code that it names is there."""

from __future__ import annotations

import json
import posixpath
from contextlib import suppress
from typing import Any, Iterator, NamedTuple

from harness_probes import names
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.redact import scrub
from harness_probes.system.npm_imports import lost_file, resolved


class Package(NamedTuple):
    version: str | None = None
    name: str = ""  # its own, which differs from its folder's after `npm install ALIAS@npm:NAME`
    manifest: Any = None


def read_package(host: Host, folder: str) -> Package:
    try:
        manifest = json.loads(host.read(f"{folder}/package.json") or b"")
        version, name = manifest.get("version"), manifest.get("name")
    except (OSError, ValueError, AttributeError, RecursionError):
        return Package()
    try:
        name = names.npm_package(name) if isinstance(name, str) else ""
    except ValueError:
        name = ""
    return Package(version if isinstance(version, str) else None, name, manifest)


@once_per_host
def packages_in(host: Host, folder: str) -> dict[str, Package]:
    """By the name that each is installed under."""
    installed = [
        name
        for entry in host.names(folder)
        for name in (
            [f"{entry}/{each}" for each in host.names(f"{folder}/{entry}")] if entry[0] == "@" else [entry]
        )
        if posixpath.basename(name)[0] != "." and host.is_dir(f"{folder}/{name}")
    ]
    # Debian keeps loose folders of code there too.
    files = {f"{folder}/{name}/package.json": name for name in installed}
    listed = [path for path in files if "node_modules" in folder or host.exists(path)]
    return {
        files[path]: read_package(host, posixpath.dirname(path)) for path in host.in_reading_order(listed)
    }


def lacks_its_code(host: Host, folder: str, manifest: dict[str, Any]) -> bool:
    """A package of types or data names no code, and so lacks none."""

    def is_there(entry: str) -> bool:
        return bool(resolved(host, folder, entry))

    try:
        host.names(folder)
    except OSError:
        return False
    # Debian moves a package's commands to /usr/bin.
    commands = list(_paths(manifest.get("bin"))) if "node_modules" in folder else []
    if commands:
        # `npm init` writes a `main` that many a command never had.
        return not all(map(is_there, commands))
    exports = manifest.get("exports")
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        entries = list(_paths(exports.get(".")))
    else:
        entries = list(_paths(exports))
    if not exports:
        files = manifest.get("files")
        is_listed = isinstance(files, list) and "index.js" in files
        entries = [*_paths(manifest.get("main")), "index"] if manifest.get("main") or is_listed else []
    return bool(entries) and not any(map(is_there, entries))


@once_per_host
def lost_part(host: Host, folder: str) -> str | None:
    """In words, what the package needs in order to start, and no longer has."""
    package = read_package(host, folder)
    if not package.version:
        return None
    if dependency := _lost_dependency(host, folder, package.manifest):
        return f"Its dependency {dependency:.100} is not there."
    if host.is_an_image and "/node_modules/" in folder:
        entries = [*_paths(package.manifest.get("bin"))] or [*_paths(package.manifest.get("main"))]
        with suppress(OSError):  # a closed file is no lost one
            if file := lost_file(host, folder, entries):
                return f"Its code loads {scrub(file):.200}, which is not there."
    return None


def lost_dependency_code(host: Host, folder: str) -> str | None:
    """Of any package that it brought. Its commands may still start, and fail later."""
    if host.is_an_image:
        with suppress(OSError):
            for name, inner in packages_in(host, f"{folder}/node_modules").items():
                if inner.version and _lost_its_main_folder(
                    host, f"{folder}/node_modules/{name}", inner.manifest
                ):
                    return f"The code of its dependency {scrub(name):.100} is not there."
    return None


def _lost_its_main_folder(host: Host, folder: str, manifest: Any) -> bool:
    """Some are published with a `main` that names no file, so it takes a whole folder that is gone."""
    parents = [posixpath.dirname(posixpath.normpath(each)) for each in _paths(manifest.get("main"))]
    is_gone = any(each and not host.exists(f"{folder}/{each}") for each in parents)
    return is_gone and not manifest.get("bin") and lacks_its_code(host, folder, manifest)


def _lost_dependency(host: Host, folder: str, manifest: Any) -> str | None:
    """One that npm installed with it, and that node would no longer find. Debian drops some on purpose."""
    needed, optional = (manifest.get(key) for key in ("dependencies", "optionalDependencies"))
    if "/node_modules/" not in folder or not isinstance(needed, dict):
        return None
    parts = host.realpath(folder).split("/")
    places = ["/".join([*parts[:end], "node_modules"]) for end in range(len(parts), 0, -1)]
    places += [posixpath.dirname(folder), *host.path_list("NODE_PATH")]
    for name in sorted(needed.keys() - (optional if isinstance(optional, dict) else ())):
        holds_code = name.isprintable() and not name.startswith("@types/")
        if holds_code and not any(host.exists(f"{place}/{name}") for place in places):
            return scrub(name)
    return None


def _paths(field: Any) -> Iterator[str]:
    pending = [field]
    while pending:
        each = pending.pop()
        if isinstance(each, (dict, list)):
            pending += each.values() if isinstance(each, dict) else each
        elif (
            isinstance(each, str) and each.isprintable() and not each.endswith((".d.ts", ".d.mts", ".d.cts"))
        ):
            yield each
