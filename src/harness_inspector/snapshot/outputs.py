"""Writes a file that the user named, unless that would destroy a snapshot."""

from __future__ import annotations

import os

from harness_inspector.errors import InputError
from harness_inspector.files.writing import create_file, replace_file
from harness_inspector.snapshot import loading


def write_output(path: str, content: str | bytes, force: bool = False) -> None:
    if not os.path.lexists(path) and create_file(path, content):
        return
    if not force:
        protect_snapshot(path)
    replace_file(path, content)


def protect_snapshot(path: str) -> None:
    if not os.path.isfile(path):
        return
    try:
        loading.load(path)
    except loading.UnreadableSnapshot:
        pass  # a damaged snapshot, or one from a later release, is still somebody's record
    except InputError:
        return
    raise InputError(f"{path} holds an earlier snapshot. Choose another name, or replace it with --force.")
