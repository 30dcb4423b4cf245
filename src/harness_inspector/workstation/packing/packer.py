"""Turns installed modules into plain Python source that runs where nothing can be installed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

LOADER = Path(__file__).with_name("loader.py").read_text(encoding="utf-8")
# Parsing would double the time of a build. This also matches in prose, and then packs too much.
_IMPORT = re.compile(r"import (\((?:#.*|[^)])*|(?:\\\n|.)*)")


def package_files(package: str) -> dict[str, str]:
    """The text of a package's modules and data files, by a path such as `yaml/loader.py`."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is a dependency, so it is installed"
    folder = Path(spec.origin).parent
    paths = {path.relative_to(folder.parent).as_posix(): path for path in folder.rglob("*")}
    return {
        name: paths[name].read_text(encoding="utf-8")
        for name in sorted(paths)
        if name.endswith((".py", ".json", ".css", ".js"))
    }


def reachable(library: Mapping[str, str], users: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The modules of a library that the given files import, directly or through one another."""
    found: dict[str, str] = {}
    unread = list(users)
    while unread:
        for module in _imported(*unread.pop()):
            for file in (f"{module}.py", f"{module}/__init__.py"):
                if file in library and file not in found:
                    found[file] = library[file]
                    unread.append((file, library[file]))
    return dict(sorted(found.items()))


def _imported(file: str, text: str) -> Iterator[str]:
    """Each name that may be a module, as a path, and the packages above it."""
    for match in _IMPORT.finditer(text):
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        origin = before.partition("from ")[2].strip()
        above = file.split("/")[: len(origin.lstrip(".")) - len(origin)] + re.findall(r"\w+", origin)
        for name in re.findall(r"[\w.]+", match[1]) or [""]:
            yield from accumulate(above + name.split("."), "{}/{}".format)


def as_source(files: Mapping[str, str]) -> str:
    """A dictionary display in which each file can still be read as it was written."""
    return "{\n" + "".join(f"\n{name!r}: {_literal(text)},\n" for name, text in files.items()) + "}\n"


def _literal(text: str) -> str:
    if "'''" not in text and text.endswith("\n"):
        return f"r'''{text}'''"
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"
