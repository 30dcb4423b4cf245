"""Opens a tarball, an image archive or an OCI layout as a host."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import BinaryIO

from harness_inspector.workstation.targets.archive import headers
from harness_inspector.workstation.targets.archive.compression import uncompressed
from harness_inspector.workstation.targets.archive.image import Image, find_images
from harness_inspector.workstation.targets.archive.selection import select
from harness_inspector.workstation.targets.archive.sources import CHUNK, Corrupt, FileSource, Slice, Source
from harness_inspector.workstation.targets.archive.spool import Spool, Spooled
from harness_inspector.workstation.targets.archive.tree import TarHost
from harness_probes.hosts.directory import DirectoryHost
from harness_probes.request import Request


class Archive:
    def __init__(
        self, path: str, request: Request, open_files: ExitStack, on_read: Callable[[int], None]
    ) -> None:
        self._path, self._request, self._open_files, self._on_read = path, request, open_files, on_read
        self._spool = Spool(open_files)
        self.files: DirectoryHost | TarHost
        if path != "-" and os.path.isdir(path):
            self.files = DirectoryHost(request, path)
        else:
            self.files = TarHost(request)
            whole = uncompressed(self._standard_input() if path == "-" else self._file(path), self._spool)
            self.files.add_layer(whole, headers.entries(whole, needs_end_marker=True), in_image=False)

    def image(self, selectors: Mapping[str, str]) -> Image | None:
        images = find_images(self.files)
        return None if images is None else select(images, selectors)

    def root_of(self, image: Image) -> TarHost:
        host = TarHost(self._request)
        blobs = [self._blob(each) for each in image.layers]
        total = sum(each.size for each in blobs) or 1
        for blob in blobs:
            layer = uncompressed(blob, self._spool, blob.size / total)
            host.add_layer(layer, headers.entries(layer, needs_end_marker=False), in_image=True)
        return host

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
        if os.path.isfile(sys.stdin.fileno()):
            return self._rest_of(sys.stdin.buffer)
        return Spooled(self._piped(), self._spool)

    def _piped(self) -> Iterator[bytes]:
        while chunk := sys.stdin.buffer.read(CHUNK):
            self._spool.input_size += len(chunk)
            self._on_read(self._spool.input_size)
            yield chunk
