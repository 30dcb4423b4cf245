"""The needs of Python source."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache, partial

from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.script import Script
from harness_probes.encoding import decode_file

SOURCE_LIMIT = 256 * 1024  # a tree can take 900 times the memory of its source


def needs_of_python(source: bytes | str, file: str) -> Iterator[Need]:
    if isinstance(source, bytes) and b"# /// script" in source:
        from harness_inspector.fit.readers.declared import inline_metadata, needs_of_toml

        block = inline_metadata(decode_file(source).replace("\r\n", "\n"))
        yield from needs_of_toml(block[0], file, block[1]) if block else ()
    knows_its_place = b"__file__" in source if isinstance(source, bytes) else "__file__" in source
    # What is too large to read is not kept either.
    if len(source) > SOURCE_LIMIT:
        yield too_large(file)
        return
    needs = _needs_of_code(source, file if knows_its_place else "")
    yield from (each._replace(file=file) for each in needs) if file else needs


@lru_cache(maxsize=256)  # the skills of a collection hold copies of the same scripts
def _needs_of_code(source: bytes | str, file: str) -> list[Need]:
    tree = parsed(source, file)
    if isinstance(tree, Need):
        return [tree]
    return [
        Need("syntax", "Python", file, 1, partial(_error_under, source)),
        *needs_of_statements(tree.body, file),
    ]


def parsed(source: bytes | str, file: str) -> ast.Module | Need:
    """The tree, or else why it cannot be read."""
    if len(source) > SOURCE_LIMIT:
        return too_large(file)
    try:
        return _parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", "it is too deeply nested, or is not text")
        why = f"Python {sys.version_info.major}.{sys.version_info.minor}, which read it, says: {cause}."
        return Need("unread", "does not parse", file, getattr(error, "lineno", 0) or 1, why)


def too_large(file: str) -> Need:
    return Need(
        "unread", "too large", file, 1, f"Python code is read up to {SOURCE_LIMIT // 1024} KiB a file."
    )


def needs_of_statements(body: list[ast.stmt], file: str) -> list[Need]:
    try:
        return list(Script(body, file).needs())
    except RecursionError:
        return [Need("unread", "does not parse", file, 1, "It is too deeply nested.")]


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
