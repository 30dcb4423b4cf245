"""Writes a file that the user named, unless that would destroy a snapshot."""

from __future__ import annotations

import os
import re

from harness_inspector.errors import InputError, shown
from harness_inspector.files.claims import refuse_clash
from harness_inspector.files.reading import read_start
from harness_inspector.files.writing import create_file, is_stream, replace_file
from harness_inspector.snapshot import loading


def write_output(path: str, content: str | bytes, force: bool = False) -> None:
    refuse_clash()
    if not os.path.lexists(path) and create_file(path, content):
        return
    if not force:
        protect_snapshot(path)
    replace_file(path, content)


def protect_snapshot(path: str) -> None:
    if not is_stream(path) and _holds_snapshot(os.path.realpath(path)):
        raise InputError(
            f"{shown(path)} holds an earlier snapshot. Choose another name, or replace it with --force."
        )


def _holds_snapshot(path: str) -> bool:
    """A damaged snapshot, or one from a later release, is still somebody's record."""
    if not os.path.isfile(path):
        return False
    content = read_start(path, loading.SIZE_LIMIT)
    # A report, which starts with its title or a tag, may quote anything.
    if re.match(rb"(?:# )?[A-Z][a-z ]*\r?\n|<!DOCTYPE|<\?xml", content):
        return False
    try:
        loading.parse(content, path)
    except loading.OtherJson:
        return False
    except InputError as error:
        return isinstance(error, loading.UnreadableSnapshot) or loading.has_traces_of_snapshot(content)
    return True
