"""Decides which Python environment is the main one."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from harness_probes.host import Host, once_per_host
from harness_probes.model import Unverified
from harness_probes.python.installation import Choice, Installation

if TYPE_CHECKING:
    from harness_probes.python.entrypoint import Shell

_PRIVATE_MARKERS = ("pipx_metadata.json", "uv-receipt.toml")
_UV_CACHE_FOLDERS = ("archive-v", "environments-v")
_VERSIONED_NAME = re.compile(r"(?:python|pypy)3(?:\.\d+t?)?")


@once_per_host
def locate(host: Host) -> Installation | None:
    """The environment to inspect, or None if the target would run no Python."""
    process = host.process
    if process and not host.request.python_on_disk and not _is_private(host, host.realpath(process.prefix)):
        choice = Choice(*host.request.choice or (host.slashed(process.executable), ""))
        search_path = [*choice.folders, *(host.slashed(entry) for entry in process.search_path if entry)]
        return Installation(
            choice,
            process.python_version,
            process.implementation,
            search_path,
            True,
            later_folders=choice.folders,
        )
    from harness_probes.python.on_disk import read_installation

    chosen = choose(host)
    return chosen and read_installation(host, chosen)


@once_per_host
def choose(host: Host) -> Choice | None:
    """What --python names, or else what the image would run: by its entrypoint, VIRTUAL_ENV or PATH."""
    from harness_probes.python.entrypoint import Shell

    named, shell = host.request.python_on_disk, Shell(host, users_program_folders(host))
    if named and host.process:
        return Choice(named, "")
    if named:
        program = _program_in(host, shell.which(named) or named)
        is_there = host.is_file(program) or host.is_link(program)
        found = shell.follow([program], must_be_python=True) if is_there else None
        return (found or Choice("", ""))._replace(by="--python")
    found = shell.follow(list(host.command))
    by = "the entrypoint"
    if found is None and shell.variables.get("VIRTUAL_ENV") and not host.process:
        program = f"{shell.variables['VIRTUAL_ENV']}/bin/python"
        found, by = shell.follow([program], must_be_python=True), "VIRTUAL_ENV"
    if found is None:
        found, by = _on_path(host, shell), "PATH"
    found = found or _last_resort(host)
    if found is None:
        return None
    first = _first_on_path(host)
    is_the_first = first is not None and _identity(host, first) == _identity(host, found.executable)
    return found._replace(by=found.by or by, since=None if is_the_first else 2)


def _program_in(host: Host, path: str) -> str:
    """--python may name an environment's folder, as a report lists it."""
    programs = [f"{path.rstrip('/')}/bin/{name}" for name in ("python3", "python")]
    return next((each for each in programs if host.exists(each) or host.is_link(each)), path)


def _on_path(host: Host, shell: Shell) -> Choice | None:
    names = ["python.exe"] if host.windows else ["python3", "python"]
    for name in names:
        if shell.which(name):
            return shell.follow([name], must_be_python=True)
    versioned = [
        name for folder in shell.path for name in host.names(folder) if _VERSIONED_NAME.fullmatch(name)
    ]
    return shell.follow([*filter(shell.which, versioned)][:1], must_be_python=True)


def _last_resort(host: Host) -> Choice | None:
    if host.process and host.windows:
        # The installer for Windows puts only its launcher on PATH, which starts the Python that pipx used.
        return Choice(host.slashed(host.process.base_executable), "the py launcher")
    if host.process:
        raise Unverified(
            "harness-inspector runs from a private environment and found no other python3 on PATH."
            " Name one with --python."
        )
    if host.doubt:
        raise Unverified(host.doubt)
    if host.declared_env is not None:
        return None
    from harness_probes.survey import survey

    programs = [f"{folder}/python3" for folder in survey(host).program_folders]
    found = [each for each in programs if host.shows(each)]
    if len(found) > 1 or (not found and survey(host).gaps):
        listed = f"It has {', '.join(found[:5])}." if found else survey(host).gaps[0].reason
        raise Unverified(f"A bare root does not say which Python it runs. {listed} Name one with --python.")
    return Choice(found[0], "being the only one") if found else None


def _first_on_path(host: Host) -> str | None:
    paths = (
        f"{folder}/{name}"
        for name in ("python3", "python", "python.exe")
        for folder in users_program_folders(host)
    )
    return next((path for path in paths if host.shows(path) and host.is_executable(path)), None)


def _identity(host: Host, executable: str) -> tuple[str, str]:
    """A venv's program is a link to another Python's, and its folder is what sets it apart."""
    return host.realpath(posixpath.dirname(executable)), host.realpath(executable)


def _is_private(host: Host, prefix: str) -> bool:
    """Whether pipx, `uv tool` or uvx made this environment to hold the inspector alone."""
    if host.request.choice:
        return False  # it was picked from an image, whose entrypoint may well be such a tool
    if any(host.exists(f"{prefix}/{marker}") for marker in _PRIVATE_MARKERS):
        return True
    return any(part.startswith(_UV_CACHE_FOLDERS) for part in prefix.split("/")[-3:-1])


def users_program_folders(host: Host) -> list[str]:
    """PATH without the inspector's private environment, which uvx puts first on it."""
    own_prefix = host.realpath(host.process.prefix) if host.process else ""
    if not own_prefix or not _is_private(host, own_prefix):
        return host.program_folders
    return [each for each in host.program_folders if host.realpath(posixpath.dirname(each)) != own_prefix]
