"""Decides which Python environment is the user's."""

from __future__ import annotations

import posixpath

from harness_probes.host import Host
from harness_probes.model import Unverified
from harness_probes.python.installation import Installation

_PRIVATE_MARKERS = ("pipx_metadata.json", "uv-receipt.toml")
_UV_CACHE_FOLDERS = ("archive-v", "environments-v")


def locate(host: Host) -> Installation | None:
    """The environment to inspect, or None if the target has no Python on its PATH."""
    process = host.process
    executable = host.request.python_on_disk
    if process and not executable and not _is_private(host, host.realpath(process.prefix)):
        return Installation(
            host.slashed(process.executable),
            process.python_version,
            process.implementation,
            [host.slashed(entry) for entry in process.search_path if entry],
            running=True,
        )
    executable = executable or _first_on_path(host)
    if executable:
        from harness_probes.python.on_disk import read_installation

        return read_installation(host, executable)
    if process:
        raise Unverified(
            "harness-inspector runs from a private environment and found no other python3 on PATH."
            " Name one with --python."
        )
    return None


def _is_private(host: Host, prefix: str) -> bool:
    """Whether pipx, `uv tool` or uvx made this environment to hold the inspector alone."""
    if any(host.exists(f"{prefix}/{marker}") for marker in _PRIVATE_MARKERS):
        return True
    return any(part.startswith(_UV_CACHE_FOLDERS) for part in prefix.split("/")[-3:-1])


def users_program_folders(host: Host) -> list[str]:
    """PATH without the inspector's private environment, which uvx puts first on it."""
    own_prefix = host.realpath(host.process.prefix) if host.process else ""
    if not own_prefix or not _is_private(host, own_prefix):
        return host.program_folders
    return [each for each in host.program_folders if host.realpath(posixpath.dirname(each)) != own_prefix]


def _first_on_path(host: Host) -> str | None:
    folders = users_program_folders(host)
    for name in ("python.exe",) if host.windows else ("python3", "python"):
        for folder in folders:
            if host.is_executable(f"{folder}/{name}"):
                return f"{folder}/{name}"
    return None
