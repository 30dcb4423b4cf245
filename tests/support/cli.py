"""Runs the product as users do, but with an empty environment and a scratch home."""

import json
import os
import shutil
import subprocess
from functools import cache

import pytest

from harness_inspector.snapshot.loading import parse
from tests.support import forking, rigs
from tests.support.rigs import PROGRAM

_MOST_SECONDS = 240

# Some sandboxes have these programs, and forbid what they do.
_TRIALS = {"bwrap": "--dev-bind / / --unshare-user --unshare-net true", "strace": "-o /dev/null true"}


@cache
def need(program):
    path = shutil.which(program) or pytest.skip(f"{program} is not installed")
    if (
        program in _TRIALS
        and subprocess.run([path, *_TRIALS[program].split()], capture_output=True).returncode
    ):
        pytest.skip(f"{program} is not allowed to run here")
    return path


def _start(command, env, cwd, stdin, timeout):
    return subprocess.run(command, env=env, cwd=cwd, input=stdin, capture_output=True, timeout=timeout)


class Inspector:
    may_fork = not (rigs.ARE_REQUIRED or os.environ.get("TRUE_STARTS"))

    def __init__(self, folder, program=(PROGRAM,)):
        self.folder, self.program = folder, program
        self.home = folder / "home"
        self.home.mkdir(exist_ok=True)
        self.env = {"HOME": str(self.home), "PATH": str(folder / "bin")}

    def command(self, *arguments):
        return [*map(str, (*self.program, *arguments))]

    def __call__(self, *arguments, code=0, env=None, wrap=(), cwd=None, stdin=b""):
        command = [*map(str, wrap), *self.command(*arguments)]
        env = {name: str(value) for name, value in {**self.env, **(env or {})}.items()}
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        start = forking.run if self.may_fork and forking.suits(command, env) else _start
        done = start(command, env, cwd or self.folder, stdin, _MOST_SECONDS)
        done.stdout, done.stderr = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        assert "Traceback" not in done.stderr and "Error: Unexpected" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def capture(self, *arguments, **options):
        return parse(self("capture", "--out", "-", *arguments, **options).stdout.encode(), "the capture")

    def imports(self, *arguments, **options):
        """The modules that a run loads."""
        log = self(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1}, **options).stderr
        return {line.rpartition("|")[2].strip() for line in log.splitlines()}

    def error(self, *arguments, **options):
        """The message of a run that must fail with exit 2 and print no result."""
        done = self(*arguments, code=2, **options)
        assert done.stdout == ""
        return done.stderr


def values(snapshot, prefix):
    return {name: each.value for name, each in snapshot.members(prefix).items() if each.status == "observed"}
