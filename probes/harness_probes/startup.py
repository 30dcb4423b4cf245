"""Keeps the inspector from importing what it inspects. Only built-in modules, and os, are used."""

import atexit
import gc
import os
import sys

# sys.path[0] is the script's folder or the working folder, which is no part of the environment.
_HAS_SCRIPT_FOLDER = not (sys.flags.isolated or getattr(sys.flags, "safe_path", False))

SEARCH_PATH = sys.path[_HAS_SCRIPT_FOLDER:]

_STDLIB_ZIP = f"python{sys.version_info[0]}{sys.version_info[1]}.zip"


def collect_garbage_seldom() -> None:
    """A run is short and makes next to no cycles, so looking for them would only cost time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def prefer_own_libraries() -> None:
    """Put the working folder and PYTHONPATH last, so that a stray `yaml.py` there is never imported."""
    foreign = set(sys.path[:_HAS_SCRIPT_FOLDER])
    if os.environ.get("PYTHONPATH"):
        foreign.update(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep)))
    sys.path.sort(key=foreign.__contains__)


def keep_only_standard_library() -> None:
    """For packed code, which brings all that it needs and must load no package of the sandbox."""
    stdlib = os.path.dirname(os.__file__)
    sys.path[:] = [
        entry
        for entry in SEARCH_PATH
        if entry == stdlib
        or os.path.basename(entry) in ("lib-dynload", "DLLs")
        or entry.endswith(_STDLIB_ZIP)
    ]
    # Editable installs add finders of their own, which need no path.
    sys.meta_path[1:] = [
        each for each in sys.meta_path[1:] if each.__module__.startswith("_frozen_importlib")
    ]
