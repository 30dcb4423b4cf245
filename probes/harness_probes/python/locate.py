"""Decides which Python environment is the main one."""

from __future__ import annotations

import posixpath
import re
from itertools import chain
from typing import Sequence

from harness_probes.executables.finding import which
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Unverified
from harness_probes.python.installation import Choice, Installation, as_its_user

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
    return chosen and read_installation(as_its_user(host, chosen), chosen)


@once_per_host
def choose(host: Host) -> Choice | None:
    """What --python names, or else what the image would run: by its entrypoint, VIRTUAL_ENV or PATH."""
    from harness_probes.python.entrypoint import follow, launch
    from harness_probes.survey import survey

    def python(name: str, by: str) -> Choice | None:
        found = follow(host, [name], path, is_python=True).python
        return found and found._replace(by=by)

    named = host.request.python_on_disk
    if named and host.process:
        return Choice(named, "")
    command = launch(host)
    path = users_program_folders(host) if host.process else command.path
    if named:
        on_path = None if "/" in named else which(host, named, path)
        program = _program_in(host, on_path or posixpath.join(host.working_folder or "/", named))
        is_there = host.is_file(program) or host.is_link(program)
        return python(program, "--python") if is_there else Choice("", "--python")
    if command.python:
        found: Choice | None = command.python._replace(by="the entrypoint")
    elif command.virtual_env and not host.process:
        found = python(f"{command.virtual_env}/bin/python", "VIRTUAL_ENV")
    else:
        name = _name_on_path(host, path)
        found = python(name, "PATH") if name else _last_resort(host)
    if found is None and command.doubt and not host.process and survey(host).python_folders:
        raise Unverified(f"{command.doubt} Name its Python with --python.")
    if found is None:
        return None
    first = _first_on_path(host)
    is_the_first = first is not None and _identity(host, first) == _identity(host, found.executable)
    return found._replace(
        since=None if is_the_first and not command.user else 2, doubt=command.doubt, user=command.user
    )


def _program_in(host: Host, path: str) -> str:
    """--python may name an environment's folder, as a report lists it."""
    programs = [f"{path.rstrip('/')}/bin/{name}" for name in ("python3", "python")]
    return next((each for each in programs if host.exists(each) or host.is_link(each)), path)


def _name_on_path(host: Host, path: Sequence[str]) -> str | None:
    folders = [each for each in path if not each.endswith("/WindowsApps")]
    versioned = (
        name
        for folder in folders
        if host.is_visible(folder)
        for name in host.names(folder)
        if _VERSIONED_NAME.fullmatch(name)
    )
    names = chain(["python.exe"] if host.windows else ["python3", "python"], versioned)
    return next((name for name in names if which(host, name, folders)), None)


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
    found = [each for each in programs if host.is_visible(each)]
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
    return next((path for path in paths if host.is_visible(path) and host.is_executable(path)), None)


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
