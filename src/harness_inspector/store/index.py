"""The store's `index.md`. Only the part between our two markers is ever rewritten."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from harness_inspector.document.markdown import escape
from harness_inspector.files.writing import replace_file
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.store import baseline, folder
from harness_probes.encoding import encode
from harness_probes.hosts.live import read_regular_file

NAME = "index.md"

_START, _END = b"<!-- harness-inspector index -->", b"<!-- end of harness-inspector index -->"
_OUR_TABLE = (
    rb"\s*(?:# Snapshots\s+)?(?:\| (?:Captured|---|\d{4}-[\d:T-]+Z) .*\|\r?\n)*(?:\s*Not listed: .*\n)*"
)


def is_kept_in(store: str) -> bool:
    try:
        return _START in read_regular_file(os.path.join(store, NAME), 1 << 40)
    except OSError:
        return False


def refresh(store: str) -> None:
    """Rewrites the index until the folder stops changing, so that writers need no lock."""
    path = os.path.join(store, NAME)
    written = None
    while (state := ({*folder.file_names(store), NAME}, baseline.file_name(store))) != written:
        written = state
        existing = b""
        with suppress(FileNotFoundError):
            existing = read_regular_file(path, 1 << 40)
        before, found, rest = existing.partition(_START)
        before += b"\n" if existing and not found else b""
        table = encode(_table(store, *state))
        replace_file(path, before + _START + table + _END + _notes_below(rest))


def _notes_below(after_start: bytes) -> bytes:
    _, found, notes = after_start.partition(_END)
    if found:
        return notes or b"\n"
    # With the end marker gone, only what is plainly ours is dropped.
    return b"\n" + re.sub(_OUR_TABLE, b"", after_start, count=1)


def _table(store: str, names: set[str], baseline_name: str | None) -> str:
    entries, unreadable, _ = folder.listing(store)
    lines = ["# Snapshots", "", "| Captured | Label | Fingerprint | Files |", "| --- | --- | --- | --- |"]
    for entry in reversed(entries):
        label = entry.header.label or ""
        label += " (baseline)" if f"{entry.stem}.json" == baseline_name else ""
        links = [
            f"[{extension}]({_as_link(entry.stem)}.{extension})"
            for extension in folder.EXTENSIONS
            if f"{entry.stem}.{extension}" in names
        ]
        cells = (
            entry.header.captured_at,
            escape(label.strip()),
            escape(short(entry.header.known_as)),
            " ".join(links),
        )
        lines.append(f"| {' | '.join(cells)} |")
    lines += [
        f"\nNot listed: {escape(message.replace(os.path.join(store, ''), ''))}" for message in unreadable
    ]
    return "\n\n" + "\n".join(lines) + "\n\n"


def _as_link(stem: str) -> str:
    if stem.isascii() and stem.replace("-", "").isalnum():
        return stem
    from urllib.parse import quote

    return quote(os.fsencode(stem))
