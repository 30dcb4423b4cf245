"""Prints the table in docs/performance.md. It needs `python3 tasks.py rigs` first."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.cases import GROUPS
from benchmarks.inputs import HOME
from benchmarks.timing import measure

parser = ArgumentParser("python3 tasks.py bench", description=__doc__)
parser.add_argument("--group", action="append", choices=list(GROUPS), help="Default: all.")
parser.add_argument("--match", default="", help="Only the cases with this in their title.")
parser.add_argument("--rounds", type=int, default=15, help="Slow cases get fewer.")
parser.add_argument(
    "--explorer", type=lambda path: Path(path).resolve(), help="The folder of agent-harness-explorer."
)
parser.add_argument("--syft", type=lambda path: Path(path).resolve(), help="The syft program.")
options = parser.parse_args()

print("| Case | ms | MB | Beside | Its ms | Its time / ours |\n| --- | ---: | ---: | --- | ---: | ---: |")
for group in options.group or GROUPS:
    for title, ours, peer_name, peer in GROUPS[group](options):
        if options.match in title:
            mine, *theirs = measure([ours, peer] if peer else [ours], HOME, options.rounds)
            beside = [
                f"{peer_name} | {each.milliseconds:,.0f} | {each.milliseconds / mine.milliseconds:.2f}"
                for each in theirs
            ]
            print(
                f"| {title} | {mine.milliseconds:,.0f} | {mine.megabytes:.0f} | {''.join(beside) or '| |'} |",
                flush=True,
            )
