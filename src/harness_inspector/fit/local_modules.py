"""The project's own files that an import would find."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Iterator
from functools import lru_cache

from harness_inspector.fit.need import Need
from harness_inspector.fit.sources import Project


@lru_cache(maxsize=4096)  # each import of a script tries the same places
def _join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


class LocalModules:
    def __init__(self, project: Project) -> None:
        self._files = {posixpath.normpath(each): each for each in project.files}
        self._root = _join(posixpath.dirname(project.name) if project.is_one_file else project.name)
        self._read = project.read
        self._names = {
            part.removesuffix(".py")
            for each in self._files
            if each.endswith(".py")
            for part in each.split("/")
        }
        self._packages: dict[str, list[str]] = {}  # each folder that holds Python code, and its own modules
        for file in (each for each in self._files if each.endswith(".py")):
            folder = _join(file, "..")
            self._packages.setdefault(folder, []).append(file)
            while posixpath.basename(folder) not in ("", ".", ".."):
                folder = _join(folder, "..")
                self._packages.setdefault(folder, [])

    def may_have(self, module: str) -> bool:
        return module.startswith(".") or module.partition(".")[0] in self._names

    def find(self, need: Need) -> list[str]:
        """The files that importing it would run, or none if Python would not find it in the project."""
        name, here = need.name.lstrip("."), _join(need.file, "..")
        if not need.name or ":" in name or need.name.partition(".")[0] in sys.builtin_module_names:
            return []
        parts = name.split(".") if name else []
        if name != need.name:
            package = _join(here, *[".."] * (len(need.name) - len(name) - 1))
            found = self._within(package, parts)
        else:
            candidates = (self._top_level(each, parts, need) for each in self._search_path(need, here))
            # A package's `fitz.py` that imports fitz means the installed one.
            found = next((each for each in candidates if each and each != [_join(need.file)]), [])
        return [self._files[each] for each in found]

    def _search_path(self, need: Need, here: str) -> Iterator[str]:
        for folder in filter(None, need.folders):
            yield _join(folder)
            yield _join(self._root, folder)  # a relative one starts from where the skill is run
        yield here
        # A module of a package is reached from the folder above the package.
        while _join(here, "__init__.py") in self._files and posixpath.basename(here) not in ("", ".", ".."):
            here = _join(here, "..")
            yield here
        # `python -m scripts.run` from the project's folder finds the packages that the script lies in.
        top = _join(self._root, need.name.partition(".")[0])
        if "." in need.name and _join(need.file).startswith(f"{top}/"):
            yield self._root

    def _top_level(self, folder: str, parts: list[str], need: Need) -> list[str]:
        path = _join(folder, parts[0])
        if f"{path}/__init__.py" not in self._files:
            if f"{path}.py" in self._files:
                return [f"{path}.py"]
            # A folder without __init__.py loses to an installed package of its name, and alone it holds nothing.
            if parts[0] in sys.stdlib_module_names or not parts[1:]:
                return []
        return self._within(path, parts[1:])

    def _within(self, package: str, parts: list[str]) -> list[str]:
        """The last part may be a name that the package defines, as in `from package import name`."""
        found = []
        for index, part in enumerate([*parts, ""]):
            marker, path = _join(package, "__init__.py"), _join(package, part)
            if marker in self._files:
                found.append(marker)
            if not part:
                return found or self._packages.get(package, [])
            if f"{path}.py" in self._files and f"{path}/__init__.py" not in self._files:
                return [*found, f"{path}.py"]
            if path not in self._packages:
                is_last = index == len(parts) - 1
                return found if is_last and marker in self._files and self._may_define(marker, part) else []
            package = path
        return found

    def _may_define(self, file: str, name: str) -> bool:
        source = self._read(self._files[file])
        return any(each in source for each in (name.encode(), b"import *", b"__getattr__"))
