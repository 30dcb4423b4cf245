"""Runs the one command that the user named, within limits of time and output."""

from __future__ import annotations

import os
import shlex
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from harness_inspector.errors import InputError, shown
from harness_inspector.files.claims import claim_input
from harness_inspector.snapshot.formats.native import SIZE_LIMIT
from harness_inspector.workstation.targets.offspring import Offspring, can_have_own_session
from harness_probes.encoding import decode
from harness_probes.hosts.files import MIB
from harness_probes.redact import scrub

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_TO_DRAIN = 5


class TimedOut(InputError):
    """The command was stopped at its time limit."""


class Ended(NamedTuple):
    exit_code: int
    stdout: bytes
    stderr: bytes

    @property
    def complaint(self) -> str:
        """The last of what it said, for an error message."""
        lines = decode((self.stderr.strip() or self.stdout.strip())[-4000:]).splitlines()
        # Python follows its own cause with a dump of its state.
        fatal = [line for line in lines if line.startswith("Fatal Python error")]
        return scrub(" ".join(fatal or lines[-3:]))[-400:] or "it printed nothing"


def split(option: str, command: str) -> list[str]:
    """Words as a shell would split them. No shell is run."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"{option} is not a valid command line: {str(error).lower()}.") from None
    if not words:
        raise InputError(f"{option} is empty.")
    return words


def _start(
    command: Sequence[str], env: Mapping[str, str] | None, own_session: bool
) -> subprocess.Popen[bytes]:
    for word in command:
        claim_input(word)
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, env=env, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=own_session
        )
    except OSError as error:
        hint = " No shell is run, so put `env` before a variable." if "=" in command[0] else ""
        raise InputError(f"Cannot start {shown(command[0])}: {error.strerror}.{hint}") from None


def run(
    command: Sequence[str], seconds: float, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> Ended:
    """Unlike `subprocess.run`, this stops an endless talker, and does not wait on a grandchild's pipe."""
    own_session = can_have_own_session()
    process = _start(command, env, own_session)
    offspring = Offspring(process, own_session)
    stdout, stderr = bytearray(), bytearray()
    jobs = ((_feed, process.stdin, stdin), (_drain, process.stdout, stdout), (_drain, process.stderr, stderr))
    threads = [threading.Thread(target=job, args=rest, daemon=True) for job, *rest in jobs]

    def check_size() -> None:
        if max(len(stdout), len(stderr)) > SIZE_LIMIT:
            raise InputError(f"{command[0]} printed more than the limit of {SIZE_LIMIT // MIB} MiB.")

    deadline = time.monotonic() + seconds
    try:
        for thread in threads:
            thread.start()
        while not _ends_within(process, min(deadline - time.monotonic(), _SECONDS_BETWEEN_LOOKS)):
            check_size()
            if time.monotonic() >= deadline:
                raise TimedOut(
                    f"{command[0]} gave no answer within {seconds:g} s. Allow more with --timeout."
                )
            offspring.look()
        threads[1].join(_SECONDS_TO_DRAIN)
        threads[2].join(1)
        check_size()
    except BaseException:
        # After a normal end, what is left is meant to stay, such as ssh's shared connection.
        offspring.stop()
        raise
    return Ended(process.returncode, bytes(stdout), bytes(stderr))


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # a command that dies early is reported by its exit code
        while data:
            data = data[pipe.write(data) :]


def _drain(pipe: IO[bytes], into: bytearray) -> None:
    with pipe:
        while len(into) <= SIZE_LIMIT and (chunk := pipe.read(MIB)):
            into += chunk
