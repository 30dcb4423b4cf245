"""The host that active-safe probes get: the live machine, plus the few things that they may do to it."""

from __future__ import annotations

import subprocess
import tempfile
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Mapping, NamedTuple, Sequence

from harness_probes.encoding import decode
from harness_probes.hosts.live import LiveHost

if TYPE_CHECKING:
    from harness_probes.hosts.https import Reply


class Finished(NamedTuple):
    exit_code: int | None  # None if the time ran out
    output: str
    errors: str = ""  # if the streams were kept apart


class ActiveHost(LiveHost):
    def write_temp_file(self, folder: str) -> None:
        with tempfile.NamedTemporaryFile(dir=folder, prefix="harness-inspector-", buffering=0) as file:
            file.write(b"harness-inspector write check\n")

    def scratch_folder(self) -> AbstractContextManager[str]:
        return tempfile.TemporaryDirectory(prefix="harness-inspector-")

    def run(
        self,
        command: Sequence[str],
        seconds: float,
        folder: str | None = None,
        apart: bool = False,
        env: Mapping[str, str] | None = None,
    ) -> Finished:
        """Run a program to its end, and give what it printed on both streams."""
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if apart else subprocess.STDOUT,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired as expired:
            return Finished(None, decode(expired.output or b""))
        return Finished(done.returncode, decode(done.stdout), decode(done.stderr or b""))

    def https_head(self, url: str, seconds: float) -> Reply:
        from harness_probes.hosts import https

        return https.head(url, seconds)
