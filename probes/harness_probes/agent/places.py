"""Turns the locations that harnesses document into paths on this host."""

from __future__ import annotations

import posixpath
from typing import Iterable, Iterator, NamedTuple

from harness_probes.encoding import well_formed
from harness_probes.hosts.passive import Host

# A variable, the paths that it moves, and the start of them that it stands for.
_MOVED_BY = (
    ("COPILOT_HOME", "~/.copilot/", "~/.copilot"),
    ("CLAUDE_CONFIG_DIR", "~/.claude/", "~/.claude"),
    ("CLAUDE_CONFIG_DIR", "~/.claude.json", "~"),
    ("CODEX_HOME", "~/.codex/", "~/.codex"),
    ("GEMINI_CLI_HOME", "~/.gemini/", "~"),
    ("XDG_CONFIG_HOME", "~/.config/", "~/.config"),
    ("APPDATA", "~/AppData/Roaming/", "~/AppData/Roaming"),
    ("LOCALAPPDATA", "~/AppData/Local/", "~/AppData/Local"),
    ("PROGRAMDATA", "/ProgramData/", "/ProgramData"),
    ("PROGRAMFILES", "/Program Files/", "/Program Files"),
)

# The folders in which an administrator configures a harness, on Linux, macOS and Windows.
MANAGED_CLAUDE = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "/Program Files/ClaudeCode")
MANAGED_GEMINI = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli", "/ProgramData/gemini-cli")
MANAGED_OPENCODE = ("/etc/opencode", "/Library/Application Support/opencode", "/ProgramData/opencode")


class Location(NamedTuple):
    path: str
    written: str  # as the harness's documentation has it, which is the same on every machine
    place: str  # what a later capture must have searched to call something here gone
    since: int | None = None  # the first version of the probe to look here, if that is not 1


def locate(host: Host, documented: Iterable[str], since: int | None = None) -> Iterator[Location]:
    """Absolute paths stand, `~` is the home folder, `$NAME` is a variable, and the rest lie in the project."""
    in_project = []
    for written in documented:
        if not written.startswith(("/", "~", "$")):
            in_project.append(written)
        elif path := _outside_project(host, written):
            yield Location(path, written, "home" if written.startswith("~") else "disk", since)
    for folder in project_folders(host):
        for written in in_project:
            yield Location(posixpath.join(folder, written), written, project_place(host, folder), since)


def expand(host: Host, location: Location) -> list[Location]:
    """One location for each folder that a `*` in its documented path stands for."""
    if "*" not in location.written:
        return [location]
    start, _, end = location.path.rpartition("*")
    parent, _, prefix = start.rpartition("/")
    matches = [name[len(prefix) :] for name in host.names(parent) if name.startswith(prefix)]
    return [
        location._replace(path=start + each + end, written=well_formed(location.written.replace("*", each)))
        for each in matches
    ]


def project_place(host: Host, folder: str) -> str:
    return f"project {host.tilde(folder)}"


def project_folders(host: Host) -> list[str]:
    """The working folder, and those above it as far as the root of its repository."""
    folders = [host.working_folder] if host.working_folder else []
    while folders and not host.is_visible(posixpath.join(folders[-1], ".git")):
        parent = posixpath.dirname(folders[-1])
        if parent in (folders[-1], ""):
            return folders[:1]
        folders.append(parent)
    return folders


def _outside_project(host: Host, written: str) -> str | None:
    if written.startswith("$"):
        variable, slash, rest = written[1:].partition("/")
        return host.slashed(host.env[variable]) + slash + rest if host.env.get(variable) else None
    for variable, moved, start in _MOVED_BY:
        if written.startswith(moved) and host.env.get(variable):
            return host.slashed(host.env[variable]) + written[len(start) :]
    if written.startswith("~"):
        return host.home and host.home + written[1:]
    return written
