"""Opens a tarball, an image archive or an OCI layout as a host."""

from __future__ import annotations

import itertools
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import BinaryIO

from harness_inspector.workstation.targets.archive import headers
from harness_inspector.workstation.targets.archive.compression import is_plain_tar, uncompressed
from harness_inspector.workstation.targets.archive.gunzip import Gunzipped
from harness_inspector.workstation.targets.archive.image import Image, find_images
from harness_inspector.workstation.targets.archive.selection import select
from harness_inspector.workstation.targets.archive.sources import (
    CHUNK,
    Chunked,
    Corrupt,
    FileSource,
    Slice,
    Source,
)
from harness_inspector.workstation.targets.archive.spool import Spool, Spooled
from harness_inspector.workstation.targets.archive.tree import TarHost
from harness_probes.hosts.directory import DirectoryHost
from harness_probes.hosts.files import MIB
from harness_probes.request import Request

MOST_ENTRIES = 1_000_000
_LAYER_NAME = re.compile(r"(\./)?(blobs/sha256/[0-9a-f]{64}|[0-9a-f]{64}(/layer)?\.tar)")
_LAYERS_AT_ONCE = 2
_PACKAGE_METADATA = re.compile(r"-info/(?:METADATA|RECORD|PKG-INFO|INSTALLER|top_level.txt|direct_url.json)$")
_MOST_KEPT = 16 * MIB


class Archive:
    def __init__(
        self, path: str, request: Request, open_files: ExitStack, on_read: Callable[[int], None]
    ) -> None:
        self._path, self._request, self._open_files, self._on_read = path, request, open_files, on_read
        self._spool = Spool(open_files)
        self._room_to_keep = _MOST_KEPT
        self._counter = itertools.count(1)
        self._listed_in_passing: dict[Source, list[headers.Entry]] = {}
        self.files: DirectoryHost | TarHost
        if path != "-" and os.path.isdir(path):
            self.files = DirectoryHost(request, path)
        else:
            self.files = TarHost(request)
            whole = uncompressed(self._standard_input() if path == "-" else self._file(path), self._spool)
            self.files.add_layer(whole, self._members(whole), in_image=False)

    def image(self, selectors: Mapping[str, str]) -> Image | None:
        images = find_images(self.files)
        return None if images is None else select(images, selectors)

    def root_of(self, image: Image) -> TarHost:
        host = TarHost(self._request)
        blobs = [self._blob(each) for each in image.layers]
        total = sum(each.size for each in blobs) or 1
        layers = [uncompressed(each, self._spool, each.size / total) for each in blobs]
        # Decoders let go of the interpreter's lock, so layers that each lie in a file can run side by side.
        are_apart = not any(isinstance(each.whole, Chunked) for each in blobs)
        is_parallel = are_apart and sum(isinstance(each, Chunked) for each in layers) > 1
        listings = self._side_by_side(layers) if is_parallel else map(self._layer_entries, layers)
        for layer, entries in zip(layers, listings, strict=True):
            host.add_layer(layer, entries, in_image=True)
        return host

    def _members(self, whole: Source) -> Iterator[headers.Entry]:
        """Under gzip, layers are listed as they go by. To come back for that would inflate them twice."""
        for member in self._counted(headers.entries(whole, needs_end_marker=True)):
            if isinstance(whole, Gunzipped) and _LAYER_NAME.fullmatch(member.name):
                layer = Slice(whole, member.start, member.size)
                if is_plain_tar(layer):
                    self._listed_in_passing[layer] = list(self._layer_entries(layer))
            yield member

    def _layer_entries(self, layer: Source) -> Iterable[headers.Entry]:
        listed = self._listed_in_passing.pop(layer, None)
        entries = listed or self._counted(headers.entries(layer, needs_end_marker=False))
        return self._keeping_metadata(layer, entries) if isinstance(layer, Gunzipped) else entries

    def _keeping_metadata(
        self, layer: Gunzipped, entries: Iterable[headers.Entry]
    ) -> Iterator[headers.Entry]:
        """It lies in small files all over a layer, and coming back for each would inflate megabytes."""
        for entry in entries:
            if 0 < entry.size <= self._room_to_keep and _PACKAGE_METADATA.search(entry.name):
                self._room_to_keep -= entry.size
                layer.keep(entry.start, entry.size)
            yield entry

    def _side_by_side(self, layers: list[Source]) -> Iterator[Iterable[headers.Entry]]:
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(_LAYERS_AT_ONCE)
        # After a fault, a layer that is still being listed stops when its file is closed.
        self._open_files.callback(pool.shutdown, wait=False, cancel_futures=True)
        return pool.map(lambda layer: list(self._layer_entries(layer)), layers)

    def _counted(self, entries: Iterator[headers.Entry]) -> Iterator[headers.Entry]:
        for entry in entries:
            if next(self._counter) > MOST_ENTRIES:
                raise Corrupt(f"it has more than the limit of {MOST_ENTRIES:,} entries")
            yield entry

    def _blob(self, path: str) -> Slice:
        if not self.files.is_file(path):
            raise Corrupt(f"its layer {path} is missing")
        if isinstance(self.files, TarHost):
            return self.files.source_of(path)
        return self._file(self._path + self.files.resolve(path))

    def _file(self, path: str) -> Slice:
        return self._rest_of(self._open_files.enter_context(open(path, "rb")))

    def _rest_of(self, file: BinaryIO) -> Slice:
        start = file.tell()
        size = os.fstat(file.fileno()).st_size - start
        self._spool.input_size += size
        return Slice(FileSource(file, self._on_read), start, size)

    def _standard_input(self) -> Source:
        if stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode):
            return self._rest_of(sys.stdin.buffer)
        return Spooled(self._piped(), self._spool)

    def _piped(self) -> Iterator[bytes]:
        while chunk := sys.stdin.buffer.read(CHUNK):
            self._spool.input_size += len(chunk)
            self._on_read(self._spool.input_size)
            yield chunk
