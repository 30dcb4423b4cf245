"""The entry point of `harness-inspector` and `python -m harness_inspector`."""

import sys

from harness_probes import startup


def main() -> None:
    startup.prefer_own_libraries()
    startup.spare_the_collector()
    startup.forgive_a_closed_output()
    from harness_inspector.workstation.cli.app import run

    run(sys.argv[1:])


if __name__ == "__main__":
    main()
