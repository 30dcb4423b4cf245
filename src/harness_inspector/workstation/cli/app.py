"""Builds the typer application."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import typer

from harness_inspector import __version__
from harness_inspector.commands import verbs
from harness_inspector.workstation.cli.command import typer_function
from harness_inspector.workstation.cli.usage import CarefulCommand

_OWN_VERBS = ("check", "policy init", "skill build", "schema")
VERBS = (*verbs.PORTABLE, *_OWN_VERBS)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"harness-inspector {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """See what an agent sandbox or container image really has, and what changed.

    Exit codes: 0 done; 1 a change or a violation; 2 bad input; 3 something could not be verified.
    """


def build(names: Sequence[str] = VERBS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        add_completion=len(names) > 1,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in names:
        verb = (
            verbs.load(name, "harness_inspector.workstation.commands")
            if name in _OWN_VERBS
            else verbs.load(name)
        )
        epilog = "\n\n".join(["Examples:", *(f"harness-inspector {line}" for line in verb.examples)])
        group_name, _, last_word = name.rpartition(" ")
        group = app
        if group_name:
            group = typer.Typer(no_args_is_help=True, help=verb.function.__doc__, epilog=epilog)
            app.add_typer(group, name=group_name)
        group.command(last_word, cls=CarefulCommand, epilog=epilog)(typer_function(verb))
    return app


def run(arguments: list[str]) -> None:
    # Building a command takes milliseconds, so only the one that was asked for is built.
    asked = [name for name in VERBS if name.split()[:1] == arguments[:1]]
    names = asked if asked or arguments == ["--version"] else VERBS
    build(names)(arguments, prog_name="harness-inspector", windows_expand_args=False)
