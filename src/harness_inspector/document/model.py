"""What a page says, apart from how it looks. Every string in it is plain text, never markup."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

_SPACES = "\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_JOINERS = "\u200c\u200d"


class Code(str):
    """An id, a name, a path or a command."""


class Id(Code):
    """A finding's id. A page, where nobody types it, says it in plain words."""

    noun = ""
    name = ""


class Badge(str):
    """A status. HTML pages offer a filter for each."""

    tone = "neutral"
    anchor = ""  # that of the row which it leads to on a page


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


class Row(list[Line]):
    """A table's row, with what only a page makes use of."""

    key = ""  # a fold whose `at` is this stands under the row
    anchor = ""
    names: Sequence[str] = ()  # other names of the same thing
    words = ""  # what else a search finds it by
    mark: Badge | None = None  # one more status to filter by


def row(
    cells: Sequence[Line],
    *,
    key: str = "",
    anchor: str = "",
    names: Sequence[str] = (),
    words: str = "",
    mark: Badge | None = None,
) -> Row:
    made = Row(cells)
    made.key, made.anchor, made.names, made.words, made.mark = key, anchor, names, words, mark
    return made


class Paragraph(NamedTuple):
    line: Line


class Facts(NamedTuple):
    rows: Sequence[tuple[str, Line]]


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Line]]
    title: str = ""
    kind: str = ""  # if each row is one thing of a `Scope`, named in its first cell
    legend: Line = ""  # what its status words mean, for a page


class Names(NamedTuple):
    """A long list of short names."""

    names: Sequence[str]
    kind: str = ""  # as a table's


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
    at: str = ""  # the key of its row, in a table among the same blocks
    is_open: bool = False


Block: TypeAlias = Paragraph | Facts | Table | Names | Verbatim | Chart | Fold


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Scope(NamedTuple):
    """What a page's search says of a name that is not among the things of one kind."""

    kind: str
    absence: str  # the noun in "No ... of that name is installed"
    doubt: Line = ""  # why absence is not known, if it is not
    by_part: bool = False  # people know these by a part of their names
    unlisted: Sequence[str] = ()  # names that the list cannot speak for
    note: str = ""  # what to say of those


class Document(NamedTuple):
    title: str
    lead: Sequence[Block]
    sections: Sequence[Section] = ()
    about: str = ""  # what and when, for a page's title
    scopes: Sequence[Scope] = ()


def parts(line: Line) -> Sequence[str]:
    return (line,) if isinstance(line, str) else line


def joined(items: Sequence[str], separator: str = ", ") -> list[str]:
    return [part for item in items for part in (separator, item)][1:]


def printable(text: str) -> str:
    """One line in which escape codes, direction marks and the like are shown and not obeyed."""
    if text.isprintable():
        return text
    spaced = " ".join(text.replace("\r\n", "\n").split("\n")).replace("\t", " ").replace("\xa0", " ")
    return "".join(
        char if char.isprintable() or _is_writing(spaced, at) else ascii(char)[1:-1]
        for at, char in enumerate(spaced)
    )


def _is_writing(text: str, at: int) -> bool:
    """Persian, Indic scripts and emoji need joiners. Beside ASCII or each other, they only hide something."""
    if text[at] not in _JOINERS:
        return text[at] in _SPACES
    around = text[max(at - 1, 0) : at] + text[at + 1 : at + 2]
    return at > 0 and not around[0].isascii() and around.isprintable()


def printable_lines(text: str) -> list[str]:
    return [printable(line.expandtabs(4)) for line in text.replace("\r\n", "\n").split("\n")]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
