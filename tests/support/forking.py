"""Runs the installed command in a child of a fork server. Loading modules is most of a true start."""

import atexit
import marshal
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from tests.support.rigs import PROGRAM

_SERVER = Path(__file__).with_name("fork_server.py")
# Of the product, only what the verb would load in any case, so that a missing import still fails.
_FOR_EVERY_VERB = "harness_inspector.workstation.cli.app hashlib html"
_FOR_CHECK = f"{_FOR_EVERY_VERB} harness_inspector.workstation.policy.loading importlib.metadata"
# Children share their server's hash seed. Servers take turns, so output that depends on the seed still shows.
_TURNS = 5
_idle = {_FOR_EVERY_VERB: SimpleQueue(), _FOR_CHECK: SimpleQueue()}


class _Server:
    def __init__(self, modules):
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, _SERVER, PROGRAM, str(theirs.fileno()), *modules.split()],
                env={},
                # Python sets up its streams by their kind, and a child's are pipes.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        atexit.register(self._close)

    def _close(self):
        self._channel.close()
        self._process.communicate()

    def run(self, command, env, cwd, stdin, timeout):
        (its_input, to_input), (output, its_output), (errors, its_errors) = (os.pipe() for _ in range(3))
        theirs = [its_input, its_output, its_errors]
        socket.send_fds(self._channel, [b"."], theirs)
        for each in theirs:
            os.close(each)
        self._channel.sendall(marshal.dumps((command, env, str(cwd))))
        with ThreadPoolExecutor(4) as pool:
            pool.submit(_write, to_input, stdin)
            ends = [pool.submit(self._exit_code), pool.submit(_read, output), pool.submit(_read, errors)]
            try:
                return subprocess.CompletedProcess(command, *(each.result(timeout) for each in ends))
            except BaseException:
                os.killpg(self._process.pid, signal.SIGKILL)
                raise

    def _exit_code(self):
        return marshal.loads(self._channel.recv(64))


def _write(descriptor, data):
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        pipe.write(data)


def _read(descriptor):
    with open(descriptor, "rb") as pipe:
        return pipe.read()


def suits(command, env):
    """Python reads other variables as it starts, which is too early for a child."""
    return command[0] == str(PROGRAM) and env.keys() <= {"HOME", "PATH"}


def run(command, env, cwd, stdin, timeout):
    modules = _FOR_CHECK if command[1:2] == ["check"] else _FOR_EVERY_VERB
    idle = _idle[modules]
    server = _Server(modules) if idle.qsize() < _TURNS else idle.get()
    done = server.run(command, env, cwd, stdin, timeout)
    idle.put(server)
    return done
