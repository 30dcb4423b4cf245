"""Reads one dist-info or egg-info entry. Nothing of the package is imported."""

from __future__ import annotations

import json
import re
from typing import Any

from harness_probes import families
from harness_probes.encoding import well_formed
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.python import metadata
from harness_probes.python.details import PackageDetails
from harness_probes.python.imports import (
    RECORD_LIMIT,
    Folder,
    declared_names,
    find_imports,
    names_in_source_folder,
)
from harness_probes.redact import public_url, scrub

# The headers come first. The description after them is not needed, and can be huge.
_METADATA_START = 2 * MIB


@once_per_host
def read_folder(host: Host, path: str) -> tuple[Folder, list[Distribution]]:
    """A folder, zip or egg that may be on a search path, and the distributions in it."""
    folder = Folder(host, path)
    # setuptools puts a placeholder for editable installs on the path.
    is_zipped = (
        not folder.entries and not metadata.module_name(path.rpartition("/")[2]) and host.is_file(path)
    )
    if is_zipped:
        from harness_probes.python.zipped import ZipHost

        host = ZipHost(host, path)
        folder = Folder(host, path)
    # A name that starts with a tilde is what an interrupted pip leaves.
    entries = [each for each in folder.entries if is_metadata(each) and each[0] not in "~."]
    return folder, [Distribution(host, folder, entry, is_zipped) for entry in entries]


def is_metadata(entry: str) -> bool:
    return entry.lower().endswith((".dist-info", ".egg-info")) or entry == "EGG-INFO"


def _frozen_url(direct: dict[str, Any]) -> str:
    url = str(direct.get("url", ""))
    if "vcs_info" in direct:
        return f"{direct['vcs_info'].get('vcs')}+{url}@{direct['vcs_info'].get('commit_id')}"
    archive = direct.get("archive_info", {})
    checksum = archive.get("hashes", {}).get("sha256")
    return f"{url}#sha256={checksum}" if checksum else f"{url}#{archive.get('hash', '')}"


class Distribution:
    def __init__(self, host: Host, folder: Folder, entry: str, is_zipped: bool) -> None:
        self.folder, self.entry = folder, entry
        self.is_zipped = is_zipped
        self.details = PackageDetails()
        self.source_url = ""  # as `pip freeze` writes it; it may hold a token
        self.problems: dict[str, str] = {}
        self.problems_since = 0  # the first version of the probe to see its problems, if that is a late one
        self.host = host
        self.info = f"{folder.path}/{entry}"

        headers = self._read_headers()
        self.has_metadata = bool(headers.get("name", [""])[0] and headers.get("version", [""])[0])
        if self.has_metadata:
            self.name, self.version = headers["name"][0], headers["version"][0]
        else:
            stem = folder.path.rpartition("/")[2] if entry == "EGG-INFO" else entry
            self.name, version = metadata.parse_folder_name(well_formed(stem))
            self.version = version or ""
            if not self.problems:
                self.problems["bad-metadata"] = f"{entry} gives no name and version."
        try:
            self._describe(headers)
        except OSError as error:
            self._note_unread(error)

    @property
    def is_usable(self) -> bool:
        return not {"broken", "unreadable"} & set(self.problems)

    def _note_unread(self, error: OSError) -> None:
        # In a running sandbox, what is closed to the probes is closed to its programs.
        is_closed = isinstance(error, PermissionError) and self.host.process
        self.problems["unreadable" if is_closed else "bad-metadata"] = self.host.unreadable(error).reason

    def _read_headers(self) -> dict[str, list[str]]:
        host, info = self.host, self.info
        try:
            # In importlib.metadata's order, whatever the entry is called.
            data = host.head(f"{info}/METADATA", _METADATA_START) or host.head(
                f"{info}/PKG-INFO", _METADATA_START
            )
            if not data and host.is_file(info):
                data = host.head(info, _METADATA_START)
            headers = metadata.parse_headers(data or b"")
        except OSError as error:
            self._note_unread(error)
            return {}
        if "\ufffd" in "".join(headers.get("summary", ())):
            self.problems["bad-encoding"] = f"The metadata in {self.entry} is not UTF-8."
        return headers

    def _describe(self, headers: dict[str, list[str]]) -> None:
        host, info = self.host, self.info
        requires = headers.get("requires-dist", [])
        extras = headers.get("provides-extra")
        if not requires:
            requires = metadata.parse_requires_txt(host.text(f"{info}/requires.txt"))
            extras = extras or sorted(set(re.findall(r'extra == "(.*)"', "\n".join(requires))))
        url = metadata.documentation_url(headers)
        summary = headers.get("summary", [""])[0]
        imports = find_imports(host, self.folder, info)
        self.details = PackageDetails(
            name=self.name,
            imports=imports.present,
            summary=scrub(summary) if summary != "UNKNOWN" else "",
            url=(url and public_url(url)) or "",
            requires=[metadata.without_url_secrets(each) for each in requires],
            extras=extras or (),
            installer=scrub(host.text(f"{info}/INSTALLER").strip()[:40]),
        )
        if host.is_an_image:
            record = host.text(f"{info}/RECORD", RECORD_LIMIT)
            # A system's own packages come without one.
            self.details.noRecord = not record and self.details.installer in ("pip", "uv")
            scripts = re.findall(r"(?m)^[./]+/bin/([\w.+-]+),", record)
            self.details.brings = [families.PROGRAM + each for each in scripts]
        source = self._editable_source()
        if source is not None:
            self._describe_editable(source, imports.pth_files)
        elif imports.missing:
            self.details.imports = imports.missing
            self.problems["broken"] = f"Its code is not on disk: {', '.join(imports.missing)}."

    def _editable_source(self) -> str | None:
        try:
            data = self.host.read(f"{self.info}/direct_url.json")
            direct = json.loads(data) if data else {}
            if not direct.get("dir_info", {}).get("editable"):
                self.details.notFromIndex = bool(direct)
                self.source_url = _frozen_url(direct)
                return None
            from urllib.parse import unquote

            path = unquote("/" + direct["url"].partition("://")[2].partition("/")[2])
        except (ValueError, AttributeError, KeyError, TypeError):
            self.problems["bad-metadata"] = f"direct_url.json in {self.entry} is malformed."
            return None
        return path[1:] if self.host.windows else path

    def _describe_editable(self, source: str, pth_files: list[str]) -> None:
        from harness_probes.python.site_hooks import pth_folders

        host = self.host
        folders = [path for each in pth_files for path in pth_folders(host, f"{self.folder.path}/{each}")]
        declared = declared_names(host, self.info)
        names = declared or [name for path in folders for name in names_in_source_folder(host, path)]
        self.details.editable, self.details.imports = True, sorted(set(names))
        # setuptools may map each name to its folder, in a module of its own.
        finder = f"__editable___{re.sub(r'[^A-Za-z0-9]', '_', self.entry.rpartition('.')[0])}_finder.py"
        mapping = re.search(r"(?m)^MAPPING\b.*", host.text(f"{self.folder.path}/{finder}"))
        places = re.findall(r": '([^']+)'", mapping[0]) if mapping else []
        places += [f"{path}/{name}" for path in folders for name in declared]
        if not host.is_dir(source):
            self.problems["broken"] = f"It is an editable install, and {source} is gone."
        elif (places and not any(host.exists(each + end) for each in places for end in ("", ".py"))) or (
            folders
            and not any(
                name.endswith(".py") or name.isidentifier() for path in folders for name in host.names(path)
            )
        ):
            self.problems["broken"] = f"It is an editable install, and its code is gone from {source}."
