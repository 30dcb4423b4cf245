"""Globally installed npm packages."""

from __future__ import annotations

import json
import posixpath

from harness_probes import families
from harness_probes.host import Host
from harness_probes.model import Finding, Findings, observed, unverified


def probe(host: Host) -> Findings:
    # npm installs beside the folder that holds its programs.
    prefixes = [
        host.slashed(host.env[name])
        for name in ("NPM_CONFIG_PREFIX", "npm_config_prefix")
        if host.env.get(name)
    ]
    prefixes += [
        each if host.windows else posixpath.dirname(each).rstrip("/") for each in host.program_folders
    ]
    folders = [
        f"{prefix}{'' if host.windows else '/lib'}/node_modules"
        for prefix in (*prefixes, "/usr/local", "/usr")
    ]
    for folder in dict.fromkeys(map(host.realpath, folders)):
        try:
            for entry in host.names(folder):
                scoped = (
                    [f"{entry}/{each}" for each in host.names(f"{folder}/{entry}")]
                    if entry[0] == "@"
                    else [entry]
                )
                for name in scoped:
                    if posixpath.basename(name)[0] != "." and host.is_dir(f"{folder}/{name}"):
                        yield _package(host, folder, name)
        except OSError as error:
            yield host.unreadable(error)


def _package(host: Host, folder: str, name: str) -> Finding:
    id, path = families.NPM_PACKAGE + name, f"{folder}/{name}/package.json"
    try:
        version = json.loads(host.read(path) or b"")["version"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        version = None
    if not isinstance(version, str):
        return unverified(id, f"{path} gives no version. Reinstall the package.")
    return observed(id, version, folder=host.tilde(folder))
