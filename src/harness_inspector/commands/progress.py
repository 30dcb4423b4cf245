"""One line on standard error that says how far a long step is. It is for a terminal, and is wiped afterwards."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from harness_inspector.notices import Step

_SECONDS_BEFORE_SHOWN = 0.5
_SECONDS_BETWEEN_DRAWS = 0.2
_MEGABYTE = 1_000_000


class ProgressLine:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._width = 0

    @contextmanager
    def watch(self, step: Step) -> Iterator[None]:
        ended = threading.Event()
        with suppress(RuntimeError):  # a sandbox at its process limit has no thread to spare
            threading.Thread(target=self._follow, args=(step, ended), daemon=True).start()
        try:
            yield
        finally:
            with self.wiped():
                ended.set()

    @contextmanager
    def wiped(self) -> Iterator[None]:
        """Within this, the line is blank and stays so."""
        with self._lock:
            if self._width:
                self._draw("")
            yield

    def _follow(self, step: Step, ended: threading.Event) -> None:
        start = time.monotonic()
        ended.wait(_SECONDS_BEFORE_SHOWN)
        while not ended.is_set():
            with self._lock, suppress(OSError):  # the terminal may have hung up
                if not ended.is_set():
                    # A line that wraps cannot be drawn over.
                    columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                    self._draw(_described(step, time.monotonic() - start)[: columns - 1])
            ended.wait(_SECONDS_BETWEEN_DRAWS)

    def _draw(self, text: str) -> None:
        # Spaces need no escape codes, which an old Windows console would print.
        sys.stderr.write(f"\r{text.ljust(self._width)}\r")
        sys.stderr.flush()
        self._width = len(text)


def _described(step: Step, seconds: float) -> str:
    scale, unit = (_MEGABYTE, " MB") if step.in_bytes else (1, "")
    numbers = [step.done, step.total] if step.total else [step.done]
    count = " of ".join(f"{each // scale:,}" for each in numbers)
    amount = f": {count}{unit}" if any(numbers) else ""
    return f"{step.title}{amount} ({seconds:.0f} s)"
