"""The bundle's command line, built with argparse from the verbs' declarations."""

from __future__ import annotations

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from harness_inspector import __version__
from harness_inspector.commands import verbs
from harness_inspector.commands.capping import capped
from harness_inspector.commands.console import Result, finish
from harness_inspector.commands.destinations import guarded
from harness_inspector.commands.output_folder import default_store
from harness_inspector.errors import shown

_PROGRAM = "run.py"


def main(arguments: list[str], skill_folder: str) -> NoReturn:
    if not arguments or arguments[0] not in verbs.PORTABLE:
        _explain(arguments)
    verb = verbs.load(arguments[0])
    parser = _parser(arguments[0], verb)
    # Only the first lets options stand between arguments, and only the second heeds `--`.
    parse = parser.parse_known_intermixed_args if "--" not in arguments else parser.parse_known_args
    parsed, unknown = parse(arguments[1:])
    if unknown:
        # What follows an unknown option may be its secret value.
        parser.error(f"unrecognized arguments: {shown(unknown[0].partition('=')[0])}")
    finish(lambda: capped(_run(verb, vars(parsed), skill_folder), arguments, default_store(skill_folder)))


def _explain(arguments: list[str]) -> NoReturn:
    parser = ArgumentParser(_PROGRAM, description="See what this sandbox really has. SKILL.md has examples.")
    parser.add_argument("--version", action="version", version=f"harness-inspector {__version__}")
    listing = parser.add_subparsers(title="verbs", metavar="VERB", required=True)
    for name in verbs.PORTABLE:
        listing.add_parser(name, help=verbs.load(name).function.__doc__)
    parser.parse_args([shown(each) for each in arguments[:1]])
    parser.error("the verb comes first")


def _parser(name: str, verb: verbs.Verb) -> ArgumentParser:
    parser = ArgumentParser(
        f"{_PROGRAM} {name}",
        description=verb.function.__doc__,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    for each in verbs.declared_by(verb.function):
        settings: dict[str, Any] = {"action": "store_true"}
        if each.type is not bool:
            settings = {"type": each.type, "metavar": each.option.placeholder}
        if each.option.flags:
            settings |= {"dest": each.name, "action": "append"} if each.repeats else {"dest": each.name}
        elif each.repeats or not each.is_required:
            settings["nargs"] = "+" if each.repeats else "?"
        parser.add_argument(*each.option.flags or [each.name], help=each.option.description, **settings)
    known = {flag for each in verbs.declared_by(verb.function) for flag in each.option.flags}
    usable = [line for line in verb.examples if {word for word in line.split() if word[:2] == "--"} <= known]
    parser.epilog = "\n  ".join(["examples:", *(f"{_PROGRAM} {line}" for line in usable)])
    return parser


def _run(verb: verbs.Verb, given: dict[str, Any], skill_folder: str) -> Result:
    # `capture` files nothing in a store if --out names its files.
    for name in ("store",) if given.get("out") else ("store", "out_dir"):
        if name in given and given[name] is None:
            given[name] = default_store(skill_folder)
    with guarded(given):
        result: Result = verbs.call(verb.function, given)
    return result
