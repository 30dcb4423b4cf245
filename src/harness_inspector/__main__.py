"""The entry point of `harness-inspector` and `python -m harness_inspector`."""

import sys

from harness_probes import startup


def _run() -> None:
    startup.prefer_own_libraries()
    from harness_inspector.workstation.cli.app import run

    run(sys.argv[1:])


def main() -> None:
    startup.run_briefly(_run)


if __name__ == "__main__":
    main()
