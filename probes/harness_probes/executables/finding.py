"""Finds a program as a shell would, and tells from its files what would keep it from starting."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple, Sequence

from harness_probes.encoding import decode
from harness_probes.hosts.files import READ, RUN
from harness_probes.hosts.passive import Host, once_per_host

_DEEPEST_INTERPRETER = 4  # as in Linux
_LONGEST_FIRST_LINE = 256


class Obstacle(NamedTuple):
    kind: str  # not-permitted, no-interpreter, cannot-load or no-module
    note: str
    since: int | None = None  # the first version of the probe for programs to see it


def which(host: Host, name: str, folders: Sequence[str]) -> str | None:
    """The first that the user may run, or else the first that is there."""
    paths = (f"{folder}/{name}" for folder in folders)
    present = [path for path in paths if host.is_visible(path) and host.is_executable(path)]
    return next((path for path in present if not host.denies(path, RUN)), present[0] if present else None)


@once_per_host
def _start(host: Host, path: str) -> bytes:
    return host.head(path, _LONGEST_FIRST_LINE) or b""


def doubt_of_format(host: Host, path: str) -> str | None:
    """It proves no failure: a shell tries such a file as a script, and a kernel can be taught other formats."""
    try:
        start = _start(host, path)
    except OSError:
        return None  # `obstacle` accounts for that
    is_of_another_system = host.process and host.process.system != "Linux" and b"\0" in start
    if start.startswith((b"#!", b"\x7fELF")) or is_of_another_system:
        return None
    what = "is neither a compiled program nor a script with a #! line" if start else "is empty"
    return f"{path} {what}. Install it again."


def interpreter_line(host: Host, path: str) -> list[str]:
    """The words after `#!`. Linux takes a carriage return there as part of the name."""
    start = _start(host, path)
    if not start.startswith(b"#!"):
        return []
    line = decode(start[2:].partition(b"\n")[0])
    return [word for word in line.replace("\t", " ").split(" ") if word]


def obstacle(
    host: Host, path: str, with_libraries: bool, folders: tuple[str, ...] = (), depth: int = 0
) -> Obstacle | None:
    """Of an executable file, with another PATH if `folders` gives one. OSError if the inspector cannot read it."""
    if host.denies(path, RUN):
        return Obstacle("not-permitted", f"The user {host.user_name} may not run {_with_target(host, path)}.")
    try:
        words = interpreter_line(host, path)
    except PermissionError:
        if host.process:
            return None  # a binary runs without being read
        raise
    if not words:
        return _of_binary(host, path) if with_libraries else None
    if host.denies(path, READ):
        return Obstacle("not-permitted", f"The user {host.user_name} may not read the script {path}.")
    if _cannot_take_them(host, words):
        note = f"The #! line of {path} has several arguments, which Linux passes as one. Use `env -S`."
        return Obstacle("no-interpreter", note, since=3)
    started = started_by_env(words)
    by_env, named = started is not None, started or words[0]
    if by_env and host.declared_env is None:
        return None  # files alone do not say what is on PATH
    interpreter = _interpreter(host, named, by_env, folders)
    if interpreter is None:
        note = f"The #! line of {path} names {named!r:.120}, which cannot be found."
        return Obstacle(
            "no-interpreter", note, since=None if named in words[:2] and not (by_env and folders) else 3
        )
    if depth < _DEEPEST_INTERPRETER:
        return _of_interpreter(host, interpreter, with_libraries, folders, depth + 1)
    return None


def started_by_env(words: list[str]) -> str | None:
    """Of a #! line. None if an option, a new PATH or a variable may make env look elsewhere."""
    line = " ".join(words[1:]) if words[0].endswith("/env") else ""
    split = re.match(r"(?:-S|--split-string=) ?(?:(?!PATH=)\w+=[^ \"']* )*", line)
    first = line[split.end() :].strip().partition(" ")[0] if split else line.partition(" ")[0]
    return first if first and not re.search(r"^-|[=$\"'\\]", first) else None


def _cannot_take_them(host: Host, words: list[str]) -> bool:
    """Some interpreters, such as perl, split what they are given. These do not."""
    if len(words) < 3 or (host.process and host.process.system != "Linux"):
        return False
    name = posixpath.basename(words[0])
    if name == "env":
        return words[1][0] != "-"
    return name in ("sh", "bash", "dash") or (name.startswith("python") and not set(words[1]) & set("cmWX"))


_of_interpreter = once_per_host(obstacle)


@once_per_host
def _interpreter(host: Host, named: str, by_env: bool, folders: tuple[str, ...]) -> str | None:
    if by_env and "/" not in named:
        return which(host, named, folders or host.program_folders)
    path = posixpath.join(host.working_folder or "/", named)
    return path if host.is_visible(path) and host.is_executable(path) else None


def _with_target(host: Host, path: str) -> str:
    real = host.realpath(path)
    return f"{path}, which leads to {real}" if host.is_link(path) else path


def _of_binary(host: Host, path: str) -> Obstacle | None:
    from harness_probes.executables.libraries import loading_fault

    fault = loading_fault(host, path)
    return Obstacle("cannot-load", f"{path} cannot be loaded: {fault}.") if fault else None
