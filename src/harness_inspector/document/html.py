"""One offline page. Its policy lets only our own style and script run, and lets nothing be fetched."""

from __future__ import annotations

import binascii
import hashlib
import html
import re
from collections.abc import Mapping, Sequence

from harness_inspector.document.model import (
    Badge,
    Block,
    Chart,
    Code,
    Document,
    Facts,
    Fold,
    Id,
    Line,
    Link,
    Names,
    Paragraph,
    Row,
    Scope,
    Separator,
    Table,
    Verbatim,
    printable,
    printable_lines,
)
from harness_inspector.files.resources import resource

_NOT_PLAIN = re.compile(r"[^ !#-%(-;=?-~]")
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
<title>{full_title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1>{about}</header>
<div id="controls" hidden><input type="search" id="search" placeholder="{prompt}" aria-label="Search" autocomplete="off" autocapitalize="none" spellcheck="false"><span id="filters" role="group" aria-label="Show only"></span><output id="count"></output></div>
<p id="printed"></p>
<div id="answer" role="status"></div>
<div id="lead">{lead}</div>
<nav aria-label="Sections">{links}</nav>
<main>
{sections}
</main>
<div id="scopes" hidden>{scopes}</div>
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
        full_title=_escape(": ".join(filter(None, (document.title, document.about)))),
        about=f"<p>{_escape(document.about)}</p>" if document.about else "",
        prompt="Find a package, program or task" if document.scopes else "Search",
        scopes="".join(map(_scope, document.scopes)),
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
    # Most text needs no escape, and one search is quicker than five replacements.
    return html.escape(printable(text)) if _NOT_PLAIN.search(text) else text


def _blocks(blocks: Sequence[Block]) -> str:
    placed = {block.at for block in blocks if isinstance(block, Fold) and block.at}
    tables = [block for block in blocks if placed and isinstance(block, Table)]
    keys = placed & {row.key for table in tables for row in table.rows if isinstance(row, Row)}
    folds: dict[str, list[Fold]] = {}
    apart: list[Block] = []
    for block in blocks:
        if isinstance(block, Fold) and block.at in keys:
            folds.setdefault(block.at, []).append(block)
        else:
            apart.append(block)
    return "\n".join([_block(block, folds) for block in apart])


def _attributes(values: Mapping[str, str]) -> str:
    return "".join([f' {name}="{_escape(value)}"' for name, value in values.items() if value])


def _scope(scope: Scope) -> str:
    data = {
        "data-kind": scope.kind,
        "data-absence": scope.absence,
        "data-by-part": "yes" if scope.by_part else "",
        "data-note": scope.note,
    }
    return f'<div{_attributes(data)} data-unlisted="{_escape(" ".join(scope.unlisted))}">{_line(scope.doubt)}</div>'


def _table(table: Table, folds: Mapping[str, Sequence[Fold]]) -> str:
    titles = [_escape(title) for title in table.columns]
    # A phone shows each row as a card, with these titles as labels.
    template = "".join(f'<td data-title="{title.replace("%", "%%")}">%s</td>' for title in titles)
    rows = []
    for row in table.rows:
        cells = tuple(map(_line, row))
        if not isinstance(row, Row):
            rows.append(f"<tr>{template % cells}</tr>\n")
            continue
        if row.mark:
            cells = (f"{cells[0]} {_line(row.mark)}", *cells[1:])
        data = ""
        if row.anchor or row.names or row.words:
            data = _attributes({"id": row.anchor, "data-names": " ".join(row.names), "data-words": row.words})
        rows.append(f"<tr{data}>{template % cells}</tr>\n")
        if row.key in folds:
            inside = "".join([_block(fold, {}) for fold in folds[row.key]])
            rows.append(f'<tr class="more"><td colspan="{len(titles)}">{inside}</td></tr>\n')
    legend = f'<p class="legend">{_line(table.legend)}</p>' if table.legend else ""
    caption = f"<caption>{_escape(table.title)}</caption>" if table.title else ""
    return (
        f"{legend}<table>{caption}<thead><tr><th>{'</th><th>'.join(titles)}</th></tr></thead>"
        f"<tbody{_attributes({'data-kind': table.kind})}>\n{''.join(rows)}</tbody></table>"
    )


def _block(block: Block, folds: Mapping[str, Sequence[Fold]]) -> str:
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
            return _table(block, folds)
        case Names():
            items = "".join([f"<li>{_escape(name)}</li>" for name in block.names])
            return f'<ul class="names"{_attributes({"data-kind": block.kind})}>{items}</ul>'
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
            tag = "<details open>" if block.is_open else "<details>"
            return f"{tag}<summary>{_line(block.summary)}</summary>\n{_blocks(block.blocks)}</details>"


def _line(line: Line) -> str:
    if type(line) is str:
        return _escape(line)
    if isinstance(line, Id):
        if not line.name:
            return f'<span title="{_escape(line)}">{_escape(line.noun)}</span>'
        return f'{_escape(line.noun)} <code title="{_escape(line)}">{_escape(line.name)}</code>'
    if isinstance(line, Code):
        return f"<code>{_escape(line)}</code>"
    if isinstance(line, Link):
        return f'<a href="{_escape(line.url)}">{_escape(line)}</a>'
    if isinstance(line, Badge):
        badge = f'<b class="badge {line.tone}">{_escape(line)}</b>'
        return f'<a href="#{_escape(line.anchor)}">{badge}</a>' if line.anchor else badge
    return " " if isinstance(line, Separator) else "".join(map(_line, line))
