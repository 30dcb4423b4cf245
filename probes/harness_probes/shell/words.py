"""Cuts a shell script into words and operators, and expands a word. Text that is no shell raises ValueError."""

from __future__ import annotations

import re
from typing import Callable, Iterator, NamedTuple

# Stands for what is known only when the script runs.
UNKNOWN = "\0"

_BLANKS = re.compile(r"(?:[ \t\r]|\\\n)+|#.*")
_OPERATOR = re.compile(r"&&|\|\||;;&?|;&|\|&|[;|()\n]|&(?!>)")
_REDIRECTION = re.compile(r"\d*(?:<<<|<<-?|[<>]&|&?>>?\|?|<>?)(?!\()")
# Its << starts no here-document.
_ARITHMETIC = re.compile(r"\(\((?:[^()\n]|\([^()\n]{0,300}\)){1,300}\)\)")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"`$\\]+")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_MAY_NEST = re.compile(r"[(){}'\"`$\\]")
_CLOSERS = {"(": ")", "{": "}", '"': '"', "`": "`"}
_DEEPEST = 50


class Token(NamedTuple):
    text: str  # a word keeps its quotes
    is_word: bool
    line: int


def tokens(script: str) -> list[Token]:
    """Redirections are left out, and so are the here-documents that they bring."""
    found, at, line, redirection = [], 0, 1, ""
    awaited: list[str] = []  # the words that end the here-documents of this line
    while at < len(script):
        start = at
        if blank := _BLANKS.match(script, at):
            at = blank.end()
        elif arithmetic := _ARITHMETIC.match(script, at):
            at = arithmetic.end()
            found.append(Token("let", True, line))
        elif redirect := _REDIRECTION.match(script, at):
            at, redirection = redirect.end(), redirect[0].lstrip("0123456789")
        elif operator := _OPERATOR.match(script, at):
            at = operator.end()
            found.append(Token(operator[0], False, line))
            while operator[0] == "\n" and awaited:
                end = re.compile(rf"(?m)^\t*{re.escape(awaited.pop(0))}\r?$").search(script, at)
                at = end.end() if end else len(script)
        else:
            at = _end_of_word(script, at)
            if redirection in ("<<", "<<-"):
                awaited.append(re.sub(r"""["'\\]""", "", script[start:at]))
            elif not redirection:
                found.append(Token(script[start:at], True, line))
            redirection = ""
        line += script.count("\n", start, at)
    return found


def _end_of_word(text: str, at: int) -> int:
    start = at
    while at < len(text):
        plain = _PLAIN.match(text, at)
        if plain:
            at = plain.end()
        elif text[at] in "'\"`$\\":
            at = _end_of_part(text, at, 0)
        elif text[at] == "(" and text[at - 1] == "=":  # an array
            at = _end_of_nesting(text, at, 0)
        elif text[at : at + 2] in ("<(", ">("):
            at = _end_of_nesting(text, at + 1, 0)
        else:
            break
    if at == start:
        raise ValueError(f"it has a stray {text[at]!r}")
    return at


def _end_of_part(text: str, at: int, depth: int) -> int:
    """The end of the quotation, escape or expansion that starts here."""
    if text[at] == "\\":
        return at + 2
    if text[at] == "'":
        return text.index("'", at + 1) + 1
    if text[at] != "$":
        return _end_of_nesting(text, at, depth)
    return _end_of_nesting(text, at + 1, depth) if text[at + 1 : at + 2] in ("(", "{") else at + 1


def _end_of_nesting(text: str, at: int, depth: int) -> int:
    opener = text[at]
    special = {'"': "\\`$", "`": "\\"}.get(opener, "\\`$'\"")
    at += 1
    while depth < _DEEPEST and (sign := _MAY_NEST.search(text, at)):
        at = sign.start()
        if text[at] == _CLOSERS[opener]:
            return at + 1
        if text[at] in special:
            at = _end_of_part(text, at, depth + 1)
        else:
            at = _end_of_nesting(text, at, depth + 1) if text[at] == opener else at + 1
    raise ValueError(f"a {opener} is never closed")


def is_literal(word: str) -> bool:
    """Whether it has nothing to expand."""
    return bool(_PLAIN.fullmatch(word)) and not word.startswith("~")


def expanded(word: str, variable: Callable[[str], str], output: Callable[[str], str]) -> str:
    """The word without its quotes. `output` gives what a script in `$(...)` would print."""
    home = variable("HOME") if word == "~" or word.startswith("~/") else None
    return (home or "") + "".join(_pieces(word[1:] if home else word, False, variable, output))


def _pieces(
    word: str, is_quoted: bool, variable: Callable[[str], str], output: Callable[[str], str]
) -> Iterator[str]:
    at = 0
    while at < len(word):
        if plain := _PLAIN.match(word, at):
            yield plain[0]
            at = plain.end()
            continue
        char = word[at]
        name = _NAME.match(word, at + 1) if char == "$" else None
        is_special = char in ("\\`$" if is_quoted else "\\`$'\"")
        end = name.end() if name else _end_of_part(word, at, 0) if is_special else at + 1
        part = word[at:end]
        if name:
            yield variable(name[0])
        elif len(part) == 1:
            yield part
        elif char in "\\'":
            yield part[1:].strip("\n") if char == "\\" else part[1:-1]
        elif char == '"':
            yield from _pieces(part[1:-1], True, variable, output)
        elif part.startswith("${"):
            yield _parameter(part[2:-1], variable, output)
        else:
            yield output(part[1:-1] if char == "`" else part[2:-1])
        at = end


def _parameter(inside: str, variable: Callable[[str], str], output: Callable[[str], str]) -> str:
    match = re.fullmatch(r"(?s)(\w+|[@*#])(?:\[[0@]\])?(?:(:?[-=+?]|%/\*|##\*/)(.*))?", inside)
    if not match:
        return UNKNOWN
    value, operator = variable(match[1]), (match[2] or "").lstrip(":")
    if operator == "%/*":
        return value.rpartition("/")[0]
    if operator == "##*/":
        return value.rpartition("/")[2]
    if operator in ("", "?") or (operator == "+") != bool(value):
        return value
    return expanded(match[3], variable, output)
