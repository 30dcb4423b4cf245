"""The entry point of `harness-inspector` and `python -m harness_inspector`."""

import _signal  # type: ignore[import-not-found]
import sys


def main() -> None:
    # Until a command runs, Ctrl-C ends the process with no traceback. `_signal` is built in, so this waits for nothing.
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    from harness_probes import startup

    startup.prefer_own_libraries()
    startup.spare_the_collector()
    startup.forgive_closed_streams()
    from harness_inspector.workstation.cli.app import run

    run(sys.argv[1:])


if __name__ == "__main__":
    main()
