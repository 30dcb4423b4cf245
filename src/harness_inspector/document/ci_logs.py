"""Keeps inspected text from being obeyed by a CI runner, which reads commands from a job's output.

GitHub's runner takes `::` after a line's leading space, and `##[` anywhere. Azure's takes `##vso[` anywhere.
"""

from __future__ import annotations

import re

# Both search as .NET does by default, which passes over invisible characters.
_GAP = r"[^\x00-\x7f]*"
_ANYWHERE = "(" + _GAP.join("##") + f"{_GAP}(?:{_GAP.join('vso')}{_GAP})?)" + r"\["
_AT_LINE_START = rf"(\n[^!-~\n]*):(?={_GAP}:.*:)"


def inert(text: str) -> str:
    """One character of each command is written as its escape, which in JSON means the same."""
    text = re.sub(_ANYWHERE, r"\1\\u005b", text)
    return re.sub(_AT_LINE_START, r"\1\\u003a", "\n" + text)[1:]
