"""Finds a compact record in what an agent's memory has made of it: wrapped, fenced, quoted or labelled.

The checksum says which reading of the line breaks is right, so nothing is taken on a guess.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise, product
from typing import Any

from harness_inspector.snapshot.fields import Mangled
from harness_inspector.snapshot.formats import compact
from harness_inspector.snapshot.model import COMPACT_FORMAT

SIZE_LIMIT = 256 * 1024
_MOST_READINGS = 256
_MOST_BRACES = 4
_STRAIGHT = str.maketrans("\u201c\u201d\xa0", '"" ')


def find(text: str) -> dict[str, Any] | None:
    """None if the text holds no record. Raises Mangled if it holds one that cannot be read."""
    text = text.translate(_STRAIGHT).replace("\r\n", "\n")
    squeezed = re.sub(r"[\s>\\]", "", text)
    count = squeezed.count(f'"format":"{COMPACT_FORMAT}"')
    if not count or '"hostFingerprint"' in squeezed:
        return None
    if count > 1:
        raise Mangled(f"stands with {count - 1} more. Give one record at a time")
    if '\\"' in text:  # it was saved as a string inside other JSON
        text = text.replace('\\"', '"').replace("\\n", "\n")
    for reading in _readings(text):
        for brace in islice(re.finditer(r'\{\s*"', reading), _MOST_BRACES):
            with suppress(ValueError, RecursionError):
                data = json.JSONDecoder(strict=False).raw_decode(reading, brace.start())[0]
                if compact.is_exact(data):
                    return dict(data)
    raise Mangled(compact.NOT_EXACT)


def _readings(text: str) -> Iterator[str]:
    yield text
    lines = text.split("\n")
    braces = [number for number, line in enumerate(lines) if "{" in line or "}" in line]
    if len(braces) < 2:
        return
    lines = lines[braces[0] : braces[-1] + 1]
    width = max(map(len, lines[1:]))
    margin = min(len(line) - len(line.lstrip("> \t")) for line in lines[1:] if line)
    bare = [lines[0], *(line[margin:] for line in lines[1:])]
    # Cut at a fixed width, where only a lost space leaves a line short.
    yield "".join(bare)
    yield "".join(each + (" " if len(line) < width else "") for line, each in zip(lines, bare, strict=True))
    choices = [_joints(*pair, width - margin) for pair in pairwise(bare)]
    for joints in islice(product(*choices), _MOST_READINGS):
        yield "".join(line + joint for line, joint in zip(bare, (*joints, ""), strict=True))


def _joints(line: str, following: str, width: int) -> Sequence[str]:
    """Wrapping by words breaks at a space, after a hyphen, or inside a word that is longer than a line."""
    if line.endswith("-"):
        return ("",)
    word = line.rpartition(" ")[2] + following.partition(" ")[0]
    return ("", " ") if len(line) >= width and len(word) > width else (" ",)
