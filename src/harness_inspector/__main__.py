"""The entry point of `harness-inspector` and `python -m harness_inspector`."""

import gc
import sys

from harness_probes import startup


def main() -> None:
    # A run is short and makes next to no cycles, so collecting them would only cost time.
    gc.set_threshold(200_000)
    startup.prefer_own_libraries()
    from harness_inspector.cli.app import run

    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
