"""Runs the `console checked` blocks of a page, and puts what they really print in their place."""

import re
import shlex
import shutil
import tempfile
import textwrap
from difflib import SequenceMatcher
from pathlib import Path

from tests.support.cli import Inspector
from tests.support.rigs import ROOT

BLOCK = re.compile(r"(?ms)^( *)```console checked\n(.*?)^ *```$")
_LEFT_OUT = "..."
# A time, a fingerprint, or the size of the skill's zip.
_VARYING = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+Z|\b[0-9a-f]{12}\b|\d+ KiB")


def refreshed(page):
    """The commands of one page run in order, in a folder that holds a copy of examples/."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        shutil.copytree(ROOT / "examples", folder / "examples")
        inspector = Inspector(folder)

        def block(match):
            indent, lines = match[1], []
            for step in re.split(r"(?m)^\$ ", textwrap.dedent(match[2]))[1:]:
                command, *shown = step.splitlines()
                lines += [f"$ {command}", *updated(shown, _output(inspector, command).splitlines())]
            return textwrap.indent("\n".join(["```console checked", *lines, "```"]), indent)

        return BLOCK.sub(block, page)


def _output(inspector, command):
    program, *arguments = shlex.split(command)
    if program == "cat":
        return inspector.folder.joinpath(*arguments).read_text(encoding="utf-8")
    assert program == "harness-inspector", f"A checked block cannot run {program}."
    done = inspector(*arguments, code=None)
    assert done.returncode in (0, 1, 3), f"{command}\n{done.stderr}"
    return (done.stderr + done.stdout).rstrip().replace(str(inspector.folder), ".")


def updated(shown, real):
    """The real lines, but with `...` where the page leaves lines out, and with its own times and fingerprints."""
    real = [line.rstrip() for line in real]
    masked = ([_VARYING.sub("", line) for line in lines] for lines in (shown, real))
    result = []
    for kind, start, end, real_start, real_end in SequenceMatcher(None, *masked, False).get_opcodes():
        is_left_out = kind == "replace" and shown[start:end] == [_LEFT_OUT]
        result += shown[start:end] if kind == "equal" or is_left_out else real[real_start:real_end]
    return result
