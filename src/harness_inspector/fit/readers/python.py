"""The needs of Python source."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from functools import partial
from typing import cast

from harness_inspector.fit.need import Kind, Need
from harness_inspector.fit.readers.script import Script
from harness_probes.encoding import decode_file


def needs_of_python(source: bytes | str, file: str) -> Iterator[Need]:
    if isinstance(source, bytes) and b"# /// script" in source:
        from harness_inspector.fit.readers.declared import inline_metadata, needs_of_toml

        block = inline_metadata(decode_file(source).replace("\r\n", "\n"))
        yield from needs_of_toml(block[0], file, block[1]) if block else ()
    try:
        script = Script(_parse(source), {})
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", "it is too deeply nested, or is not text")
        yield Need("unread", "does not parse", file, getattr(error, "lineno", 0) or 1, f"{cause}.")
        return
    yield Need("syntax", "Python", file, 1, partial(_error_under, source))
    folders = (None,) if script.changes_search_path else ()
    for use in script.uses:
        tried = tuple(Need("import", each, file, use.line) for each in use.fallback_for)
        kind = cast(Kind, use.kind)
        yield Need(kind, use.name, file, use.line, None, use.excuse, "", use.function, (), tried, folders)


def _error_under(source: bytes | str, minor: int) -> SyntaxError | None:
    try:
        _parse(source, (3, max(minor, 7)))
    except SyntaxError as error:
        return error
    return None


def _parse(source: bytes | str, version: tuple[int, int] | None = None) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a script's odd escapes are its own affair
        return ast.parse(source, feature_version=version)
