"""The folders that .pth files and sitecustomize add to the search path. Their code is read and never run."""

from __future__ import annotations

import posixpath
import re

from harness_probes.hosts.files import READ
from harness_probes.hosts.passive import Host

_TOUCHES_THE_PATH = re.compile(r"sys\.path\b(?!_)|addsitedir|from sys import.*\bpath\b")
_ADDS_A_FOLDER = re.compile(
    r"""(?:sys\.path\.append\(|sys\.path\.(insert)\(\s*\d+\s*,|(?:site\.)?(addsitedir)\()\s*r?(["'])([^"'\n]*)\3\s*\)"""
)
# These change the path, and add no folder of packages: Homebrew's, and easy_install's, which reorders it.
_HARMLESS = ("created by Homebrew", "sys.__plen", "sys.__egginsert")


class SearchPath:
    def __init__(self, host: Host, start: list[str]) -> None:
        self._host = host
        self.folders = start
        self.added_by_code: list[str] = []
        self.doubts: list[str] = []

    def add_site(self, site: str) -> None:
        if site in self.folders:
            return
        self.folders.append(site)
        for name in self._host.names(site):
            path = f"{site}/{name}"
            if name.endswith(".pth") and not name.startswith(".") and self._is_readable(path):
                self.folders += pth_folders(self._host, path)
                self._read_code(path, "\n".join(filter(_is_code, self._host.text(path).splitlines())))

    def customize(self, module: str) -> None:
        paths = (f"{folder}/{module}{end}" for folder in self.folders for end in (".py", "/__init__.py"))
        path = next(filter(self._is_readable, paths), None)
        if path:
            self._read_code(path, self._host.text(path))

    def _is_readable(self, path: str) -> bool:
        return self._host.is_visible(path) and not self._host.denies(path, READ)

    def _read_code(self, path: str, code: str) -> None:
        if any(sign in code for sign in _HARMLESS):
            return
        code = re.sub(r"(?m)^[ \t]*#.*", "", code)
        known = set(self.folders)
        for inserts, is_site, _, named in _ADDS_A_FOLDER.findall(code):
            folder = posixpath.join(self._host.working_folder or "/", self._host.slashed(named))
            if is_site:
                self.add_site(folder)
            else:
                self.folders.insert(0 if inserts else len(self.folders), folder)
        self.added_by_code += [each for each in self.folders if each not in known]
        if _TOUCHES_THE_PATH.search(
            re.sub(r"(?:not )?in sys\.path|import addsitedir", "", _ADDS_A_FOLDER.sub("", code))
        ):
            self.doubts.append(
                f"{path} changes the search path when it runs. Use --image or --python to see how."
            )


def pth_folders(host: Host, pth_file: str) -> list[str]:
    lines = (host.slashed(line.rstrip()) for line in host.text(pth_file).splitlines())
    paths = [line for line in lines if line and not line.startswith("#") and not _is_code(line)]
    site = posixpath.dirname(pth_file)
    return [path if path[1:2] == ":" else posixpath.normpath(posixpath.join(site, path)) for path in paths]


def _is_code(line: str) -> bool:
    return line.startswith(("import ", "import\t"))
