"""Ctrl-C while a command runs. Before and after that there is nothing to tidy, and it ends the process at once."""

from __future__ import annotations

import _thread
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_SECONDS_BEFORE_RETRY = 0.01


@contextmanager
def interruptible() -> Iterator[None]:
    """However the code within takes an interruption, it leaves as KeyboardInterrupt."""
    was_interrupted = False

    def interrupt(number: int, frame: object) -> NoReturn:
        nonlocal was_interrupted
        was_interrupted = True
        raise KeyboardInterrupt

    # CI stops a job with SIGTERM. Treating it as Ctrl-C removes temp files and containers.
    numbers = [signal.SIGTERM]
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # a script's background job ignores Ctrl-C
        numbers.append(signal.SIGINT)
    sys.unraisablehook = _retry_interruption
    earlier = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    except Exception:
        # Half-way through an import, it can come out as a RuntimeError or an ImportError.
        if was_interrupted:
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _retry_interruption(unraisable: sys.UnraisableHookArgs) -> None:
    """Every import ends in a weak reference's callback, where Python would print the interruption and go on."""
    if unraisable.exc_type is KeyboardInterrupt:
        # `Thread.start` waits for its thread, and so could take the second signal while still in this hook.
        _thread.start_new_thread(_interrupt_shortly, ())
    else:
        sys.__unraisablehook__(unraisable)


def _interrupt_shortly() -> None:
    time.sleep(_SECONDS_BEFORE_RETRY)
    signal.raise_signal(signal.SIGINT)
