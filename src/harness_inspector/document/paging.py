"""Makes a document fit into what an agent's tool passes on: by pages, or by leaving rows out.

Both work on blocks and not on rendered text, so a cut never opens a code fence or splits an escape.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from harness_inspector.document import formats
from harness_inspector.document.ci_logs import inert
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
    counted,
    parts,
)
from harness_inspector.errors import InputError
from harness_probes.encoding import encode

LIMIT = 16_000  # bytes
_ROOM_FOR_NOTICES = 1_200
_LONGEST_TITLE = 200
_LONGEST_LINE = 1_000
_LONGEST_LINE_OF_A_HUGE_ROW = 100
_FEWEST_ROWS = 3
_MOST_ITEMS = 3_000


class _Item(NamedTuple):
    """A row, a name, a line of text or a paragraph, and where it stands."""

    section: int  # the lead is 0
    place: int
    block: Block
    content: Any


def size(rendered: str) -> int:
    return len(encode(inert(rendered)))


def fits(document: Document, format: str, room: int = 0) -> bool:
    return size(formats.render(document, "md" if format == "md" else "text")) <= LIMIT - room


def page(document: Document, number: int, format: str) -> Document:
    every = pages(document, format)
    if not 1 <= number <= len(every):
        raise InputError(f"There is no page {number}. This answer has {counted(len(every), 'page')}.")
    more = f" For the next, run the same command with --page {number + 1}." if number < len(every) else ""
    return _with_notice(every[number - 1], f"This is page {number} of {len(every)}.{more}")


def pages(document: Document, format: str) -> list[Document]:
    return list(_pages(document, format))


def cut(document: Document, format: str, notice: Line) -> Document:
    """Every section keeps its first rows, so what is said last is not lost to a long table before it."""

    def is_too_long(rows: int) -> bool:
        return not fits(_shortened(document, rows), format, _ROOM_FOR_NOTICES)

    most = bisect_right(range(_MOST_ITEMS), False, lo=_FEWEST_ROWS + 1, key=is_too_long) - 1
    return _with_notice(next(_pages(_shortened(document, most), format)), notice)


def _with_notice(document: Document, notice: Line) -> Document:
    return document._replace(lead=[*document.lead, Paragraph(_clipped(notice, _LONGEST_LINE))])


def _shortened(document: Document, rows: int) -> Document:
    def shortened(blocks: Sequence[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Fold):
                yield from () if block.optional else [Paragraph([*parts(block.summary), " (left out)"])]
                continue
            contents = _contents(block)
            kept = contents if isinstance(block, Facts) else contents[:rows]
            yield _filled(block, kept, _LONGEST_LINE)
            if len(kept) < len(contents):
                yield Paragraph(f"{len(contents) - len(kept):,} more are left out here.")

    sections = [Section(each.title, list(shortened(each.blocks))) for each in document.sections]
    return document._replace(lead=list(shortened(document.lead)), sections=sections)


def _pages(document: Document, format: str) -> Iterator[Document]:
    items = [
        _Item(section, place, block, content)
        for section, blocks in enumerate([document.lead, *(each.blocks for each in document.sections)])
        for place, block in enumerate(blocks)
        for content in _contents(block)
    ]
    start = 0
    while start < len(items):
        ahead = items[start : start + _MOST_ITEMS]
        count = _how_many_fit(document, ahead, format)
        longest = _LONGEST_LINE if count else _LONGEST_LINE_OF_A_HUGE_ROW
        yield _made_of(document, ahead[: count or 1], longest)
        start += count or 1


def _how_many_fit(document: Document, items: Sequence[_Item], format: str) -> int:
    def is_too_long(count: int) -> bool:
        return not fits(_made_of(document, items[:count], _LONGEST_LINE), format, _ROOM_FOR_NOTICES)

    return bisect_right(range(1, len(items) + 1), False, key=is_too_long)


def _made_of(document: Document, items: Sequence[_Item], longest: int) -> Document:
    by_section: dict[int, list[Block]] = {}
    for (section, _), group in groupby(items, key=lambda item: item[:2]):
        own = list(group)
        by_section.setdefault(section, []).append(
            _filled(own[0].block, [each.content for each in own], longest)
        )
    lead = by_section.pop(0, [])
    sections = [
        Section(document.sections[number - 1].title[:_LONGEST_TITLE], blocks)
        for number, blocks in by_section.items()
    ]
    return Document(document.title[:_LONGEST_TITLE], lead, sections)


def _contents(block: Block) -> Sequence[Any]:
    match block:
        case Table() | Facts():
            return block.rows
        case Names():
            return block.names
        case Verbatim():
            lines = block.text.split("\n")
            return [
                line[at : at + _LONGEST_LINE]
                for line in lines
                for at in range(0, len(line) or 1, _LONGEST_LINE)
            ]
    return [block]


def _filled(block: Block, contents: Sequence[Any], longest: int) -> Block:
    match block:
        case Table():
            return block._replace(rows=[[_clipped(cell, longest) for cell in row] for row in contents])
        case Facts():
            return Facts([(label, _clipped(line, longest)) for label, line in contents])
        case Names():
            return Names([name[:longest] for name in contents])
        case Verbatim():
            return block._replace(text="\n".join(contents))
        case Paragraph():
            return Paragraph(_clipped(block.line, 4 * longest))
    return block


def _clipped(line: Line, longest: int) -> Line:
    text = "".join(parts(line))
    return line if len(text) <= longest else f"{text[:longest]}... (cut)"
