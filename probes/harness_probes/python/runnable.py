"""Whether the script or module that a Python is told to run is there for it."""

from __future__ import annotations

import posixpath
import re
import sys
from typing import NamedTuple

from harness_probes.executables.finding import interpreter_line
from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Unverified
from harness_probes.python.distribution import read_folder
from harness_probes.python.imports import Folder
from harness_probes.python.installation import Choice, Installation

# What pip, uv and Debian write for a package's command.
_WRAPPER = rb"(?m)^from ([\w.]+) import \w+\n+if __name__ == .__main__.:\n"
_LONGEST_WRAPPER = 600


class Code(NamedTuple):
    folder: str  # the working folder
    name: str  # a script's path or a module's name; empty for -c
    is_module: bool


def code_of(arguments: list[str], folder: str) -> Code | None:
    words = iter(arguments)
    for word in words:
        switch = re.fullmatch("-[A-Za-z]*?([cmWX])(.*)", word, re.DOTALL)
        value = switch and (switch[2] or next(words, ""))
        if switch and switch[1] in "cm":
            return Code(folder, value if value and switch[1] == "m" else "", True)
        if word == "-" or word.startswith("--"):
            break
        if not word.startswith("-"):
            return Code(folder, posixpath.normpath(posixpath.join(folder, word)), False)
    return None


def switches_of(arguments: list[str]) -> set[str]:
    """The letters of Python's own options, with those that -I stands for."""
    letters, words = "", iter(arguments)
    for word in words:
        found = re.match("-([A-Za-z]*?)(?:([cmWX])|$)", word)
        letters += found[1] if found else ""
        if not found or found[2] in ("c", "m") or word == "-":
            break
        if found[2] and found.end() == len(word):
            next(words, "")
    return set(letters.replace("I", "EPs"))


def fault_of_code(host: Host, python: Choice, code: Code) -> str | None:
    if code.is_module:
        return _fault_of_module(host, python, code.name, code.folder, is_run=True)
    if not host.is_visible(code.name):
        return f"It runs {code.name:.200}, which is not there."
    if host.denies(code.name, READ):
        return f"The user {host.user_name} may not read {code.name}."
    module = _wrapped_module(host, code.name) if host.is_file(code.name) else None
    return _fault_of_module(host, python, module, posixpath.dirname(code.name)) if module else None


def fault_of_application(host: Host, python: Choice, code: Code) -> str | None:
    """A server imports a module, and so needs no `__main__` in it."""
    if code.is_module:
        return _fault_of_module(host, python, code.name, code.folder)
    return fault_of_code(host, python, code)


def package_of(host: Host, code: Code) -> str:
    """The top-level module that the code is, or is the command of."""
    is_script = not code.is_module and _is_file(host, code.name)
    module = code.name if code.is_module else _wrapped_module(host, code.name) if is_script else None
    return (module or "").partition(".")[0]


def fault_of_program(host: Host, path: str) -> str | None:
    """A package's command is often copied without the package."""
    module = _wrapped_module(host, path)
    interpreter = "".join(interpreter_line(host, path)[:1]) if module else ""
    if not module or "python" not in interpreter:
        return None
    return _fault_of_module(host, Choice(interpreter, ""), module, posixpath.dirname(path))


def _fault_of_module(
    host: Host, choice: Choice, module: str, first_folder: str, is_run: bool = False
) -> str | None:
    top, *inner = module.split(".")
    python = _installation(host, choice.executable) if top.isidentifier() else None
    if not python or python.doubts or python.obstacle or top in sys.builtin_module_names:
        return None
    read = [read_folder(host, each) for each in (first_folder, *choice.folders, *python.search_path)]
    # An editable install, or a .pth file, may bring a finder of its own.
    editable = [each for _, found in read for each in found if each.details.editable]
    if any(top in each.details.imports and each.is_usable for each in editable):
        return None
    folders = [folder for folder, _ in read]
    for name in (top, *inner, *(["__main__"] if is_run else [])):
        entries = [f"{each.path}/{entry}" for each in folders for entry in each.importable.get(name, ())]
        # A command often has its package's name, and is no module for all that.
        entries = [each for each in entries if not (each.endswith(f"/{name}") and _is_file(host, each))]
        if not entries:
            missing = f"{module}.__main__" if name == "__main__" else module
            return f"It runs the module {missing:.100}, which {python.executable} cannot find."
        closed = [_closed_part(host, each) for each in entries]
        if all(closed):
            return f"The user {host.user_name} may not read {closed[0]}."
        if not all(host.is_visible(each) and host.is_dir(each) for each in entries):
            break
        folders = [Folder(host, each) for each in entries]
    return None


def _is_file(host: Host, path: str) -> bool:
    return host.is_visible(path) and host.is_file(path)


def _closed_part(host: Host, module: str) -> str | None:
    parts = (module, f"{module}/__init__.py")
    return next((each for each in parts if host.is_visible(each) and host.denies(each, READ)), None)


def _wrapped_module(host: Host, path: str) -> str | None:
    start = host.head(path, _LONGEST_WRAPPER) or b""
    found = len(start) < _LONGEST_WRAPPER and b"sys.path" not in start and re.search(_WRAPPER, start)
    return found[1].decode() if found else None


@once_per_host
def _installation(host: Host, executable: str) -> Installation | None:
    from harness_probes.python.on_disk import read_installation

    try:
        return read_installation(host, Choice(executable, ""))
    except Unverified:
        return None
