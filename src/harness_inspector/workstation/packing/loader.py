"""Imports packed modules from memory. The packer copies this text to the top of what it makes.

It runs on Python 3.8 and later, and imports nothing until the sandbox's own modules are out of reach.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class PackedModules:
    """A finder and loader. `files_of` gives the files of a top-level package, or none if it is not packed."""

    def __init__(self, files_of: "Callable[[str], Mapping[str, str]]") -> None:
        self.files_of = files_of

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        files = self.files_of(stem.partition("/")[0])
        for file in (stem + "/__init__.py", stem + ".py"):
            if file in files:
                spec: ModuleSpec = type(sys.__spec__)(name, self, origin=file)  # type: ignore[arg-type]
                spec.submodule_search_locations = [] if file.endswith("/__init__.py") else None
                spec.has_location = True
                return spec
        return None

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        file = str(module.__file__)
        exec(compile(self.get_data(file), file, "exec", dont_inherit=True), vars(module))

    def get_data(self, path: str) -> bytes:
        file = path.replace(os.sep, "/")
        return self.files_of(file.partition("/")[0])[file].encode()


def install(files_of: "Callable[[str], Mapping[str, str]]") -> None:
    sys.dont_write_bytecode = True
    # A .pth file may have loaded the sandbox's own copy of a package that is packed here.
    for name in [name for name in sys.modules if name.partition(".")[0] in ("packaging", "yaml")]:
        del sys.modules[name]
    sys.meta_path.insert(0, PackedModules(files_of))
    from harness_probes import startup

    startup.keep_only_standard_library()
