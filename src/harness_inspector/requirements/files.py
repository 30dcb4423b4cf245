"""Reads pip's requirements files, with their includes."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from packaging.requirements import Requirement

from harness_inspector.requirements.parsing import parse_requirement

_INCLUDE = r"(?:-([rc])\s*|--(?:(r)equirement|(c)onstraint)[\s=]+)(.+)"
_PIP_OPTIONS = r"-[if]|--(?:(?:extra-)?index-url|no-index|find-links|trusted-host|pre|prefer-binary|require-hashes|use-feature|(?:no|only)-binary|all-releases|only-final)\b"
_MOST_FILES = 100


class Line(NamedTuple):
    file: str
    number: int
    requirement: Requirement | None  # None if the line names no package
    problem: str = ""  # why it is no valid line, if it is not
    is_constraint: bool = False


def read(path: str, read_file: Callable[[str], bytes]) -> Iterator[Line]:
    pending = [(path, False)]
    for file, constrains in pending:  # it grows as includes are met
        for number, text in _logical_lines(read_file(file)):
            include = re.fullmatch(_INCLUDE, text)
            if not include:
                yield from (
                    () if re.match(_PIP_OPTIONS, text) else [Line(file, number, *_parse(text), constrains)]
                )
            elif "://" in text or len(pending) > _MOST_FILES:
                yield Line(file, number, None, f"only local files can be included, and at most {_MOST_FILES}")
            else:
                target = posixpath.join(posixpath.dirname(file), include[4].strip("\"'").replace("\\", "/"))
                entry = posixpath.normpath(target), "c" in include.groups()[:3]
                pending += [] if entry in pending else [entry]


def _logical_lines(data: bytes) -> Iterator[tuple[int, str]]:
    # `pip freeze >` in Windows PowerShell writes UTF-16.
    lines = data.decode(json.detect_encoding(data), "replace").splitlines()
    start, pieces = 1, []
    for number, line in enumerate([*lines, ""], 1):
        line = re.sub(r"(?:^|\s)#.*", "", line).rstrip()
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            text = "".join(pieces).strip()
            yield from [(start, text)] if text else ()
            start, pieces = number + 1, []


def _parse(text: str) -> tuple[Requirement | None, str]:
    text = re.sub(
        r"^(?:-e\s*|--editable[\s=]+)", "", re.split(r"\s--(?:hash|config-settings)", text)[0]
    ).strip()
    is_location = re.match(
        r"[.~/\\]|[\w+]+://|file:|[A-Za-z]:[\\/]|[\w.-]+[/\\]|\S+\.(?:whl|zip|tar\.gz)$", text
    )
    if is_location:
        named = re.search(r"[#&]egg=([\w.-]+)", text) or re.search(
            r"(?:^|/)([\w.]+)-(\d[\w.!+]*)-[^/]*\.whl\b", text
        )
        if not named:
            return None, ""
        text = "==".join(named.groups()) + "".join(text.partition(" ;")[1:])
    requirement = parse_requirement(text)
    return requirement, "" if requirement else "not a valid requirement, such as pandas>=2.2"
