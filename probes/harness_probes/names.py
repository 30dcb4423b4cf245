"""How the name in an id is spelled. Each function gives the one spelling, or raises ValueError with the cause."""

from __future__ import annotations

import posixpath
import re
from typing import Callable

Spelling = Callable[[str], str]

_SEPARATORS = re.compile(r"[-_.]+")
# What a word processor or a chat message leaves in place of YAML's own quotes and list marks.
_QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
_LIST_MARKS = "-\u2022\u2023\u25e6\u25aa\u00b7\u2013\u2014\u2212"


def normalise(name: str) -> str:
    """The name as PEP 503 compares it."""
    return _SEPARATORS.sub("-", name).lower()


def any_text(name: str) -> str:
    """Agents and people name tools, skills and files as they like."""
    if not name or re.search("[<>=*?]", name):
        raise ValueError("should be a plain name, with no range or wildcard")
    if not name.isprintable():
        raise ValueError(f"holds the invisible character {next(c for c in name if not c.isprintable())!a}")
    if name[0] in _QUOTES or name[-1] in _QUOTES:
        raise ValueError('has quotes that YAML does not take as quotes. Use straight ones ("), or none')
    if name[0] in _LIST_MARKS:
        raise ValueError('starts with a dash or a bullet. A list entry is "- " with a space, then the name')
    return name


def _matching(pattern: str, expected: str, canonical: Spelling = str) -> Spelling:
    def spelled(name: str) -> str:
        if not re.fullmatch(pattern, any_text(name)):
            raise ValueError(f"should be {expected}")
        return canonical(name)

    return spelled


def one_of(names: str) -> Spelling:
    def spelled(name: str) -> str:
        if name.lower() not in names.split():
            raise ValueError(f"should end in one of: {', '.join(names.split())}")
        return name.lower()

    return spelled


# pip leaves a folder whose name starts with a tilde when it is interrupted.
python_package = _matching(r"(?a)~?\w[\w.-]*", "the name of one Python package", normalise)
conda_package = _matching(r"(?a)\w[\w.+-]*", "the name of one conda package", str.lower)
system_package = _matching(r"(?a)\w[\w.+:-]*", "the name of one system package")
npm_package = _matching(r"(?a)(?:@[\w.~-]+/)?[\w.~-]+", "the name of one npm package, with no @version")
program = _matching(r"\[|[\w.][\w.+@:~-]*", "one program's name, with no folder")
mcp_tool = _matching(r".+/.+", "SERVER/TOOL. For a tool of any server, use the key `tools`")
module = _matching(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*", "a name to import, such as docx or google.protobuf")
variable = _matching(r"[\w.-]+", "the name of one variable")
folder = _matching(r"/.*", "a path that starts with /", posixpath.normpath)


def variable_and_value(text: str) -> str:
    if (
        not re.fullmatch(r"[\w.*?-]+", text.partition("=")[0])
        or len(re.findall(r"\*", text.partition("=")[0])) > 8
    ):
        raise ValueError("should be NAME or NAME=VALUE. The name may have * and ?")
    return text


def port(name: str) -> str:
    found = re.fullmatch(r"(?a)(\d{1,5})(?:/(tcp|udp|sctp))?", name.lower())
    if not found or not 0 < int(found[1]) < 65536:
        raise ValueError("should be a port, such as 8080 or 53/udp")
    return f"{int(found[1])}/{found[2] or 'tcp'}"


def loosely(name: str) -> str:
    """`webfetch` for `WebFetch`, `web_fetch` and `plugin:web-fetch`."""
    return re.sub(r"[-_ ]", "", re.split(r"[/:.]|__", name.casefold())[-1])


def in_a_tool_name(server: str) -> str:
    """`my_files` for `my.files`, as harnesses write a server in the names of its tools."""
    return re.sub(r"(?a)[^\w-]", "_", server)


def gist(server: str) -> str:
    """`playwright` for `microsoft/playwright-mcp` and `@playwright/mcp`."""
    parts = (
        re.sub(r"(?:^|[-_.])(?:mcp|server)(?![a-z])", "", each) for each in server.lower().split("/")[::-1]
    )
    return next(filter(None, (each.strip("@-_.") for each in parts)), server)
