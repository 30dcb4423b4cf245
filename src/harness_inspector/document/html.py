"""One offline page. Its policy lets only our own style and script run, and lets nothing be fetched."""

from __future__ import annotations

import binascii
import hashlib
import html
from collections.abc import Sequence

from harness_inspector.document.model import (
    Badge,
    Block,
    Chart,
    Code,
    Document,
    Facts,
    Fold,
    Line,
    Link,
    Names,
    Paragraph,
    Separator,
    Table,
    Verbatim,
    printable,
    printable_lines,
)
from harness_inspector.files.resources import resource

_LINE_CLASSES = {"+": "good", "-": "bad"}
_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{style_hash}'; script-src '{script_hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="x-dns-prefetch-control" content="off">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1>
{lead}
</header>
<nav aria-label="Sections">{links}</nav>
<div id="controls" hidden><input type="search" id="search" placeholder="Search" aria-label="Search"><span id="filters"></span><output id="count"></output></div>
<main>
{sections}
</main>
<script>{script}</script>
</body>
</html>
"""


def render(document: Document) -> str:
    style, script = (
        resource(f"document/page.{each}").decode().replace("\r\n", "\n") for each in ("css", "js")
    )
    numbered = list(enumerate(document.sections, 1))
    return _PAGE.format(
        title=_escape(document.title),
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        lead=_blocks(document.lead),
        links="".join(f'<a href="#s{n}">{_escape(each.title)}</a>' for n, each in numbered),
        sections="\n".join(
            f'<section id="s{n}"><h2>{_escape(each.title)}</h2>\n{_blocks(each.blocks)}</section>'
            for n, each in numbered
        ),
    )


def _hash(text: str) -> str:
    return "sha256-" + binascii.b2a_base64(hashlib.sha256(text.encode()).digest(), newline=False).decode()


def _escape(text: str) -> str:
    return html.escape(printable(text))


def _blocks(blocks: Sequence[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return f"<p>{_line(block.line)}</p>"
        case Facts():
            rows = "".join(
                f"<div><dt>{_escape(label)}</dt><dd>{_line(value)}</dd></div>\n"
                for label, value in block.rows
            )
            return f"<dl>{rows}</dl>"
        case Table():
            titles = [_escape(title) for title in block.columns]
            # A phone shows each row as a card, with these titles as labels.
            row = (
                "<tr>"
                + "".join(f'<td data-title="{title.replace("%", "%%")}">%s</td>' for title in titles)
                + "</tr>\n"
            )
            rows = "".join([row % tuple(map(_line, cells)) for cells in block.rows])
            return f"<table><thead><tr><th>{'</th><th>'.join(titles)}</th></tr></thead><tbody>\n{rows}</tbody></table>"
        case Names():
            items = "".join([f"<li>{_escape(name)}</li>" for name in block.names])
            return f'<ul class="names">{items}</ul>'
        case Verbatim(is_diff=True):
            lines = [
                f'<span class="{_LINE_CLASSES.get(line[:1], "")}">{_escape(line)}</span>'
                for line in printable_lines(block.text)
            ]
            return "<pre>" + "\n".join(lines) + "</pre>"
        case Verbatim():
            return "<pre>" + "\n".join(map(_escape, printable_lines(block.text))) + "</pre>"
        case Chart():
            longest = max(count for _, count in block.bars)
            bars = "".join(
                f'<label><span>{_escape(name)}</span><progress max="{longest}" value="{count}"></progress>{count:,}</label>'
                for name, count in block.bars
            )
            return f"<figure><figcaption>{_escape(block.title)}</figcaption>{bars}</figure>"
        case Fold():
            return f"<details><summary>{_line(block.summary)}</summary>\n{_blocks(block.blocks)}</details>"


def _line(line: Line) -> str:
    if type(line) is str:
        return _escape(line)
    if isinstance(line, Code):
        return f"<code>{_escape(line)}</code>"
    if isinstance(line, Link):
        return f'<a href="{_escape(line.url)}">{_escape(line)}</a>'
    if isinstance(line, Badge):
        return f'<b class="badge {line.tone}">{_escape(line)}</b>'
    return " " if isinstance(line, Separator) else "".join(map(_line, line))
