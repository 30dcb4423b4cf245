"""The baseline is one line in the store: the name of a snapshot file beside it."""

from __future__ import annotations

import os

from harness_inspector.files.reading import read_bytes
from harness_inspector.files.writing import replace_file
from harness_probes.host import MIB

_POINTER = "baseline.txt"


def file_name(store: str) -> str | None:
    path = os.path.join(store, _POINTER)
    if not os.path.isfile(path):
        return None
    return os.path.basename(read_bytes(path, MIB).decode("utf-8-sig", "replace").strip()) or None


def point_at(store: str, path: str) -> None:
    replace_file(os.path.join(store, _POINTER), os.path.basename(path) + "\n")
