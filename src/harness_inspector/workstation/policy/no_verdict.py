"""A `check` that ends without a verdict says so in its files, where CI would else find the last run's."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from harness_inspector.commands.console import explained
from harness_inspector.document import formats
from harness_inspector.document.model import Bad, Document, Paragraph, Verbatim, printable_lines
from harness_inspector.errors import InputError
from harness_inspector.files.claims import Clash
from harness_inspector.files.reading import read_start
from harness_inspector.files.writing import is_stream, replace_file
from harness_probes.encoding import decode

_TITLE = "Policy check"
_HEADLINE = "(?:Passed|Failed|Not verified|No verdict)"
_EARLIER_VERDICTS = {
    "junit": r"(?s)(?:<\?xml.*?\?>)?\s*<testsuite",
    "json": r'\{\s*"status": ?"(?:pass|fail|unverified|error)"',
    "html": rf"(?s)<!DOCTYPE html>.*<title>{_TITLE}",
    "md": rf"# {_TITLE}\n\n\**{_HEADLINE}",
    "text": rf"{_TITLE}\n\n{_HEADLINE}",
}
_ENOUGH_TO_RECOGNISE = 1024


def record(options: Mapping[str, Any], error: BaseException) -> None:
    """Only a verdict is replaced. Any other file may be an input that the run did not get as far as."""
    message = explained(error)
    for option in ("junit", "out"):
        path = options.get(option)
        if not path or path == "-" or "://" in path or is_stream(path):
            continue
        with suppress(InputError):  # the first error is the one to tell
            if os.path.exists(path):
                format = _format_of_verdict(path)
            else:
                format = "junit" if option == "junit" and not isinstance(error, Clash) else None
            if format:
                replace_file(path, _render(message, format))


def _format_of_verdict(path: str) -> str | None:
    start = decode(read_start(path, _ENOUGH_TO_RECOGNISE))
    return next((format for format, look in _EARLIER_VERDICTS.items() if re.match(look, start)), None)


def _render(message: str, format: str) -> str | bytes:
    if format == "junit":
        return _junit(printable_lines(message))
    if format == "json":
        return json.dumps({"status": "error", "error": message}, indent=2) + "\n"
    headline = Paragraph([Bad("No verdict"), ": the check could not be run."])
    return formats.render(Document(_TITLE, [headline, Verbatim(message)]), format)


def _junit(lines: list[str]) -> bytes:
    from xml.etree import ElementTree

    totals = {"name": "harness-inspector", "tests": "1", "failures": "0", "errors": "1", "skipped": "0"}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    case = ElementTree.SubElement(suite, "testcase", classname="check", name="the check runs", time="0")
    ElementTree.SubElement(case, "error", message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
