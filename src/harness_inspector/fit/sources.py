"""The files of a folder, a zip or a single script. A zip is read in memory."""

from __future__ import annotations

import io
import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from harness_inspector.errors import InputError
from harness_inspector.files.reading import read_bytes
from harness_inspector.notices import note
from harness_probes.agent.skill_folder import NOT_CONTENT
from harness_probes.hosts.files import MIB

_FILE_LIMIT = 4 * MIB
_ZIP_LIMIT = 64 * MIB
_EXPANDED_LIMIT = 256 * MIB
_MOST_FILES = 20_000


class Project(NamedTuple):
    name: str
    files: Sequence[str]  # all that can be imported or included, as they are shown
    starts: Sequence[str]  # those to read
    read: Callable[[str], bytes]
    is_one_file: bool = False
    skill_file: str = ""  # its SKILL.md, if it is a skill
    archive: str = ""  # the zip that it lies in
    size: Callable[[str], int] = lambda path: os.path.getsize(path) if os.path.isfile(path) else 0
    is_found_zip: bool = False  # it lay in a folder, so damage to it costs only its own row
    damage: str = ""  # why it cannot be opened

    def path_of(self, file: str) -> str:
        """From the project's folder."""
        return file.removeprefix(f"{self.name.rstrip('/')}/")


def open_path(path: str) -> Iterator[Project]:
    path = posixpath.normpath(path.replace(os.sep, "/"))
    if os.path.isdir(path):
        files = _walk(path)
        yield from _by_skill(Project(path, files, files, _read_file))
        skills = tuple(f"{posixpath.dirname(each)}/".lstrip("/") for each in files if _is_skill_file(each))
        # A zip inside a skill is one of its assets.
        for each in (each for each in files if _is_zip(each) and not each.lstrip("/").startswith(skills)):
            yield from _of_found_zip(each)
    elif _is_zip(path):
        yield from _by_skill(_open_zip(path))
    elif _is_skill_file(path) and os.path.isfile(path):
        yield from (each for each in open_path(posixpath.dirname(path) or ".") if each.skill_file == path)
    else:
        _read_file(path)  # so that a wrong path is an error before anything is captured
        yield Project(path, _neighbours(posixpath.dirname(path)), [path], _read_file, is_one_file=True)


def _of_found_zip(path: str) -> Iterator[Project]:
    try:
        whole = _open_zip(path)
    except InputError as error:
        yield Project(path, [], [], _read_file, damage=str(error))
    else:
        yield from _by_skill(whole._replace(is_found_zip=True))


def _by_skill(whole: Project) -> Iterator[Project]:
    """Each skill with its own files, and then whatever lies outside them all."""
    skills = {posixpath.dirname(each): each for each in reversed(whole.files) if _is_skill_file(each)}
    files: dict[str | None, list[str]] = {}
    for file in whole.files:
        folder = posixpath.dirname(file)
        while folder not in skills and folder.strip("/"):
            folder = posixpath.dirname(folder)
        files.setdefault(folder if folder in skills else None, []).append(file)
    for folder in sorted(skills):
        yield whole._replace(
            name=folder or ".", files=files[folder], starts=files[folder], skill_file=skills[folder]
        )
    # A collection's own scripts are for building it.
    if len(skills) > 1 and None in files:
        note(f"{len(files[None]):,} of the files in {whole.name} are in no skill, and were not checked.")
    elif None in files or not skills:
        yield whole._replace(files=files.get(None, []), starts=files.get(None, []))


def _is_skill_file(path: str) -> bool:
    return posixpath.basename(path).lower() == "skill.md"


def _is_zip(path: str) -> bool:
    return path.lower().endswith((".zip", ".skill"))


def _read_file(path: str) -> bytes:
    if not os.path.isfile(path) and os.path.exists(path):
        raise InputError(f"Cannot read {path}: it is not a regular file.")
    return read_bytes(path, _FILE_LIMIT)


def _walk(root: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.")

    found: list[str] = []
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        # Skills may share a folder through links, so only one that leads back up is not entered.
        leads_up = (
            os.path.islink(folder)
            and folder != root
            and f"{os.path.realpath(os.path.dirname(folder))}{os.sep}".startswith(
                os.path.join(os.path.realpath(folder), "")
            )
        )
        is_environment = "pyvenv.cfg" in names or leads_up
        subfolders[:] = [] if is_environment else sorted(set(subfolders) - set(NOT_CONTENT))
        found += [
            posixpath.normpath(f"{folder.replace(os.sep, '/')}/{name}")
            for name in sorted(names)
            if not is_environment
        ]
        if len(found) > _MOST_FILES:
            raise InputError(
                f"{root} has more than the limit of {_MOST_FILES:,} files. Name a narrower folder."
            )
    return found


def _neighbours(folder: str) -> list[str]:
    """What a lone script can import from beside itself. It may well lie in a folder of unrelated things."""
    found = []
    for entry in os.scandir(folder or "."):
        path = posixpath.join(folder, entry.name)
        if entry.name.endswith(".py"):
            found.append(path)
        elif entry.name.isidentifier() and os.path.isdir(path) and os.access(path, os.R_OK):
            is_package = os.path.exists(f"{path}/__init__.py")
            found += (
                _walk(path)
                if is_package
                else [f"{path}/{name}" for name in os.listdir(path) if name.endswith(".py")]
            )
    return found


def _open_zip(path: str) -> Project:
    import zipfile
    import zlib

    damage = (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        RuntimeError,
        NotImplementedError,
    )
    data = read_bytes(path, _ZIP_LIMIT)
    # Counted before parsing, since the list of entries is itself held in memory.
    if data.count(b"PK\x01\x02") > _MOST_FILES:
        raise InputError(f"{path} has more than the limit of {_MOST_FILES:,} files.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except damage as error:
        raise InputError(f"{path} is not a valid zip: {error}.") from None
    if sum(each.file_size for each in archive.infolist()) > _EXPANDED_LIMIT:
        raise InputError(f"{path} expands past the limit of {_EXPANDED_LIMIT // MIB} MiB.")
    named = {
        path + posixpath.normpath("/" + each.filename.replace("\\", "/").lstrip("/")): each
        for each in archive.infolist()
        if each.filename[-1:] not in "/\\"
    }
    members = {
        name: each
        for name, each in named.items()
        if not {"__MACOSX", *NOT_CONTENT} & set(name[len(path) :].split("/"))
    }

    def read(name: str) -> bytes:
        if name not in members:
            raise InputError(f"Cannot read {name}: it is not in the zip.")
        if members[name].file_size > _FILE_LIMIT:
            raise InputError(f"{name} is larger than the limit of {_FILE_LIMIT // MIB} MiB.")
        # Only deflate is inflated a bounded piece at a time.
        if members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{path} uses a compression other than deflate. Zip it again with the defaults.")
        try:
            with archive.open(members[name]) as file:
                return file.read(_FILE_LIMIT + 1)
        except damage as error:
            raise InputError(f"{path} is not a valid zip: {error}.") from None

    return Project(
        path, sorted(members), sorted(members), read, archive=path, size=lambda name: members[name].file_size
    )
