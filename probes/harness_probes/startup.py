"""Sets up the process, so that it never imports what it inspects. Only built-in modules, and os, are used."""

import atexit
import gc
import os
import sys

# sys.path[0] is the script's folder or the working folder, which is no part of the environment.
HAS_SCRIPT_FOLDER = not (sys.flags.isolated or getattr(sys.flags, "safe_path", False))

SEARCH_PATH = sys.path[HAS_SCRIPT_FOLDER:]


def spare_the_collector() -> None:
    """A short life needs little tidying. Looking for garbage, also at exit, would slow every command."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


class _Messages:
    """Standard error. A message that nobody can read must not change the outcome."""

    def __init__(self, stream: object) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> object:
        found = getattr(self._stream, name)

        def forgiving(*arguments: str) -> object:
            try:
                return found(*arguments)
            except OSError:
                return 0

        return forgiving if name in ("write", "flush") else found


def forgive_closed_streams() -> None:
    """One that was closed from the start acts as the null device, which also keeps files off its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8", errors="replace"))  # noqa: SIM115
    sys.stderr = _Messages(sys.stderr)

    def flush() -> None:
        """Python would complain at exit if the reader of `--help | head -1` has gone."""
        try:
            sys.stdout.flush()
        except OSError:
            sys.stdout = None

    atexit.register(flush)


def prefer_own_libraries() -> None:
    """Put the working folder and PYTHONPATH last, so that a stray `yaml.py` there is never imported."""
    foreign = set(sys.path[:HAS_SCRIPT_FOLDER])
    if os.environ.get("PYTHONPATH"):
        foreign.update(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep)))
    sys.path.sort(key=foreign.__contains__)
