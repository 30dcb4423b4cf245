"""Times the commands and prints a Markdown table. It needs `python3 tasks.py rigs` first."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.cases import CASES, HEADLINE
from benchmarks.inputs import HOME
from benchmarks.timing import median_milliseconds, peak_megabytes

parser = ArgumentParser("python3 tasks.py bench", description=__doc__)
parser.add_argument("--headline", action="store_true", help="Only the rows that matter most to a user.")
parser.add_argument("--match", action="append", help="Only the cases with this in their title. It repeats.")
parser.add_argument("--rounds", type=int, default=15, help="Slow cases get fewer.")
parser.add_argument(
    "--explorer", type=lambda path: Path(path).resolve(), help="The folder of agent-harness-explorer."
)
parser.add_argument("--syft", type=lambda path: Path(path).resolve(), help="The syft program.")
options = parser.parse_args()

print("| Case | ms | MB | Beside | Its ms | Its time / ours |\n| --- | ---: | ---: | --- | ---: | ---: |")
for title in HEADLINE if options.headline else CASES:
    if any(text in title for text in options.match or [""]):
        ours, peer = CASES[title](options)
        mine, *theirs = median_milliseconds([ours, peer.command] if peer else [ours], HOME, options.rounds)
        beside = f"{peer.name} | {theirs[0]:,.0f} | {theirs[0] / mine:.2f}" if peer else "| |"
        print(f"| {title} | {mine:,.0f} | {peak_megabytes(ours, HOME):.0f} | {beside} |", flush=True)
