"""Opens a snapshot file of any format that we know, and says what anything else looks like."""

from __future__ import annotations

import json
import os
import re
import time
from typing import Any

from harness_inspector.errors import InputError
from harness_inspector.files.reading import check_nesting, display_name, parse_json, read_bytes, too_deep
from harness_inspector.snapshot import checksum
from harness_inspector.snapshot.fields import Malformed, Mangled
from harness_inspector.snapshot.formats import native
from harness_inspector.snapshot.model import COMPACT_FORMAT, FORMAT, TIME_FORMAT, Snapshot
from harness_probes import families
from harness_probes.encoding import decode

SIZE_LIMIT = native.SIZE_LIMIT
# An input at the limit lies a few levels further down once it is inside a finding.
_NESTING_ROOM = 10
_INVENTORIES = tuple(row for row in families.TABLE.values() if row.purl or (row.long and not row.lists))

_LOOKS_BY_START = {
    b"#": "Markdown, such as a report. Give the .json file beside it",
    b"<": "HTML or XML, such as a report. Give the .json file beside it",
    b"```": "text in a Markdown code fence. Give only what is inside it",
    b"PK": "a zip archive",
    b"\x1f\x8b": "a gzip archive",
}
_LOOKS_BY_KEY = {
    "changes": "a diff",
    "bomFormat": "a CycloneDX bill of materials",
    "$defs": "a JSON Schema",
    "$schema": "a JSON Schema",
    "tools": "a tool list, which goes to `capture --tools`",
    "rules": "the result of a policy check",
}
# Keys that come early in one of the formats, whether or not an editor has sorted them.
_TRACES = (
    rb'"(?:format"\s*:\s*"harness-|(?:findings|capabilities|pythonLibraries|snapshotId|hostFingerprint)"\s*:)'
)


class OtherJson(InputError):
    """The file is sound JSON that has nothing to do with snapshots."""


class UnreadableSnapshot(InputError):
    """The file is a snapshot, but not one that can be opened."""


class MangledRecord(UnreadableSnapshot):
    """A compact record that fails its checksum. Nothing in it can be trusted."""


def load(path: str) -> Snapshot:
    """A file that the user named. Only such a file may be a package list: in a store it is just another file."""
    content, name = read_bytes(path, SIZE_LIMIT), display_name(path)
    try:
        return parse(content, name)
    except InputError:
        from harness_inspector.snapshot.formats import package_list

        if record := _remembered(content, name):
            return parse(json.dumps(record).encode(), name)
        if (
            len(content) > package_list.SIZE_LIMIT
            or has_traces_of_snapshot(content)
            or _has_conflict(content)
        ):
            raise
        snapshot = package_list.parse(content, name, _saved_at(path))
        if snapshot is None:
            raise
        return _converted(snapshot)


def _remembered(content: bytes, name: str) -> dict[str, Any] | None:
    from harness_inspector.snapshot.formats import remembered

    if len(content) > remembered.SIZE_LIMIT or _has_conflict(content):
        return None
    try:
        return remembered.find(decode(content))
    except Mangled as error:
        raise _mangled(name, error) from None


def _mangled(name: str, error: Mangled) -> MangledRecord:
    return MangledRecord(f"{name} is a compact record that {error}.")


def _saved_at(path: str) -> str:
    """A package list has no time of its own. One that is piped in is of now."""
    now = time.time()
    written = now if path == "-" else os.path.getmtime(path)
    return time.strftime(TIME_FORMAT, time.gmtime(max(min(written, now), 0)))


def _has_conflict(content: bytes) -> bool:
    return bool(re.search(rb"(?m)^<{7} ", content))


def parse(content: bytes, name: str) -> Snapshot:
    start = content[:64].lstrip()
    look = next((look for magic, look in _LOOKS_BY_START.items() if start.startswith(magic)), None)
    try:
        if look or not content or content.isspace():
            raise InputError(f"{name} is not a snapshot. It looks like {look or 'an empty file'}.")
        data = parse_json(content, name)
    except InputError:
        if _has_conflict(content):
            raise InputError(f"{name} has a merge conflict. Keep one side of it, whole.") from None
        raise
    try:
        snapshot = _parse_known(data, content, name)
    except RecursionError:
        raise too_deep(name) from None
    except Mangled as error:
        raise _mangled(name, error) from None
    except Malformed as error:
        raise UnreadableSnapshot(f"{name} is not a valid snapshot: {error}.") from None
    nested = [each.value for each in snapshot.findings if type(each.value) in (dict, list)]
    # Reports read only known details of the long inventories, and put all others into words.
    nested += [each.details for each in snapshot.findings if not each.id.startswith(_INVENTORIES)]
    check_nesting([*nested, snapshot.options, snapshot.imported], name, _NESTING_ROOM)
    return snapshot


def has_traces_of_snapshot(content: bytes) -> bool:
    """Whether a file that does not open is a damaged snapshot."""
    # Without its zero bytes, UTF-16 shows the same keys.
    return bool(re.search(_TRACES, content.replace(b"\0", b"")))


def _converted(snapshot: Snapshot) -> Snapshot:
    """Gives our checksum to a snapshot of another format, whose own check was made as it was read."""
    snapshot.checksum = checksum.of(native.to_json(snapshot))
    return snapshot


def _parse_known(data: Any, content: bytes, name: str) -> Snapshot:
    if not isinstance(data, dict):
        look = "a JSON list" if isinstance(data, list) else "a single JSON value"
    elif data.get("format") == FORMAT:
        snapshot = native.parse(data)
        snapshot.checksum = checksum.checked(snapshot, data, content)
        return snapshot
    elif data.get("format") == COMPACT_FORMAT:
        from harness_inspector.snapshot.formats import compact

        return _converted(compact.parse(data))
    elif "schemaVersion" in data and ("pythonLibraries" in data or "capabilities" in data):
        from harness_inspector.snapshot.formats import explorer_import

        return _converted(explorer_import.parse(data))
    elif re.fullmatch(r"harness-inspector[\w-]*/\d+", str(data.get("format"))):
        raise UnreadableSnapshot(
            f"{name} has the newer format {data['format']}. Upgrade harness-inspector to open it."
        )
    elif data.keys() >= {"findings", "probes", "capturedAt"}:
        raise Malformed(f'"format" should be {FORMAT}')
    else:
        unknown = (
            f"a JSON object with the keys {', '.join(list(data)[:5]):.100}"
            if data
            else "an empty JSON object"
        )
        look = next((look for key, look in _LOOKS_BY_KEY.items() if key in data), unknown)
    raise OtherJson(f"{name} is not a snapshot. It looks like {look}.")
