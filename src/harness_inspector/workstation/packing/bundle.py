"""Builds the skill's zip. The same release and libraries always give the same bytes."""

from __future__ import annotations

import io
import zipfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from harness_inspector.errors import InputError
from harness_inspector.workstation.packing import packer

NAME = "harness-inspector"


class Platform(NamedTuple):
    skills: str  # where it unpacks skills
    uploads: str  # where it puts the files that a user attaches
    outputs: str  # where it takes files from, to hand to the user
    top_folder: str = ""  # the folder that it wants inside the zip
    note: str = ""


_COWORK = Platform("/mnt/user-config/skills", "input", "output")
PLATFORMS = {
    # Cowork takes this zip too.
    "copilot-studio": Platform(
        "/app/skills",
        "/app/uploads",
        "/app/created",
        note=f"\nIn Copilot Cowork, it is in `{_COWORK.skills}/{NAME}`, uploads are in `{_COWORK.uploads}/`, and files for the user go in `{_COWORK.outputs}/`.",
    ),
    "cowork": _COWORK,
    "claude": Platform("/mnt/skills/user", "/mnt/user-data/uploads", "/mnt/user-data/outputs", f"{NAME}/"),
}

_LIBRARIES = {"yaml": "PyYAML", "packaging": "packaging"}
_RUN = '''\
"""The entry point of the harness-inspector skill. packed/ holds its modules as plain source, and assets/ its data."""

import sys

if sys.version_info < (3, 10):
    sys.stderr.write("Error: This skill needs Python 3.10 or later, and this is " + sys.version.split()[0] + ".\\n")
    sys.exit(2)

import _signal

# Until a command runs, Ctrl-C ends the process with no traceback.
if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)

{loader}

SKILL = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PACKAGES = dict.fromkeys({packages!r})


class Files(dict):
    def __missing__(self, name):
        with open(os.path.join(SKILL, "assets", name.partition("/")[2]), encoding="utf-8") as file:
            return file.read()


def files_of(package):
    if package in PACKAGES and PACKAGES[package] is None:
        packed = type(sys)(package)
        SourceFileLoader(package, os.path.join(SKILL, "scripts", "packed", package + ".py")).exec_module(packed)
        PACKAGES[package] = Files(packed.FILES)
    return PACKAGES.get(package) or {{}}


install(files_of)
from harness_inspector.commands.bundle_front import main

main(sys.argv[1:], SKILL)
'''


def build(platform: str) -> bytes:
    chosen = PLATFORMS[platform]
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in _files(chosen).items():
            entry = zipfile.ZipInfo(chosen.top_folder + name)  # dated 1980, whenever it is built
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _files(platform: Platform) -> dict[str, str]:
    packages = _packages()
    instructions = Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")
    blanks = {
        "{folder}": f"{platform.skills}/{NAME}",
        "{uploads}": platform.uploads,
        "{outputs}": platform.outputs,
        "{note}": platform.note,
    }
    for blank, text in blanks.items():
        instructions = instructions.replace(blank, text)
    files = {
        "SKILL.md": instructions,
        "LICENSES.txt": "\n\n".join(map(_licences, (NAME, *_LIBRARIES.values()))),
        "scripts/run.py": _RUN.format(loader=packer.LOADER, packages=list(packages)),
    }
    for package, packed in packages.items():
        for name in [name for name in packed if name.endswith(".json")]:
            files[f"assets/{name.partition('/')[2]}"] = packed.pop(name)
        # Cowork takes 20 files at most, so a package's modules share one.
        files[f"scripts/packed/{package}.py"] = (
            f"# The files of {package}.\nFILES = {packer.as_source(packed)}"
        )
    return files


def _packages() -> dict[str, dict[str, str]]:
    """All of the product but `workstation/`, and the modules of its libraries that this can import."""
    product = packer.package_files("harness_inspector")
    portable = {name: text for name, text in product.items() if name.split("/")[1] != "workstation"}
    packages = {"harness_inspector": portable, "harness_probes": packer.package_files("harness_probes")}
    for library in _LIBRARIES:
        users = [(name, text) for name, text in portable.items() if library in text]
        packages[library] = packer.reachable(packer.package_files(library), users)
    return packages


def _licences(name: str) -> str:
    distribution = metadata.distribution(name)
    paths = [
        each
        for each in distribution.files or ()
        if ".dist-info" in each.parts[0] and each.name.startswith("LICENSE")
    ]
    texts = [path.read_text(encoding="utf-8") for path in sorted(paths)]
    if not texts:
        raise InputError(
            f"{name} is installed without its licence, which the bundle must carry. Reinstall it with pip."
        )
    return f"======== {name} {distribution.version} ========\n\n" + "\n\n".join(texts)
