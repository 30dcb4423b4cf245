"""A program that loads some modules once, and then runs a script in a new child for each request.

The server never runs the script itself. Each child runs it from the top, and ends as any Python program does.
"""

import gc
import importlib
import marshal
import os
import socket
import sys
from pathlib import Path


def serve(channel):
    """Returns only in a child, with its streams and its request."""
    with channel, channel.makefile("rb") as messages:
        while streams := socket.recv_fds(channel, 1, 3)[1]:
            request = marshal.load(messages)
            child = os.fork()
            if not child:
                return streams, request
            for each in streams:
                os.close(each)
            channel.sendall(marshal.dumps(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))
    sys.exit()


def become(streams, arguments, env, cwd):
    for number, each in enumerate(streams):
        os.dup2(each, number)
        os.close(each)
    os.chdir(cwd)
    os.environ.update(env)
    sys.argv[:] = arguments


if __name__ == "__main__":
    _, script, descriptor, *modules = sys.argv
    sys.path[0] = os.path.dirname(script)
    for name in modules:
        importlib.import_module(name)
    code = compile(Path(script).read_bytes(), script, "exec")
    # A child's collector would touch, and so copy, every page that it shares with the server.
    gc.freeze()
    streams, request = serve(socket.socket(fileno=int(descriptor)))
    become(streams, *request)
    exec(code, {"__name__": "__main__", "__file__": script})
