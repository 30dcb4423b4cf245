"""Tells a compression by its first bytes, since docker archives name none, and opens it."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

from harness_inspector.workstation.targets.archive import gunzip
from harness_inspector.workstation.targets.archive.sources import CHUNK, Corrupt, Source
from harness_inspector.workstation.targets.archive.spool import Spool, Spooled
from harness_probes.hosts.files import MIB

_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or one that is to be skipped
_XZ = b"\xfd7zXZ"
_NOT_READ = {b"BZh": "bzip2", b"PK\x03\x04": "zip"}
_LARGEST_WINDOW = 128 * MIB  # zstd's own default
_MOST_CHECKPOINTS = 400  # of about 60 KB each
_INPUT_STEP = 65536


class _Decoder(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


def is_plain_tar(source: Source) -> bool:
    return source.read_at(257, 5) == b"ustar"


def uncompressed(source: Source, spool: Spool, share: float = 1) -> Source:
    """`share` is how much of the archive this is, and so how much of the memory it may have."""
    if is_plain_tar(source):
        return source
    start = source.read_at(0, 8)
    if start.startswith(gunzip.MAGIC):
        return gunzip.Gunzipped(source, 2 + int(_MOST_CHECKPOINTS * share))
    # The decoders of these two cannot be copied, so what they give is kept.
    if _ZSTD.match(start):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        return Spooled(_decoded(source, "zstd", zstd.ZstdDecompressor, zstd.ZstdError), spool)
    if start.startswith(_XZ):
        import lzma

        decoder = partial(lzma.LZMADecompressor, lzma.FORMAT_XZ, _LARGEST_WINDOW + MIB)
        return Spooled(_decoded(source, "xz", decoder, lzma.LZMAError), spool)
    for magic, name in _NOT_READ.items():
        if start.startswith(magic):
            raise Corrupt(f"it uses {name}, and only tar, gzip, zstd and xz are read. Decompress it first")
    return source


def _decoded(
    source: Source, name: str, new_decoder: Callable[[], _Decoder], fault: type[Exception]
) -> Iterator[bytes]:
    """Frames may follow one another, with zeros between or after them. zstd:chunked has one for each file."""
    decoder, position = new_decoder(), 0
    pieces, room = [], CHUNK
    while True:
        data = decoder.unused_data.lstrip(b"\0") if decoder.eof else b""
        if not data and (decoder.eof or decoder.needs_input):
            data = source.read_at(position, _INPUT_STEP)
            position += len(data)
            if not data:
                break
        if decoder.eof:
            if not (data := data.lstrip(b"\0")):
                continue
            decoder = new_decoder()
        try:
            pieces.append(decoder.decompress(data, room))
        except fault:
            raise Corrupt(
                f"its {name} stream is damaged, or has a window past the limit of {_LARGEST_WINDOW // MIB} MiB"
            ) from None
        room -= len(pieces[-1])
        if not pieces[-1]:
            pieces.pop()
        if not room:
            yield b"".join(pieces)
            pieces, room = [], CHUNK
    if not decoder.eof:
        raise Corrupt(f"its {name} stream ends too early, so it may be truncated")
    yield b"".join(pieces)
