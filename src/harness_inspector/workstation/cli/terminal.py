"""Shows a document on a terminal, with rich. Text goes in as `Text`, so it is never read as markup."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import Any, TextIO, cast

from rich import box, table
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from harness_inspector.document import text
from harness_inspector.document.ci_logs import inert
from harness_inspector.document.model import (
    Badge,
    Block,
    Code,
    Document,
    Facts,
    Fold,
    Line,
    Names,
    Paragraph,
    Table,
    Verbatim,
    parts,
    printable,
    printable_lines,
)

_TONES = {"good": "green", "bad": "bold red", "unknown": "yellow", "neutral": "blue"}
# Laying out a table takes rich about a millisecond a row.
_MOST_ROWS_LAID_OUT = 300


class _InertStream:
    """CI jobs have terminals too, and only what rich writes shows where its lines start."""

    def write(self, text: str) -> int:
        return sys.stdout.write(inert(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stdout, name)


def show(document: Document) -> None:
    console = Console(file=cast(TextIO, _InertStream()), highlight=False)
    console.print(Text(printable(document.title), "bold"), *_blocks(document.lead), sep="\n")
    for section in text.unfolded_sections(document):
        console.print()
        console.print(Rule(Text(printable(section.title), "bold"), align="left", style="dim"))
        console.print(Group(*_blocks(section.blocks)))


def _blocks(blocks: Sequence[Block]) -> Iterator[RenderableType]:
    for block in blocks:
        if isinstance(block, Table) and block.title:
            yield Text(printable(block.title), "bold")
        match block:
            case Paragraph():
                yield _line(block.line)
            case Facts():
                grid = table.Table.grid(padding=(0, 2))
                grid.add_column(style="dim", no_wrap=True)
                grid.add_column(overflow="fold")
                for label, value in block.rows:
                    grid.add_row(_line(label), _line(value))
                yield grid
            case Table() if len(block.rows) > _MOST_ROWS_LAID_OUT:
                yield Text("\n".join(text.aligned([block.columns, *block.rows])))
            case Table():
                columns = (table.Column(_line(title), overflow="fold") for title in block.columns)
                laid_out = table.Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
                for row in block.rows:
                    laid_out.add_row(*map(_line, row))
                yield Padding(laid_out, (0, 0, 1, 0), expand=False)
            case Names():
                yield _line(", ".join(block.names))
            case Verbatim():
                colours = {"+": "green", "-": "red"} if block.is_diff else {}
                yield from (
                    Text(f"    {line}", colours.get(line[:1], "")) for line in printable_lines(block.text)
                )
            case Fold(optional=True):
                pass
            case Fold() if text.stays_folded(block):
                yield _line(block.summary) + Text(text.FOLDED, "dim")
            case Fold():
                yield _line(block.summary)
                yield Padding(Group(*_blocks(block.blocks)), (0, 0, 0, 2), expand=False)


def _line(line: Line) -> Text:
    return Text.assemble(*((printable(part), _style(part)) for part in parts(line)))


def _style(part: str) -> str:
    return _TONES[part.tone] if isinstance(part, Badge) else "cyan" if isinstance(part, Code) else ""
