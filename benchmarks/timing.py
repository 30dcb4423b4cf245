"""Runs commands in turns, so that a busy moment on the machine hits them all alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

_MILLISECONDS_PER_CASE = 10_000


class Command(NamedTuple):
    words: list
    exit_codes: tuple = (0,)


def median_milliseconds(commands, home, rounds):
    """For each command, the wall time of the whole process."""
    warm_up = sum(_run(each, home) for each in commands)
    rounds = min(rounds, max(3, int(_MILLISECONDS_PER_CASE / warm_up)))
    runs = [[_run(each, home) for each in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def _run(command, home, wrapper=()):
    """Each run starts in an empty folder, with an empty environment and a scratch home."""
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "SYFT_CHECK_FOR_APP_UPDATE": "false"}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        words = [*wrapper, *map(str, command.words)]
        done = subprocess.run(
            words,
            env=env,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        elapsed = time.perf_counter() - start
    assert done.returncode in command.exit_codes, (words, done.returncode, done.stderr.decode())
    return elapsed * 1000


def peak_megabytes(command, home):
    # A child starts with its parent's high-water mark, so the parent must be a small one.
    report = home / "peak"
    script = (
        "import os, sys; _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0);"
        "open(sys.argv[1], 'w').write(str(usage.ru_maxrss)); sys.exit(os.waitstatus_to_exitcode(status))"
    )
    _run(command, home, [os.path.realpath(sys.executable), "-ISc", script, str(report)])
    return int(report.read_text()) / 1024
