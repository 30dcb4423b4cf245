"""Sets up the process, so that it never imports what it inspects. Only built-in modules, and os, are used."""

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# sys.path[0] is the script's folder or the working folder, which is no part of the environment.
_HAS_SCRIPT_FOLDER = not (sys.flags.isolated or getattr(sys.flags, "safe_path", False))

SEARCH_PATH = sys.path[_HAS_SCRIPT_FOLDER:]

_STDLIB_ZIP = f"python{sys.version_info[0]}{sys.version_info[1]}.zip"


def run_briefly(program: "Callable[[], object]") -> None:
    """Run the program as the whole of this process, without the tidying that a short life does not need.

    Looking for garbage, and taking the interpreter apart at the end, would each add a twentieth to a capture.
    """
    gc.set_threshold(200_000)
    try:
        program()
    except SystemExit as leaving:
        if not isinstance(leaving.code, int):
            raise
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:  # noqa: SIM105
                stream.flush()
            except OSError:
                pass  # the reader has gone
        os._exit(leaving.code)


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
