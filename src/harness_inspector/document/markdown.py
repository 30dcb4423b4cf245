"""GitHub-flavoured Markdown in which inspected text cannot become a heading, a link or a tag."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence

from harness_inspector.document.model import (
    Bad,
    Block,
    Code,
    Document,
    Facts,
    Fold,
    Line,
    Link,
    Names,
    Paragraph,
    Table,
    Verbatim,
    parts,
    printable,
    printable_lines,
)

# Inline markup, and what a renderer would link by itself. An underscore inside a word is harmless.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>|&#~$@_:.](?:(?<![_:.])|(?<=:)(?=//)|(?<=www\.)|(?<=_)(?:(?<![^\W_]_)|(?![^\W_])))"
)
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


def render(document: Document) -> str:
    chunks = [f"# {escape(document.title)}", *render_blocks(document.lead)]
    for section in document.sections:
        chunks += [f"## {escape(section.title)}", *render_blocks(section.blocks)]
    return "\n\n".join(chunks) + "\n"


def escape(text: str) -> str:
    return _ACTIVE.sub(_backslashed, printable(text))


def _backslashed(match: re.Match[str]) -> str:
    return "\\" + match[0]


def render_blocks(blocks: Sequence[Block]) -> list[str]:
    return [chunk for chunk in map(_block, blocks) if chunk]


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return _BLOCK_START.sub(r"\1\\\2", _line(block.line).lstrip())
        case Facts():
            return "\n".join(f"- **{escape(label).strip()}:** {_line(value)}" for label, value in block.rows)
        case Table():
            rows = [" | ".join([_line(cell, "\\|") for cell in row]) for row in (block.columns, *block.rows)]
            rows.insert(1, " | ".join(["---"] * len(block.columns)))
            title = f"### {escape(block.title)}\n\n" if block.title else ""
            return title + "| " + " |\n| ".join(rows) + " |"
        case Names():
            return _block(Paragraph(", ".join(block.names)))
        case Verbatim():
            fence = _fence(block.text, 3)
            return "\n".join(
                [fence + ("diff" if block.is_diff else "text"), *printable_lines(block.text), fence]
            )
        case Fold():
            # Markdown is off inside the tag, so the summary needs HTML's escapes.
            summary = html.escape(printable("".join(parts(block.summary))), quote=False)
            inside = "\n\n".join(render_blocks(block.blocks))
            return f"<details><summary>{summary.replace('@', '@&#8203;')}</summary>\n\n{inside}\n\n</details>"
    return ""


def _line(line: Line, pipe: str = "|") -> str:
    return _part(line, pipe) if isinstance(line, str) else "".join([_part(part, pipe) for part in line])


def _part(part: str, pipe: str) -> str:
    if not part:
        return ""
    if isinstance(part, Code):
        text = printable(part).replace("|", pipe)
        return f"{_fence(text, 1)} {text} {_fence(text, 1)}" if "`" in text else f"`{text}`"
    if type(part) is Link:
        return f"[{escape(part)}]({part.url})"
    return f"**{escape(part)}**" if type(part) is Bad else escape(part)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
