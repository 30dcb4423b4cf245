"""Plain text, for pipes, logs and agents."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.document.model import (
    Block,
    Document,
    Facts,
    Fold,
    Line,
    Names,
    Paragraph,
    Section,
    Table,
    Verbatim,
    parts,
    printable,
    printable_lines,
)

_WIDEST_ALIGNED_CELL = 44
_LONGEST_SHARED_CELL = 70
_LONGEST_OPEN_FOLD = 30
FOLDED = " (listed in the md, html and json formats)"


def render(document: Document) -> str:
    lines = [printable(document.title), *_blocks(document.lead)]
    for section in unfolded_sections(document):
        title = printable(section.title)
        lines += ["", title, "-" * len(title), *_blocks(section.blocks)[1:]]
    return "\n".join(lines) + "\n"


def unfolded_sections(document: Document) -> list[Section]:
    """Those that still say something where nothing can fold."""
    return [
        each
        for each in document.sections
        if not all(isinstance(block, Fold) and block.optional for block in each.blocks)
    ]


def plain(line: Line) -> str:
    return printable("".join(parts(line)))


def stays_folded(fold: Fold) -> bool:
    """A terminal cannot fold, so a long tail is only named."""
    rows = sum(len(block.rows) for block in fold.blocks if isinstance(block, Table))
    return rows > _LONGEST_OPEN_FOLD or sum(map(len, _blocks(fold.blocks))) > 100 * _LONGEST_OPEN_FOLD


def _blocks(blocks: Sequence[Block]) -> list[str]:
    lines = []
    for block in blocks:
        shown = _block(block)
        lines += ["", *shown] if shown else []
    return lines


def _block(block: Block) -> list[str]:
    match block:
        case Paragraph():
            return [plain(block.line)]
        case Facts():
            return aligned(block.rows)
        case Table():
            return [*filter(None, [printable(block.title)]), *aligned([block.columns, *block.rows])]
        case Names():
            return [printable(", ".join(block.names))]
        case Verbatim():
            return [f"    {line}".rstrip() for line in printable_lines(block.text)]
        case Fold(optional=True):
            return []
        case Fold() if stays_folded(block):
            return [plain(block.summary) + FOLDED]
        case Fold():
            return [plain(block.summary), *(f"  {line}" for line in _blocks(block.blocks) if line)]
    return []


def aligned(rows: Sequence[Sequence[Line]]) -> list[str]:
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_ALIGNED_CELL) for column in zip(*cells, strict=True)]
    return [line for row in cells for line in _row(row, widths)]


def _row(cells: list[str], widths: list[int]) -> list[str]:
    """What follows a very long cell goes on a line of its own, where it can be found."""
    padded = list(map(str.ljust, cells, widths))
    end = next(
        (index + 1 for index, cell in enumerate(cells) if len(cell) > _LONGEST_SHARED_CELL), len(cells)
    )
    rest = "  ".join(padded[end:]).strip()
    return ["  ".join(padded[:end]).rstrip(), *([" " * (widths[0] + 2) + rest] if rest else [])]
