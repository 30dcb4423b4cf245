"""Stops what a command started, since a wrapper that is killed leaves its children running."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_SECONDS_TO_LEAVE = 1


def can_have_own_session() -> bool:
    """A session can be stopped whole. But it has no terminal, which ssh and sudo need to ask for a password."""
    if os.name != "posix":
        return False
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return True
    return False


class Offspring:
    def __init__(self, process: subprocess.Popen[bytes], has_own_session: bool) -> None:
        self._process, self._has_own_session = process, has_own_session
        self._seen: set[psutil.Process] = set()

    def look(self) -> None:
        """Called while the command runs: once Ctrl-C has ended it, nothing leads to its children."""
        import psutil

        if self._process.poll() is None:
            with suppress(psutil.Error, OSError):
                self._seen.update(psutil.Process(self._process.pid).children(recursive=True))

    def stop(self) -> None:
        """SIGTERM comes first, which sudo and `docker run` pass on to what is out of our reach."""
        try:
            self.look()
            self._signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_LEAVE)
        finally:
            self._signal(getattr(signal, "SIGKILL", signal.SIGTERM))

    def _signal(self, number: int) -> None:
        import psutil

        with suppress(OSError):
            if sys.platform != "win32" and self._has_own_session:
                os.killpg(self._process.pid, number)
            else:
                self._process.send_signal(number)
        for each in self._seen:
            # psutil checks that the id has not gone to another process since.
            with suppress(psutil.Error):
                each.send_signal(number)
