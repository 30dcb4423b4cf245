"""Turns `--format` and `--out` into output."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from typing import Any

from harness_inspector.commands.console import note
from harness_inspector.document import formats
from harness_inspector.document.ci_logs import inert
from harness_inspector.document.model import Document
from harness_inspector.errors import InputError, shown
from harness_inspector.files.writing import is_stream

VIEW_FORMATS = (*formats.RENDERERS, "json")

_BY_EXTENSION = {
    ".json": "json",
    ".md": "md",
    ".markdown": "md",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
}


def format_of(path: str) -> str | None:
    return _BY_EXTENSION.get(os.path.splitext(path)[1].lower())


def choose(option: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InputError(f"Unknown {option} {shown(value)!r}. Choose from: {', '.join(choices)}.")
    return value


def choose_format(format: str | None, out: str | None, choices: Sequence[str]) -> str:
    """The format that was named, or else the one that the output's extension implies."""
    return choose("format", format or format_of(out or "") or "text", choices)


def deliver(content: Document | str, out: str | None, force: bool = False) -> Document | str:
    """Write to the file if there is one, and give what is left for standard output."""
    if out is None or out == "-":
        return content
    write_file(out, content if isinstance(content, str) else formats.render(content, "text"), force)
    note(f"Wrote {out}")
    return ""


def write_file(path: str, content: str, force: bool) -> None:
    from harness_inspector.snapshot.outputs import write_output

    write_output(path, inert(content) if is_stream(path) else content, force)


def present(format: str, document: Callable[[], Document], data: Callable[[], Any]) -> Document | str:
    """Text stays a document, since a terminal shows it richly."""
    if format == "json":
        return json.dumps(data(), indent=2) + "\n"
    return document() if format == "text" else formats.render(document(), format)


def comma_list(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]
