"""What the package list alone would get wrong about imports: loose modules, and gaps in the standard library."""

from __future__ import annotations

import sys
from typing import Iterable, Sequence

from harness_probes import families
from harness_probes.model import Finding, observed
from harness_probes.python.imports import Folder

# Parts that a build or a distribution may leave out, each with the compiled module that it needs.
_OPTIONAL = {
    "bz2": "_bz2",
    "ctypes": "_ctypes",
    "curses": "_curses",
    "ensurepip": "ensurepip",
    "lzma": "_lzma",
    "readline": "readline",
    "sqlite3": "_sqlite3",
    "ssl": "_ssl",
    "tkinter": "_tkinter",
    "turtle": "_tkinter",
}
_MOST_NAMED = 1000


def modules_finding(folders: Sequence[Folder], packaged: Iterable[str], is_running: bool) -> Finding:
    """These vary with the working folder of an editable install, so they are details."""
    standard = set(sys.builtin_module_names)
    loose: set[str] = set()
    for folder in folders:
        is_standard = "os" in folder.importable or folder.path.endswith(("/lib-dynload", "/DLLs"))
        (standard if is_standard else loose).update(folder.importable)
    loose -= {name.partition(".")[0] for name in packaged}
    # Which modules are built in is known only of the Python that runs this.
    can_tell = is_running and "json" in standard
    left_out = [name for name, compiled in _OPTIONAL.items() if can_tell and not {name, compiled} <= standard]
    unpackaged = sorted(name for name in loose if name.isidentifier() and name != "__pycache__")
    return observed(families.PYTHON_MODULES, True, unpackaged=unpackaged[:_MOST_NAMED], leftOut=left_out)
