"""Draws the README's terminal picture from what a command really prints."""

import io
import re
import sys
import tempfile
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

from tests.support.cli import Inspector
from tests.support.rigs import ROOT

PICTURE = ROOT / "docs" / "terminal.svg"
_ARGUMENTS = "diff examples/snapshots/before.json examples/snapshots/after.json"
_COLUMNS = 100
_AS_ON_A_TERMINAL = (
    "import sys; sys.stdout.isatty = lambda: True; from harness_inspector.__main__ import main; main()"
)
# rich's own template loads a font from another host, and links to its makers.
_TEMPLATE = re.sub(r"(?s) *(@font-face \{\{.*?\}\}|<!--.*?-->)\n", "", CONSOLE_SVG_FORMAT)


def drawn():
    with tempfile.TemporaryDirectory() as folder:
        inspector = Inspector(Path(folder), [sys.executable, "-X", "utf8", "-c", _AS_ON_A_TERMINAL])
        colours = {"FORCE_COLOR": 1, "TERM": "xterm", "COLUMNS": _COLUMNS}
        printed = inspector(*_ARGUMENTS.split(), code=1, cwd=ROOT, env=colours).stdout
    console = Console(file=io.StringIO(), record=True, width=_COLUMNS)
    console.print(Text(f"$ harness-inspector {_ARGUMENTS}"), Text.from_ansi(printed.rstrip()), sep="\n")
    return console.export_svg(title="harness-inspector", code_format=_TEMPLATE, unique_id="terminal")
