"""Reads one dist-info or egg-info entry. Nothing of the package is imported."""

from __future__ import annotations

import json
from typing import Any

from harness_probes.host import MIB, Host
from harness_probes.python import metadata
from harness_probes.python.imports import Folder, declared_names, find_imports, names_in_source_folder
from harness_probes.redact import public_url, scrub, well_formed

# The headers come first. The description after them is not needed, and can be huge.
_METADATA_START = 2 * MIB


class Distribution:
    def __init__(self, host: Host, folder: Folder, entry: str) -> None:
        self.folder, self.entry = folder, entry
        self.details: dict[str, Any] = {}
        self.problems: dict[str, str] = {}
        self._host = host
        self._info = f"{folder.path}/{entry}"

        headers = self._read_headers()
        self.has_metadata = bool(headers.get("name", [""])[0] and headers.get("version", [""])[0])
        if self.has_metadata:
            self.name, self.version = headers["name"][0], headers["version"][0]
        else:
            stem = folder.path.rpartition("/")[2] if entry == "EGG-INFO" else entry
            self.name, version = metadata.parse_folder_name(well_formed(stem))
            self.version = version or ""
            self.problems.setdefault("bad-metadata", f"{entry} gives no name and version.")
        try:
            self._describe(headers)
        except OSError as error:
            self.problems["bad-metadata"] = host.unreadable(error).reason

    def _read_headers(self) -> dict[str, list[str]]:
        is_wheel = self.entry.endswith(".dist-info")
        try:
            path = f"{self._info}/{'METADATA' if is_wheel else 'PKG-INFO'}"
            if not is_wheel and self._host.is_file(self._info):
                path = self._info
            headers = metadata.parse_headers(self._host.head(path, _METADATA_START) or b"")
        except OSError as error:
            self.problems["bad-metadata"] = self._host.unreadable(error).reason
            return {}
        if "\ufffd" in "".join(headers.get("summary", ())):
            self.problems["bad-encoding"] = f"The metadata in {self.entry} is not UTF-8."
        return headers

    def _describe(self, headers: dict[str, list[str]]) -> None:
        host, info = self._host, self._info
        requires = headers.get("requires-dist", [])
        if not requires and not self.entry.endswith(".dist-info"):
            requires = metadata.parse_requires_txt(host.text(f"{info}/requires.txt"))
        url = metadata.documentation_url(headers)
        summary = headers.get("summary", [""])[0]
        imports = find_imports(host, self.folder, info)
        self.details = {
            "name": self.name,
            "imports": imports.present,
            "summary": scrub(summary) if summary != "UNKNOWN" else None,
            "url": url and public_url(url),
            "requires": [metadata.without_url_secrets(each) for each in requires],
            "extras": headers.get("provides-extra"),
            "installer": scrub(host.text(f"{info}/INSTALLER").strip()[:40]),
        }
        source = self._editable_source()
        if source is not None:
            self._describe_editable(source, imports.pth_files)
        elif imports.missing:
            self.details["imports"] = imports.missing
            self.problems["broken"] = f"Its code is not on disk: {', '.join(imports.missing)}."

    def _editable_source(self) -> str | None:
        try:
            data = self._host.read(f"{self._info}/direct_url.json")
            direct = json.loads(data) if data else {}
            if not direct.get("dir_info", {}).get("editable"):
                self.details["notFromIndex"] = bool(direct)
                return None
            from urllib.parse import unquote

            path = unquote("/" + direct["url"].partition("://")[2].partition("/")[2])
        except (ValueError, AttributeError, KeyError):
            self.problems["bad-metadata"] = f"direct_url.json in {self.entry} is malformed."
            return None
        return path[1:] if self._host.windows else path

    def _describe_editable(self, source: str, pth_files: list[str]) -> None:
        from harness_probes.python.on_disk import pth_folders

        host = self._host
        names = declared_names(host, self._info)
        for pth_file in [] if names else pth_files:
            for path in pth_folders(host, f"{self.folder.path}/{pth_file}"):
                names += names_in_source_folder(host, path)
        self.details.update(editable=True, imports=sorted(set(names)))
        if not host.is_dir(source):
            self.problems["broken"] = f"It is an editable install, and {source} is gone."
