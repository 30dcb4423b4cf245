"""The baseline is one line in the store: the name of a snapshot file beside it."""

from __future__ import annotations

import os

from harness_inspector.errors import InputError, shown
from harness_inspector.files.reading import read_bytes
from harness_inspector.files.writing import replace_file
from harness_probes.encoding import decode_file
from harness_probes.hosts.files import MIB

NAME = "baseline.txt"


def file_name(store: str) -> str | None:
    path = os.path.join(store, NAME)
    if not os.path.isfile(path):
        return None
    lines = decode_file(read_bytes(path, MIB)).strip().splitlines()
    return "\n".join(map(os.path.basename, lines)) or None


def path_in(store: str) -> str:
    name = file_name(store)
    if name is None:
        raise InputError(
            f"{shown(store)} has no baseline. Set one with `baseline latest --store {shown(store)}`."
        )
    if "\n" in name:
        raise InputError(
            f"{os.path.join(store, NAME)} has several lines, as after a merge conflict."
            " Set the baseline again with `baseline SNAPSHOT`."
        )
    return os.path.join(store, name)


def point_at(store: str, path: str) -> None:
    replace_file(os.path.join(store, NAME), os.path.basename(path) + "\n")
