"""Runs a command on a real pseudo-terminal."""

import fcntl
import os
import pty
import select
import subprocess
import termios
import time
from contextlib import suppress

_MOST_SECONDS = 240


class Terminal:
    """It is the command's standard input and standard error, and Ctrl-C on it sends the signal."""

    def __init__(self, command, env, cwd):
        self._ours, theirs = pty.openpty()
        self.shown, self._deadline = "", time.monotonic() + _MOST_SECONDS
        self.process = subprocess.Popen(
            command,
            env=env,
            cwd=cwd,
            stdin=theirs,
            stdout=subprocess.PIPE,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
        os.close(theirs)

    def _read(self):
        left = self._deadline - time.monotonic()
        if left <= 0 or not select.select([self._ours], [], [], left)[0]:
            self.process.kill()
            raise TimeoutError(self.shown[-2000:])
        with suppress(OSError):  # the command has ended
            self.shown += os.read(self._ours, 4096).decode(errors="replace")
            return True
        return False

    def wait_for(self, text):
        while text not in self.shown:
            assert self._read(), self.shown

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def finish(self):
        """The exit code and standard output."""
        while self._read():
            pass
        output, _ = self.process.communicate()
        os.close(self._ours)
        return self.process.returncode, output.decode()
