"""Runs commands in turns, so that a busy moment on the machine hits them all alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_MILLISECONDS_PER_CASE = 10_000


class Timing(NamedTuple):
    milliseconds: float  # the median, for the whole process
    megabytes: float  # the most resident memory


class Command(NamedTuple):
    words: list
    exit_codes: tuple = (0,)


def measure(commands, home, rounds):
    """Each run starts in an empty folder, with an empty environment and a scratch home."""
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "SYFT_CHECK_FOR_APP_UPDATE": "false"}
    warm_up = sum(_run(each, env) for each in commands)
    rounds = min(rounds, max(3, int(_MILLISECONDS_PER_CASE / warm_up)))
    runs = [[_run(each, env) for each in commands] for _ in range(rounds)]
    medians = [statistics.median(column) for column in zip(*runs, strict=True)]
    return [Timing(median, _peak_memory(each, env)) for median, each in zip(medians, commands, strict=True)]


def _run(command, env, wrapper=()):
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


def _peak_memory(command, env):
    # A child starts with its parent's high-water mark, so the parent must be a small one.
    report = Path(env["HOME"]) / "peak"
    script = (
        "import os, sys; _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0);"
        "open(sys.argv[1], 'w').write(str(usage.ru_maxrss)); sys.exit(os.waitstatus_to_exitcode(status))"
    )
    _run(command, env, [os.path.realpath(sys.executable), "-ISc", script, str(report)])
    return int(report.read_text()) / 1024
