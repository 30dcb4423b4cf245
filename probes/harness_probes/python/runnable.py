"""Whether the script or module that a Python is told to run is there for it."""

from __future__ import annotations

import posixpath
import re
import sys

from harness_probes.executables.finding import interpreter_line
from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.model import Unverified
from harness_probes.python.distribution import read_folder
from harness_probes.python.installation import Choice, Installation

# What pip, uv and Debian write for a package's command.
_WRAPPER = rb"(?m)^from (\w+)[\w.]* import \w+\n+if __name__ == .__main__.:\n"
_LONGEST_WRAPPER = 600


def fault_of_script(host: Host, python: Installation, path: str) -> str | None:
    if not host.is_visible(path):
        return f"It runs {path:.200}, which is not there."
    if host.denies(path, READ):
        return f"The user {host.user_name} may not read {path}."
    module = _wrapped_module(host, path) if host.is_file(path) else None
    return fault_of_module(host, python, module, posixpath.dirname(path)) if module else None


def fault_of_module(host: Host, python: Installation, module: str, first_folder: str) -> str | None:
    top = module.partition(".")[0]
    if not top.isidentifier() or top in sys.builtin_module_names or python.doubts or python.obstacle:
        return None
    for path in (first_folder, *python.search_path):
        folder, distributions = read_folder(host, path)
        if top in folder.importable or any(each.details.editable for each in distributions):
            return None
    return f"It runs the module {top:.100}, which {python.executable} cannot find."


def fault_of_program(host: Host, path: str) -> str | None:
    """A package's command is often copied without the package."""
    module = _wrapped_module(host, path)
    interpreter = "".join(interpreter_line(host, path)[:1]) if module else ""
    python = _installation(host, interpreter) if "python" in interpreter else None
    return fault_of_module(host, python, module, posixpath.dirname(path)) if python and module else None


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
