"""Imports packed modules from memory. The packer copies this text to the top of what it makes.

It runs on Python 3.8 and later, and imports nothing until the sandbox's own modules are out of reach.
"""

import os
import sys

_GIVEN_PATH = sys.path[:]
_BESIDE_STDLIB = ("lib-dynload", "DLLs", f"python{sys.version_info[0]}{sys.version_info[1]}.zip")
sys.path[:] = [
    entry
    for entry in sys.path
    if entry == os.path.dirname(os.__file__) or os.path.basename(entry) in _BESIDE_STDLIB
]
# Editable installs add finders of their own, which need no path.
sys.meta_path[:] = [each for each in sys.meta_path if each.__module__.startswith("_frozen_importlib")]
sys.dont_write_bytecode = True

from collections.abc import Callable, Mapping  # noqa: E402
from importlib.machinery import ModuleSpec, SourceFileLoader  # noqa: E402


class PackedLoader(SourceFileLoader):
    """Python's own loader of source, given the files of a package in place of a folder."""

    files: "Mapping[str, str]"

    def get_data(self, path: str) -> bytes:
        return self.files[path.replace(os.sep, "/")].encode()

    def path_stats(self, path: str) -> "Mapping[str, int]":
        raise OSError("A packed file has no date, and so no cached bytecode.")


class PackedFinder:
    """`files_of` gives the files of a top-level package, or none if it is not packed."""

    def __init__(self, files_of: "Callable[[str], Mapping[str, str]]") -> None:
        self.files_of = files_of

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        files = self.files_of(name.partition(".")[0])
        for file in (stem + "/__init__.py", stem + ".py"):
            if file in files:
                loader = PackedLoader(name, file)
                loader.files = files
                spec = ModuleSpec(name, loader, origin=file, is_package=loader.is_package(name))
                spec.has_location = True
                return spec
        return None


def install(files_of: "Callable[[str], Mapping[str, str]]") -> None:
    # A .pth file may have loaded the sandbox's own copy of a package that is packed here.
    for name in [name for name in sys.modules if name.partition(".")[0] in ("packaging", "yaml")]:
        del sys.modules[name]
    sys.meta_path.insert(0, PackedFinder(files_of))
    from harness_probes import startup

    startup.SEARCH_PATH = _GIVEN_PATH[startup.HAS_SCRIPT_FOLDER :]
