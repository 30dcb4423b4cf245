"""Checks where a run will write, before it does any work. Both command lines go through here."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from harness_inspector.errors import InputError, shown
from harness_inspector.files.claims import Clash, claim_input, reserved
from harness_inspector.files.reading import read_start
from harness_inspector.files.writing import is_stream

_FILES = ("out", "junit")
_STORES = ("store", "out_dir")
# What probes read. Every other input is claimed as it is opened.
_INSPECTED = ("root", "skills_dir")
_READ_ONCE = ("tools", "policy", "old", "new", "snapshot", "snapshots")
_TITLES = rb"Harness snapshot|Snapshot diff|Snapshot matrix|Policy check|Fit|History|Baseline|Verification|Probes|For: |Show: "
_OUR_REPORT = (
    rb"\A(?:# )?(?:%b)\b|<title>(?:%b)\b|\"harness-inspector[\w/-]*\"|\A\{\s*\"(?:identical|status)\""
    % (_TITLES, _TITLES)
)
# How the rest of what we write starts: exports, schemas, pins and the JSON of the other verbs.
_OUR_DATA = rb'\A\{\s*"(?:bomFormat|schemaVersion|query)"|\A\{\s*"\$schema": "[^"]*",\s*"\$defs"|\A\[\s*\{(?!\s*"name": "[^"]*",\s*"version")\s*"(?:name|id)": "[^"]*",\s*"(?:capturedAt|name|version)"|\A\[\]\s*\Z|\A# (?:Captured|A starter policy)'
_ENOUGH_TO_RECOGNISE = 1024


@contextmanager
def guarded(options: Mapping[str, Any]) -> Iterator[None]:
    """`options` are those of any verb, by the names of its parameters."""
    if any(re.match(r"\w\w+://", path) for path in _given(options, *_FILES, *_STORES)):
        raise InputError("Outputs and stores are files and folders on this machine. Give a path, not a URL.")
    if options.get("root") == "-" and "-" in _given(options, *_READ_ONCE):
        raise InputError("--root - takes all of standard input, so give the other input as a file.")
    outputs = [path for path in _given(options, *_FILES) if path != "-" and not is_stream(path)]
    with reserved(outputs):
        for path in _given(options, *_INSPECTED):
            claim_input(path)
        if "-" in _given(options, "root", *_READ_ONCE):
            claim_input(0)
        for path in outputs:
            _check(path, options)
        yield


def _given(options: Mapping[str, Any], *names: str) -> list[str]:
    paths: list[str] = []
    for name in names:
        value = options.get(name) or ()
        paths += [value] if isinstance(value, str) else dict.fromkeys(value)
    return paths


def _check(output: str, options: Mapping[str, Any]) -> None:
    from harness_inspector.snapshot.outputs import protect_snapshot
    from harness_inspector.store import baseline, index, names

    path = os.path.realpath(output)
    start = read_start(path, _ENOUGH_TO_RECOGNISE) if os.path.isfile(path) else None
    folder, name = os.path.split(path)
    in_store = folder in map(os.path.realpath, _given(options, *_STORES))
    is_a_capture = start is not None and name.endswith(".json") and names.parse(name.removesuffix(".json"))
    if (is_a_capture or name in (baseline.NAME, index.NAME)) and (in_store or index.is_kept_in(folder)):
        raise Clash(output, "one of a store's own files")
    if start is None:
        return
    if not options.get("force"):
        protect_snapshot(output)
        _protect_other_work(output, start, is_junit=output == options.get("junit"))
    inspected = tuple(os.path.join(os.path.realpath(each), "") for each in _given(options, *_INSPECTED))
    if start and path.startswith(inspected) and not re.search(_OUR_REPORT, start):
        raise Clash(output, "a file of the folder that is being inspected")
    if _is_an_agents(output) or _is_an_agents(path):
        raise Clash(output, "a skill or a harness's settings, which a capture reads")


def _is_an_agents(path: str) -> bool:
    from harness_probes.agent.mcp_files import CLAUDE_SETTINGS, FILES, MORE_FILES

    slashed = "/" + path.replace(os.sep, "/")
    endings = ("/" + each.lstrip("~/") for each in (*FILES, *MORE_FILES, *CLAUDE_SETTINGS))
    return slashed.endswith(("/SKILL.md", *endings))


def _protect_other_work(output: str, start: bytes, is_junit: bool) -> None:
    """A slip such as `--out tools.json` for `--tools` must not cost the file."""
    is_a_bundle = output.endswith(".zip") and start.startswith(b"PK") and b"SKILL.md" in start
    is_ours = re.search(_OUR_REPORT, start) or re.search(_OUR_DATA, start) or is_a_bundle
    if start.strip() and not is_ours and not (is_junit and b"<testsuite" in start):
        raise InputError(
            f"{shown(output)} exists, and is not a report that this tool wrote. Choose another name, or replace it with --force."
        )
