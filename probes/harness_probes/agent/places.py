"""Turns the locations that harnesses document into paths on this host."""

from __future__ import annotations

import posixpath
from typing import Iterator, NamedTuple, Sequence

from harness_probes.host import Host

# A variable that moves a folder away from home, and what it stands for.
_MOVED_BY = (
    ("COPILOT_HOME", "~/.copilot/"),
    ("CLAUDE_CONFIG_DIR", "~/.claude/"),
    ("CODEX_HOME", "~/.codex/"),
    ("GEMINI_CLI_HOME", "~/"),
    ("XDG_CONFIG_HOME", "~/.config/"),
    ("APPDATA", "~/AppData/Roaming/"),
)


class Location(NamedTuple):
    path: str
    written: str  # as the harness's documentation has it, which is the same on every machine
    place: str  # what a later capture must have searched to call something here gone


def locate(host: Host, documented: Sequence[str]) -> Iterator[Location]:
    """Absolute paths stand, `~` is the home folder, and the rest lie in the project."""
    for written in documented:
        if written.startswith("/"):
            yield Location(written, written, "disk")
        elif written.startswith("~"):
            path = _in_home(host, written)
            yield from [Location(path, written, "home")] if path else ()
    for folder in project_folders(host):
        for written in documented:
            if not written.startswith(("/", "~")):
                yield Location(posixpath.join(folder, written), written, project_place(host, folder))


def project_place(host: Host, folder: str) -> str:
    return f"project {host.tilde(folder)}"


def project_folders(host: Host) -> list[str]:
    """The working folder, and those above it as far as the root of its repository."""
    folders = [host.working_folder] if host.working_folder else []
    while folders and not host.shows(posixpath.join(folders[-1], ".git")):
        parent = posixpath.dirname(folders[-1])
        if parent in (folders[-1], ""):
            return folders[:1]
        folders.append(parent)
    return folders


def _in_home(host: Host, written: str) -> str | None:
    for variable, start in _MOVED_BY:
        applies = written.startswith("~/.gemini/" if variable == "GEMINI_CLI_HOME" else start)
        if applies and host.env.get(variable):
            return f"{host.slashed(host.env[variable])}/{written[len(start) :]}"
    if written == "~/.claude.json" and host.env.get("CLAUDE_CONFIG_DIR"):
        return f"{host.slashed(host.env['CLAUDE_CONFIG_DIR'])}/.claude.json"
    return host.home and host.home + written[1:]
