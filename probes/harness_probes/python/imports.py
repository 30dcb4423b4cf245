"""Which import names a distribution provides, and whether their code is still on disk."""

from __future__ import annotations

from typing import NamedTuple

from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host
from harness_probes.python.metadata import module_name, namespace_members, top_level_entries

RECORD_LIMIT = 64 * MIB
# Images often delete these to save space, and some wheels ship them by mistake.
INCIDENTAL = frozenset(("__pycache__", "doc", "docs", "example", "examples", "test", "tests"))


class Folder:
    """A folder on the search path, listed once."""

    def __init__(self, host: Host, path: str) -> None:
        self.path = path
        self.entries = host.names(path)
        self.importable: dict[str, list[str]] = {}  # each name, with its file or folder
        for entry in self.entries:
            self.importable.setdefault(module_name(entry) or entry, []).append(entry)

    @property
    def is_standard(self) -> bool:
        return "os" in self.importable or self.path.endswith(("/lib-dynload", "/DLLs"))


class Imports(NamedTuple):
    present: list[str]
    missing: list[str]  # filled only when none of the distribution's public code is left
    pth_files: list[str]


def find_imports(host: Host, folder: Folder, info: str) -> Imports:
    record = host.text(f"{info}/RECORD", RECORD_LIMIT)
    entries = top_level_entries(record)
    on_disk: dict[str, bool] = {}
    for entry in entries:
        module = module_name(entry)
        if module and not module.endswith("__mypyc"):  # a compiler's helper, under a random name
            on_disk[module] = module in folder.importable
        elif not entry.isidentifier() or entry in INCIDENTAL:
            continue
        elif host.exists(f"{folder.path}/{entry}/__init__.py"):
            on_disk[entry] = True
        else:
            for member in namespace_members(record, entry):
                on_disk[member] = has_code(host, f"{folder.path}/{member.replace('.', '/')}")
    if not entries:
        own = info.rpartition("/")[2].partition("-")[0].lower()
        names = declared_names(host, info) or ([own] if own in folder.importable else [])
        on_disk = {name: name in folder.importable for name in names}

    present = sorted(name for name, there in on_disk.items() if there)
    public = {name: there for name, there in on_disk.items() if name[0] != "_"} or on_disk
    missing = [] if any(public.values()) else sorted(public)
    return Imports(present, missing, [entry for entry in entries if entry.endswith(".pth")])


def declared_names(host: Host, info: str) -> list[str]:
    names = host.text(f"{info}/top_level.txt").split()
    return [name for name in names if name.isidentifier() and name not in INCIDENTAL]


def names_in_source_folder(host: Host, path: str) -> list[str]:
    """What an editable install's .pth file makes importable."""
    names = []
    for entry in host.names(path):
        if entry.isidentifier() and host.exists(f"{path}/{entry}/__init__.py"):
            names.append(entry)
        elif entry.endswith(".py") and entry not in ("setup.py", "conftest.py", "noxfile.py"):
            names.append(entry[:-3])
    return [name for name in names if name.isidentifier() and name not in INCIDENTAL]


def has_code(host: Host, stem: str) -> bool:
    if any(host.exists(stem + ending) for ending in (".py", "/__init__.py", ".pyc", "/__init__.pyc")):
        return True
    parent, _, name = stem.rpartition("/")
    return name in map(module_name, host.names(parent))
