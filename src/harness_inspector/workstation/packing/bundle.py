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
    top_folder: str = ""  # the folder that it wants inside the zip
    note: str = ""


_COWORK = Platform("/mnt/user-config/skills", "input")
PLATFORMS = {
    # Cowork takes this zip too.
    "copilot-studio": Platform(
        "/app/skills",
        "/app/uploads",
        note=f"\nIn Copilot Cowork, it is in `{_COWORK.skills}/{NAME}`, and uploads are in `{_COWORK.uploads}/`.",
    ),
    "cowork": _COWORK,
    "claude": Platform("/mnt/skills/user", "/mnt/user-data/uploads", f"{NAME}/"),
}

_WORKSTATION = "harness_inspector/workstation/"
_LIBRARIES = {"yaml": "PyYAML", "packaging": "packaging"}
_RUN = '''\
"""The entry point of the harness-inspector skill. The files in packed/ hold its modules as plain source."""

import sys

if sys.version_info < (3, 10):
    sys.stderr.write("Error: This skill needs Python 3.10 or later, and this is " + sys.version.split()[0] + ".\\n")
    sys.exit(2)

{loader}

SCRIPTS = os.path.dirname(os.path.abspath(__file__))
PACKAGES = dict.fromkeys({packages!r})


def files_of(package):
    if package in PACKAGES and PACKAGES[package] is None:
        with open(os.path.join(SCRIPTS, "packed", package + ".py"), "rb") as file:
            PACKAGES[package] = {{}}
            exec(file.read(), {{"FILES": PACKAGES[package]}})
    return PACKAGES.get(package) or {{}}


def run():
    from harness_inspector.commands.bundle_front import main

    main(sys.argv[1:], os.path.dirname(SCRIPTS))


install(files_of)
from harness_probes.startup import run_briefly

run_briefly(run)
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
    packages = ["harness_inspector", "harness_probes", *_LIBRARIES]
    instructions = Path(__file__).with_name("instructions.md").read_text(encoding="utf-8")
    blanks = {"{folder}": f"{platform.skills}/{NAME}", "{uploads}": platform.uploads, "{note}": platform.note}
    for blank, text in blanks.items():
        instructions = instructions.replace(blank, text)
    files = {
        "SKILL.md": instructions,
        "LICENSES.txt": "\n\n".join(map(_licences, (NAME, *_LIBRARIES.values()))),
        "scripts/run.py": _RUN.format(loader=packer.loader_source(), packages=packages),
    }
    for package in packages:
        packed = packer.package_files(package, lambda path: not path.startswith(_WORKSTATION))
        files[f"scripts/packed/{package}.py"] = (
            f"# The files of {package}, by name.\nFILES.update({packer.as_source(packed)})\n"
        )
    return files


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
