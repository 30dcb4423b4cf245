"""Runs the one command that the user named, within limits of time and output."""

from __future__ import annotations

import os
import shlex
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from harness_inspector.errors import InputError
from harness_probes.host import MIB
from harness_probes.redact import scrub

_OUTPUT_LIMIT = 64 * MIB
_SECONDS_TO_DRAIN = 5


class Ended(NamedTuple):
    exit_code: int
    stdout: bytes
    stderr: bytes

    @property
    def complaint(self) -> str:
        """The last of what it said, for an error message."""
        lines = (self.stderr.strip() or self.stdout.strip())[-4000:].decode(errors="replace").splitlines()
        return scrub(" ".join(lines[-3:]))[-400:] or "it printed nothing"


def split(option: str, command: str) -> list[str]:
    """Words as a shell would split them. No shell is run."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"{option} is not a valid command line: {str(error).lower()}.") from None
    if not words:
        raise InputError(f"{option} is empty.")
    return words


def _start(command: Sequence[str], env: Mapping[str, str] | None) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command, env=env, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as error:
        raise InputError(f"Cannot start {command[0]}: {error.strerror}.") from None


def run(
    command: Sequence[str], seconds: float, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> Ended:
    """Unlike `subprocess.run`, this stops an endless talker, and does not wait on a grandchild's pipe."""
    process = _start(command, env)
    stdout, stderr = bytearray(), bytearray()
    jobs = ((_feed, process.stdin, stdin), (_drain, process.stdout, stdout), (_drain, process.stderr, stderr))
    threads = [threading.Thread(target=job, args=(process, *rest), daemon=True) for job, *rest in jobs]
    try:
        for thread in threads:
            thread.start()
        exit_code = process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{command[0]} gave no answer within {seconds:g} s. Allow more with --timeout."
        ) from None
    finally:
        process.kill()
        process.wait()
    threads[1].join(_SECONDS_TO_DRAIN)
    threads[2].join(1)
    if max(len(stdout), len(stderr)) > _OUTPUT_LIMIT:
        raise InputError(f"{command[0]} printed more than the limit of {_OUTPUT_LIMIT // MIB} MiB.")
    return Ended(exit_code, bytes(stdout), bytes(stderr))


def _feed(process: subprocess.Popen[bytes], pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # a command that dies early is reported by its exit code
        while data:
            data = data[pipe.write(data) :]


def _drain(process: subprocess.Popen[bytes], pipe: IO[bytes], into: bytearray) -> None:
    with pipe:
        while chunk := pipe.read(MIB):
            into += chunk
            if len(into) > _OUTPUT_LIMIT:
                process.kill()
                return
