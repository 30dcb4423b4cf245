"""Imports packed modules from memory. The packer copies this text to the top of what it makes.

It runs on Python 3.8 and later, and imports nothing until the sandbox's own modules are out of reach.
"""

import os
import sys

_GIVEN_PATH = sys.path[:]
_STDLIB = os.path.dirname(os.__file__)
_BESIDE_STDLIB = ("lib-dynload", "DLLs", f"python{sys.version_info[0]}{sys.version_info[1]}.zip")
sys.path[:] = [entry for entry in sys.path if entry == _STDLIB or os.path.basename(entry) in _BESIDE_STDLIB]
# Editable installs add finders of their own, which need no path.
sys.meta_path[:] = [each for each in sys.meta_path if each.__module__.startswith("_frozen_importlib")]
sys.dont_write_bytecode = True

from collections.abc import Callable, Mapping  # noqa: E402
from importlib.machinery import ModuleSpec, SourceFileLoader  # noqa: E402


class PackedModules(SourceFileLoader):
    """Python's own loader of source, which finds and reads its files in memory."""

    files_of: (
        "Callable[[str], Mapping[str, str]]"  # those of a top-level package, or none if it is not packed
    )

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        for file in (stem + "/__init__.py", stem + ".py"):
            if file in cls.files_of(name.partition(".")[0]):
                spec = ModuleSpec(name, cls(name, file), origin=file, is_package=file != stem + ".py")
                spec.has_location = True
                return spec
        return None

    def get_data(self, path: str) -> bytes:
        return PackedModules.files_of(self.name.partition(".")[0])[path.replace(os.sep, "/")].encode()

    def path_stats(self, path: str) -> "Mapping[str, int]":
        raise OSError("A packed file has no date, and so no cached bytecode.")


def install(files_of: "Callable[[str], Mapping[str, str]]") -> None:
    # A .pth file may have loaded the sandbox's own copy of a package that is packed here.
    for name in [name for name in sys.modules if name.partition(".")[0] in ("packaging", "yaml")]:
        del sys.modules[name]
    PackedModules.files_of = files_of
    sys.meta_path.insert(0, PackedModules)
    from harness_probes import startup

    startup.SEARCH_PATH = _GIVEN_PATH[startup.HAS_SCRIPT_FOLDER :]
    startup.spare_the_collector()
    startup.forgive_closed_streams()
