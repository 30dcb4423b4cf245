"""The checksum of a whole snapshot document, which holds however the JSON is laid out or encoded.

Working it out means encoding the document again. So the file ends in a second checksum, of the text
before it, and a file that is still byte for byte as it was written needs only that one.
"""

from __future__ import annotations

import hashlib
import re
from typing import Any

from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import digest

_KEYS = ("checksum", "textChecksum")
_ENDING = ',\n  "textChecksum": "sha256:{}"\n}}\n'
_ENDING_LENGTH = len(_ENDING.format("0" * 64))
_FIRST_RELEASE_WITH_ONE = (0, 2)


class Unmatched(str):
    """A checksum that its file did not match, or lacked. It is written back as it is, never renewed."""


class AsWritten(str):
    """The checksum of a file whose bytes are as written. It holds for any text with the same `ending`."""

    ending: str


def of(document: dict[str, Any]) -> str:
    return "sha256:" + digest({key: value for key, value in document.items() if key not in _KEYS})


def is_due(snapshot: Snapshot) -> bool:
    """Whether its file has to have one. An older file is given none: that would vouch for unchecked parts."""
    # Only other tools are named.
    release = "name" not in snapshot.tool and re.match(
        r"(\d{1,9})\.(\d{1,9})", snapshot.tool.get("version", "")
    )
    if release and (int(release[1]), int(release[2])) >= _FIRST_RELEASE_WITH_ONE:
        return True
    return bool(snapshot.checksum)


def checked(snapshot: Snapshot, document: dict[str, Any], content: bytes) -> str:
    """The checksum that the file states, as an `Unmatched` if it does not hold."""
    stated = snapshot.checksum
    if not is_due(snapshot):
        return stated
    as_written = AsWritten(stated)
    as_written.ending = ending(memoryview(content)[:-_ENDING_LENGTH])
    if content.endswith(as_written.ending.encode()):
        return as_written
    # PowerShell, for one, writes the same moment back in another spelling.
    actual = of({**document, "capturedAt": snapshot.captured_at})
    return stated if stated == actual else Unmatched(stated)


def ending(text_before: bytes | memoryview) -> str:
    return _ENDING.format(hashlib.sha256(text_before).hexdigest())
