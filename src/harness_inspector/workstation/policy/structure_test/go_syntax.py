"""Go's regular expressions, file modes and $VAR expansion, in a policy's terms."""

import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from harness_inspector.files.yaml_reading import SIZE_LIMIT
from harness_probes import patterns

_PATTERN_TOKEN = re.compile(r"(?s)\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\\.|\(\?[ims]+[:)]|.")
# As os.Expand reads them: a name in braces, a lone ${, one of the shell's special names, or a plain name.
_REFERENCE = re.compile(r"(?a)\$(?:\{([^}]*)\}|\{|([*#$@!?0-9-]|\w+))")
_SPECIAL_BITS = {"u": stat.S_ISUID, "g": stat.S_ISGID, "t": stat.S_ISVTX}


class Variable(NamedTuple):
    """One of the image's, whose value is not known until the check."""

    name: str


Word = list[str | Variable]


def pattern(text: str) -> str:
    """Without (?m), Go's ^ and $ hold only at the ends of the whole text. A policy's hold at each line."""
    if not text:
        return r"\A"
    patterns.compiled(text)
    if re.search(r"\[:\^", text):
        raise ValueError("has a class such as [:^alpha:], which is not supported")
    by_line, converted = [False], []
    for token in _PATTERN_TOKEN.findall(text):
        if token == r"\0":
            raise ValueError("has an octal escape, which is not supported")
        if token[0] == "(":
            inner = by_line[-1] or "m" in token
            if token.endswith(")"):
                by_line.pop()
            by_line.append(inner)
        elif token == ")":
            by_line.pop()
        converted.append(token if by_line[-1] else {"^": r"\A", "$": r"\z"}.get(token, token))
    return "".join(converted)


def file_mode(text: str) -> dict[str, str]:
    """Go writes setuid, setgid and sticky as letters in front: /tmp is dtrwxrwxrwx."""
    if text == "Lrwxrwxrwx":
        return {"type": "link"}
    found = re.fullmatch(r"(-|(?=[dugt])d?u?g?t?)((?:[r-][w-][x-]){3})", text)
    if not found:
        raise ValueError("is not the mode of a file, folder or link as Go writes it, such as dtrwxrwxrwx")
    bits = int(re.sub("[rwx]", "1", found[2]).replace("-", "0"), 2)
    bits += sum(_SPECIAL_BITS.get(each, 0) for each in found[1])
    return {"type": "directory" if text[0] == "d" else "file", "mode": f"{bits:04o}"}


def expanded(texts: Iterable[str], known: Mapping[str, Word]) -> list[Word]:
    words: list[Word] = []
    size = 0
    for text in texts:
        words.append([])
        for piece in filter(None, _pieces(text, known)):
            size += len(piece)
            if size > SIZE_LIMIT:
                raise OverflowError
            words[-1].append(piece)
    return words


def _pieces(text: str, known: Mapping[str, Word]) -> Iterator[str | Variable]:
    # With no } after it, each ${ would be searched to the end.
    closed, brace, rest = text.rpartition("}")
    for stretch in (closed + brace, *rest.split("${")):
        at = 0
        for found in _REFERENCE.finditer(stretch):
            yield stretch[at : found.start()]
            at, name = found.end(), found[1] or found[2] or ""
            if name in known:
                yield from known[name]
            elif name.isascii() and name.isidentifier():
                yield Variable(name)
        yield stretch[at:]


def literal(word: Word) -> str | None:
    texts = [each for each in word if isinstance(each, str)]
    return "".join(texts) if len(texts) == len(word) else None
