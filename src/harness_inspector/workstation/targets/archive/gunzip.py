"""Reads gzip at any offset with nothing written: the inflater's state is copied now and then, to resume from."""

from __future__ import annotations

from zlib_ng import zlib_ng

from harness_inspector.workstation.targets.archive.sources import CHUNK, Chunked, Corrupt, Source

MAGIC = b"\x1f\x8b"
_INPUT_STEP = 32768


class Gunzipped(Chunked):
    def __init__(self, compressed: Source, most_checkpoints: int) -> None:
        super().__init__()
        self._compressed, self._most_checkpoints = compressed, most_checkpoints
        self._stride, self._furthest = 1, 0
        # By chunk: the inflater as it stands at that chunk's start, and how far into the input that is.
        self._checkpoints = {0: (zlib_ng.decompressobj(wbits=31), 0)}
        # Programs and libraries lie close together, so what is inflated twice gets a checkpoint at each chunk.
        self._revisited = {0: self._checkpoints[0]}
        self._resume(0)

    def chunk(self, index: int) -> bytes:
        nearest = min(index, self._furthest)
        while nearest not in self._checkpoints and nearest not in self._revisited:
            nearest -= 1
        if not nearest <= self._next <= index:
            self._resume(nearest)
        while self._next <= index:
            at, chunk = self._next, self._inflate()
            if len(chunk) < CHUNK:
                self._resume(0)
                return chunk if at == index else b""
            self._next += 1
            self._remember()
        return chunk

    def _resume(self, index: int) -> None:
        inflater, self._position = self._checkpoints.get(index) or self._revisited[index]
        self._next, self._inflater = index, inflater.copy()  # type: ignore[attr-defined]

    def _inflate(self) -> bytes:
        pieces, room = [], CHUNK
        while room:
            # A checkpoint holds on to the input that was left over, so little is given near a chunk's end.
            data = self._compressed.read_at(self._position, min(max(room // 4, 4096), _INPUT_STEP))
            if self._inflater.eof:  # streams may follow one another, and padding may follow the last
                if not data.startswith(MAGIC):
                    break
                self._inflater = zlib_ng.decompressobj(wbits=31)
            try:
                piece = self._inflater.decompress(data, room)
            except zlib_ng.error:  # type: ignore[misc]
                raise Corrupt("its gzip stream is damaged") from None
            if not data and not piece:
                raise Corrupt("its gzip stream ends too early, so it may be truncated")
            pieces.append(piece)
            room -= len(piece)
            self._position += len(data) - len(self._inflater.unused_data or self._inflater.unconsumed_tail)
        return b"".join(pieces)

    def _remember(self) -> None:
        if self._next <= self._furthest:
            self._revisited[self._next] = self._inflater.copy(), self._position
            if len(self._revisited) > self._most_checkpoints // 4:
                del self._revisited[next(iter(self._revisited))]
            return
        self._furthest = self._next
        if self._next % self._stride == 0:
            self._checkpoints[self._next] = self._inflater.copy(), self._position
        # Every other one goes, but only as room is needed.
        while len(self._checkpoints) > self._most_checkpoints:
            spare = next((at for at in self._checkpoints if at % self._stride), None)
            if spare is None:
                self._stride *= 2
            else:
                del self._checkpoints[spare]
