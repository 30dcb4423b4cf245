"""Packages that install the same files, such as fpdf and fpdf2. The last one installed wins."""

from __future__ import annotations

import hashlib
import re
from base64 import urlsafe_b64encode
from typing import NamedTuple, Sequence

from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import RECORD_LIMIT

# The packages of one namespace may each bring such a file, and any of them will do.
_LARGEST_STUB = 400


class _File(NamedTuple):
    digest: str
    size: int


def overwritten_file(distribution: Distribution, module: str, rivals: Sequence[Distribution]) -> str | None:
    """Why the module is not this distribution's, if the largest file that they dispute is as a rival recorded it."""
    own = _recorded(distribution, module)
    # Builds of one release, such as OpenCV's with and without a GUI, stand in for one another.
    for rival in (each for each in rivals if each.version != distribution.version):
        theirs = _recorded(rival, module)
        disputed = [path for path in own.keys() & theirs.keys() if own[path] != theirs[path]]
        size, path = max(
            ((max(own[each].size, theirs[each].size), each) for each in disputed), default=(0, "")
        )
        content = (
            distribution.host.read(f"{distribution.folder.path}/{path}") if size > _LARGEST_STUB else None
        )
        if content and _digest(content) == theirs[path].digest:
            return f"Its {path} was overwritten by that of {rival.name} {rival.version}."
    return None


def _recorded(distribution: Distribution, module: str) -> dict[str, _File]:
    record = distribution.host.text(f"{distribution.info}/RECORD", RECORD_LIMIT)
    start = re.escape(module.replace(".", "/"))
    rows = re.findall(rf"(?m)^({start}(?:/[\w/]+)?\.py),sha256=([\w-]+),(\d{{1,12}})", record)
    return {path: _File(digest, int(size)) for path, digest, size in rows}


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
