"""Reads from an ELF file what the loader needs in order to start it."""

from __future__ import annotations

import struct
from typing import Callable, Iterator, NamedTuple

from harness_probes.encoding import decode_path

MAGIC = b"\x7fELF"

_LOAD, _DYNAMIC, _INTERPRETER = 1, 2, 3
_NEEDED, _STRINGS, _STRINGS_SIZE, _SONAME, _RPATH, _RUNPATH = 1, 5, 10, 14, 15, 29
_VERSIONS_NEEDED, _VERSIONS_DEFINED = 0x6FFFFFFE, 0x6FFFFFFC
_WEAK = 2
_LARGEST_TABLE = 65536
_LARGEST_STRINGS = 1 << 25

ReadAt = Callable[[int, int], bytes]


class Elf(NamedTuple):
    machine: bytes  # a library fits only a program with the same word size and processor
    loader: str
    soname: str
    needed: list[str]
    rpath: list[str]
    runpath: list[str]
    versions_needed: list[tuple[str, str]]  # a library, and a version such as GLIBC_2.34
    versions_defined: set[str]
    is_cut_short: bool


def parse_elf(read_at: ReadAt) -> Elf | None:
    """None if it is no ELF file, or one that this cannot follow."""
    try:
        return _parse(read_at)
    except (struct.error, LookupError, ValueError, OverflowError):
        return None


def _parse(read_at: ReadAt) -> Elf | None:
    header = read_at(0, 64)
    if not header.startswith(MAGIC) or header[4] not in (1, 2):
        return None
    order, is_wide = "<" if header[5] == 1 else ">", header[4] == 2
    table_at, count = struct.unpack_from(order + ("32xQ16xH" if is_wide else "28xI12xH"), header)
    row = struct.Struct(order + ("I4xQQ8xQ16x" if is_wide else "III4xI12x"))
    segments = list(row.iter_unpack(read_at(table_at, row.size * count)))  # kind, offset, address, size
    by_kind = {kind: (offset, min(size, _LARGEST_TABLE)) for kind, offset, _, size in segments}
    loaded = [(address, offset, size) for kind, offset, address, size in segments if kind == _LOAD and size]
    machine = header[4:6] + header[18:20]
    loader = _text(read_at(*by_kind[_INTERPRETER]), 0) if _INTERPRETER in by_kind else ""
    is_cut_short = not read_at(max(offset + size for _, offset, size in loaded) - 1, 1)
    if is_cut_short or _DYNAMIC not in by_kind:
        return Elf(machine, loader, "", [], [], [], [], set(), is_cut_short)

    entries = list(struct.iter_unpack(order + ("qQ" if is_wide else "iI"), read_at(*by_kind[_DYNAMIC])))
    entries = entries[: [tag for tag, _ in entries].index(0)]
    by_tag = dict(entries)

    def table(tag: int, size: int = _LARGEST_TABLE) -> bytes:
        for address, offset, length in loaded if tag in by_tag else ():
            if address <= by_tag[tag] < address + length:
                return read_at(by_tag[tag] - address + offset, size)
        return b""

    strings = table(_STRINGS, min(by_tag[_STRINGS_SIZE], _LARGEST_STRINGS))

    def texts(wanted: int) -> list[str]:
        return [_text(strings, value) for tag, value in entries if tag == wanted]

    rpath, runpath = ([each for text in texts(tag) for each in text.split(":")] for tag in (_RPATH, _RUNPATH))
    needs, definitions = table(_VERSIONS_NEEDED, 8192), table(_VERSIONS_DEFINED)
    return Elf(
        machine,
        loader,
        "".join(texts(_SONAME)),
        texts(_NEEDED),
        rpath,
        runpath,
        [
            (_text(strings, library), _text(strings, name))
            for at, (library, first) in _chain(needs, 0, order + "4xIII")
            for _, (flags, name) in _chain(needs, at + first, order + "4xH2xII")
            if not flags & _WEAK
        ],
        {
            _text(strings, struct.unpack_from(order + "I", definitions, at + first)[0])
            for at, (first,) in _chain(definitions, 0, order + "12xII")
        },
        False,
    )


def _chain(data: bytes, at: int, layout: str) -> Iterator[tuple[int, list[int]]]:
    """Records whose last field says how far on the next one is."""
    step = len(data)
    while step:
        *fields, step = struct.unpack_from(layout, data, at)
        yield at, fields
        at += step


def _text(strings: bytes, at: int) -> str:
    return decode_path(strings[at : strings.index(0, at)])
