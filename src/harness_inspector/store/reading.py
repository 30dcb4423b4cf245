"""Reads a store's snapshots in order, and parses a body that repeats only once."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import fields
from typing import NamedTuple

from harness_inspector.errors import InputError
from harness_inspector.files.reading import display_name, read_bytes
from harness_inspector.snapshot import checksum, loading
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.formats import native
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import canonical_json
from harness_inspector.store import environments, folder

# So that a long history takes no more memory than a short one.
_MOST_BODIES_KEPT = 8
# Free disk space and the like differ in every capture, and no history shows them.
_HOST_DETAILS = re.compile(rb'(\n    \{"id": "host\.[^\n]*?), "details": [^\n]*')
_HEADER_FIELDS = [each.name for each in fields(Snapshot) if each.name not in ("probes", "findings")]


class Capture(NamedTuple):
    name: str
    environment: str
    snapshot: Snapshot
    edited: bool
    body: str  # the name of a capture that is the same in all but its time, label, seals and host details


def captures(entries: Sequence[folder.Entry], warn: Callable[[str], None]) -> Iterator[Capture]:
    environment = environments.by_path(entries)
    recent: dict[Hashable, Capture] = {}
    for entry in entries:
        try:
            content = read_bytes(entry.path, loading.SIZE_LIMIT)
            header, key = _taken_apart(content)
            twin = recent.pop(key, None)
            if header and twin:
                snapshot, body = _with_header(twin.snapshot, header), twin.body
            else:
                snapshot, body = loading.parse(content, display_name(entry.path)), entry.stem
        except InputError as error:
            warn(f"Left out: {error}")
            continue
        capture = Capture(entry.stem, environment[entry.path], snapshot, bool(tampering(snapshot)), body)
        if header:
            recent[key] = capture
        if len(recent) > _MOST_BODIES_KEPT:
            del recent[next(iter(recent))]
        yield capture


def _taken_apart(content: bytes) -> tuple[Snapshot | None, Hashable]:
    """The header, and a key for all the rest. There is neither if only the full reader can judge the file."""
    header = folder.native_header(content)
    if header is None:
        return None, None
    body = content.partition(native.END_OF_HEADER.encode())[2]
    if checksum.is_due(header):
        header.checksum = checksum.checked(header, {}, content)
        if not isinstance(header.checksum, checksum.AsWritten):
            return None, None
        body = _HOST_DETAILS.sub(rb"\1", body.removesuffix(header.checksum.ending.encode()))
    return header, (
        canonical_json(
            [header.host_fingerprint, header.tool, header.target, header.options, header.imported]
        ),
        body,
    )


def _with_header(twin: Snapshot, header: Snapshot) -> Snapshot:
    # A copy keeps what was worked out from the findings, such as their actual fingerprints.
    snapshot = copy(twin)
    for name in _HEADER_FIELDS:
        setattr(snapshot, name, getattr(header, name))
    return snapshot
