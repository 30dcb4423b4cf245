"""Turns `--format` and `--out` into output."""

import json
import os
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from harness_inspector.commands.console import OK, Result
from harness_inspector.commands.options import Force, Out, format_option
from harness_inspector.document import formats
from harness_inspector.document.ci_logs import inert
from harness_inspector.document.model import Document
from harness_inspector.files.writing import is_stream
from harness_inspector.notices import note

_BY_EXTENSION = {
    ".json": "json",
    ".md": "md",
    ".markdown": "md",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
}


class Output(NamedTuple):
    """The options of a verb that prints a report."""

    format: Annotated[str | None, format_option((*formats.RENDERERS, "json"))] = None
    out: Out = None
    force: Force = False

    @property
    def chosen_format(self) -> str:
        return self.format or format_of(self.out or "") or "text"

    def give(self, document: Callable[[], Document], data: Callable[[], Any], exit_code: int = OK) -> Result:
        format = self.chosen_format
        content: Document | str
        if format == "json":
            content = json.dumps(data(), indent=2) + "\n"
        else:
            # Text stays a document, since a terminal shows it richly.
            content = document() if format == "text" else formats.render(document(), format)
        return Result(deliver(content, self.out, self.force), exit_code)


def format_of(path: str) -> str | None:
    return _BY_EXTENSION.get(os.path.splitext(path)[1].lower())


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
