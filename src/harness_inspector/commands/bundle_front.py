"""Parses the bundle's arguments. Each verb is the function of that name in `commands`."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser
from importlib import import_module
from typing import Any, NoReturn

from harness_inspector import __version__
from harness_inspector.commands.console import Result, finish
from harness_inspector.commands.destinations import guarded
from harness_inspector.commands.output_folder import default_store
from harness_inspector.errors import shown

_LOOK = "--tools* --skills-dir* --skill-text! --only* --skip* --active-safe! --https-target --prove!"
_OUTPUT = "--format --out --force!"
_STORE = "--store|--out-dir"
# A * repeats, a + takes several, a ? may be left out, and a ! takes no value.
VERBS = {
    "capture": f"--out* --out-dir|--store --formats --label --snapshot --catalog --force! {_LOOK}",
    "report": f"snapshot --catalog {_OUTPUT} {_STORE}",
    "diff": f"old new? --markdown! --ignore* --fail-on {_OUTPUT} {_STORE} {_LOOK}",
    "fit": f"paths+ --snapshot --catalog {_OUTPUT} {_STORE} {_LOOK}",
    "recommend": f"words+ --snapshot --catalog --format {_STORE} {_LOOK}",
    "history": f"id? {_OUTPUT} {_STORE}",
    "baseline": f"snapshot? {_STORE}",
    "verify": f"snapshot {_STORE}",
    "probes": "--format",
}
_MARKS: dict[str, dict[str, Any]] = {
    "*": {"action": "append"},
    "+": {"nargs": "+"},
    "?": {"nargs": "?"},
    "!": {"action": "store_true"},
}


def main(arguments: list[str], skill_folder: str) -> NoReturn:
    verb = arguments[0] if arguments else ""
    if verb not in VERBS:
        parser = ArgumentParser(
            "run.py", description="See what this sandbox really has. SKILL.md has examples."
        )
        parser.add_argument("--version", action="version", version=f"harness-inspector {__version__}")
        parser.add_argument("verb", choices=list(VERBS))
        parser.parse_args(arguments)
        parser.error("the verb comes first")
    parser = ArgumentParser(f"run.py {verb}", argument_default=SUPPRESS, allow_abbrev=False)
    for word in VERBS[verb].split():
        parser.add_argument(*word.rstrip("*+?!").split("|"), **_MARKS.get(word[-1], {}))
    options, unknown = parser.parse_known_intermixed_args(arguments[1:])
    if unknown:
        # What follows an unknown option may be its secret value.
        parser.error(f"unrecognized arguments: {shown(unknown[0].partition('=')[0])}")
    finish(lambda: _run(verb, vars(options), skill_folder))


def _run(verb: str, options: dict[str, Any], skill_folder: str) -> Result:
    if _STORE in VERBS[verb]:
        options.setdefault("store", default_store(skill_folder))
    elif verb == "capture" and "out" not in options:
        options.setdefault("out_dir", default_store(skill_folder))
    with guarded(options):
        return _call(verb, options)


def _call(verb: str, options: dict[str, Any]) -> Result:
    if _LOOK in VERBS[verb]:
        from harness_inspector.capture.taking import CaptureOptions

        options["look"] = CaptureOptions(
            **{name: options.pop(name) for name in CaptureOptions._fields if name in options}
        )
    result: Result = getattr(import_module(f"harness_inspector.commands.{verb}"), verb)(**options)
    return result
