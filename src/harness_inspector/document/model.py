"""What a page says, apart from how it looks. Every string in it is plain text, never markup."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Code(str):
    """An id, a name, a path or a command."""


class Badge(str):
    """A status. HTML pages offer a filter for each."""

    tone = "neutral"


class Good(Badge):
    tone = "good"


class Bad(Badge):
    tone = "bad"


class Unknown(Badge):
    tone = "unknown"


class Separator(str):
    """Parts badges in plain text. A page has their outlines for that."""


class Link(str):
    url: str


def link(text: str, url: object) -> str:
    """A link if the address is a plain web address, and otherwise only the text."""
    if not isinstance(url, str) or not re.fullmatch(
        r"https?://[\w.-]+(?:[:/#][\w./:#%~+=-]*)?", url, re.ASCII
    ):
        return text
    linked = Link(text)
    linked.url = url
    return linked


Line: TypeAlias = str | list[str]


class Paragraph(NamedTuple):
    line: Line


class Facts(NamedTuple):
    rows: Sequence[tuple[str, Line]]


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Line]]


class Names(NamedTuple):
    """A long list of short names."""

    names: Sequence[str]


class Verbatim(NamedTuple):
    """Text whose line breaks matter."""

    text: str
    is_diff: bool = False


class Chart(NamedTuple):
    title: str
    bars: Sequence[tuple[str, int]]


class Fold(NamedTuple):
    """Detail that stays out of the way until it is asked for."""

    summary: Line
    blocks: Sequence[Block]
    optional: bool = False  # left out where nothing can fold


Block: TypeAlias = Paragraph | Facts | Table | Names | Verbatim | Chart | Fold


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Document(NamedTuple):
    title: str
    lead: Sequence[Block]
    sections: Sequence[Section] = ()


def parts(line: Line) -> Sequence[str]:
    return (line,) if isinstance(line, str) else line


def joined(items: Sequence[str], separator: str = ", ") -> list[str]:
    return [part for item in items for part in (separator, item)][1:]


def printable(text: str) -> str:
    """One line in which escape codes, direction marks and the like are shown and not obeyed."""
    if text.isprintable():
        return text
    spaced = " ".join(text.replace("\r\n", "\n").split("\n")).replace("\t", " ").replace("\xa0", " ")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in spaced)


def printable_lines(text: str) -> list[str]:
    return [printable(line.expandtabs(4)) for line in text.replace("\r\n", "\n").split("\n")]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
