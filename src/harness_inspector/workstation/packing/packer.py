"""Turns installed modules into plain Python source that runs where nothing can be installed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path

_LOADER = Path(__file__).with_name("loader.py")


def package_files(package: str, keep: Callable[[str], bool] = lambda path: True) -> dict[str, str]:
    """The text of a package's modules and data files, by a path such as `yaml/loader.py`."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is a dependency, so it is installed"
    folder = Path(spec.origin).parent
    paths = {path.relative_to(folder.parent).as_posix(): path for path in folder.rglob("*")}
    return {
        name: paths[name].read_text(encoding="utf-8")
        for name in sorted(paths)
        if name.endswith((".py", ".json", ".css", ".js")) and keep(name)
    }


def as_source(files: Mapping[str, str]) -> str:
    """A dictionary display in which each file can still be read as it was written."""
    return "{\n" + "".join(f"\n{name!r}: {_literal(text)},\n" for name, text in files.items()) + "}\n"


def _literal(text: str) -> str:
    if "'''" not in text and text.endswith("\n"):
        return f"r'''{text}'''"
    return "'''" + text.replace("\\", "\\\\").replace("'", "\\'") + "'''"


def loader_source() -> str:
    return _LOADER.read_text(encoding="utf-8")
