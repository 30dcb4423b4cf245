"""Reads pip's requirements files, with their includes."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from packaging.markers import Marker
from packaging.requirements import Requirement

from harness_inspector.requirements.lines import Include, Wanted, parse_line

_COMMENT = r"(?:^|\s)#.*"
_MOST_FILES = 100


class Line(NamedTuple):
    file: str
    number: int
    requirement: Requirement | None  # None if the line names no package
    problem: str = ""  # why it is no valid line, if it is not
    is_constraint: bool = False
    marker: Marker | None = None  # a line may have one although it names no package


def read(path: str, read_file: Callable[[str], bytes]) -> Iterator[Line]:
    pending = [(path, False)]
    for file, constrains in pending:  # it grows as includes are met
        for number, text in _logical_lines(read_file(file)):
            try:
                found = parse_line(text)
            except ValueError as error:
                yield Line(file, number, None, str(error), constrains)
                continue
            if isinstance(found, Wanted):
                yield Line(file, number, found.requirement, "", constrains, found.marker)
            elif isinstance(found, Include):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(file), found.path))
                if (target, found.constrains) in pending:
                    continue
                if len(pending) > _MOST_FILES:
                    yield Line(file, number, None, f"at most {_MOST_FILES} files can be included")
                else:
                    pending.append((target, found.constrains))


def _logical_lines(data: bytes) -> Iterator[tuple[int, str]]:
    """As in pip, lines are joined first, so a comment after a requirement can run on to the next line."""
    # `pip freeze >` in Windows PowerShell writes UTF-16.
    lines = data.decode(json.detect_encoding(data), "replace").splitlines()
    start, pieces = 1, []
    for number, line in enumerate([*lines, ""], 1):
        if line.lstrip().startswith("#"):
            line = ""
        elif not re.search(_COMMENT, line):
            line = line.rstrip()
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            text = re.sub(_COMMENT, "", "".join(pieces)).strip()
            if text:
                yield start, text
            start, pieces = number + 1, []
