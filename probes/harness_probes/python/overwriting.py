"""Packages that install the same files, such as fpdf and fpdf2. The last one installed wins."""

from __future__ import annotations

import hashlib
import re
from base64 import urlsafe_b64encode
from typing import Sequence

from harness_probes.python.distribution import Distribution
from harness_probes.python.imports import RECORD_LIMIT

# The packages of one namespace may each bring such a file, and any of them will do.
_LARGEST_STUB = 400


def overwritten_file(distribution: Distribution, module: str, rivals: Sequence[Distribution]) -> str | None:
    """Why the module is not this distribution's, if its main file is as one of the rivals recorded it."""
    recorded = _recorded(distribution, module)
    content = recorded and distribution.host.read(f"{distribution.folder.path}/{recorded[1]}")
    if not (recorded and content) or max(len(content), int(recorded[3])) <= _LARGEST_STUB:
        return None
    digest = urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    for rival in rivals if digest != recorded[2] else ():
        theirs = _recorded(rival, module)
        if theirs and theirs[2] == digest:
            return f"Its {recorded[1]} was overwritten by that of {rival.name} {rival.version}."
    return None


def _recorded(distribution: Distribution, module: str) -> re.Match[str] | None:
    record = distribution.host.text(f"{distribution.info}/RECORD", RECORD_LIMIT)
    path = re.escape(module.replace(".", "/"))
    return re.search(rf"(?m)^({path}(?:/__init__)?\.py),sha256=([\w-]+),(\d{{1,12}})", record)
