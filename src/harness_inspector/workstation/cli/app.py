"""Builds the typer application."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from harness_inspector import __version__
from harness_inspector.workstation.cli.running import runnable
from harness_inspector.workstation.cli.usage import CarefulCommand

# Each is a module here with a `command` function and its `EXAMPLES`.
COMMANDS = (
    "capture",
    "report",
    "diff",
    "check",
    "fit",
    "recommend",
    "history",
    "baseline",
    "verify",
    "probes",
    "schema",
    "policy",
    "skill",
)
_SUBCOMMANDS = {"policy": "init", "skill": "build"}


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


def build(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        add_completion=len(names) > 1,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f"harness_inspector.workstation.cli.{name}")
        epilog = "\n\n".join(["Examples:", *(f"harness-inspector {line}" for line in module.EXAMPLES)])
        if name in _SUBCOMMANDS:
            group = typer.Typer(no_args_is_help=True, help=module.command.__doc__, epilog=epilog)
            app.add_typer(group, name=name)
            group.command(_SUBCOMMANDS[name], cls=CarefulCommand, epilog=epilog)(runnable(module.command))
        else:
            app.command(name, cls=CarefulCommand, epilog=epilog)(runnable(module.command))
    return app


def run(arguments: list[str]) -> None:
    # Building a command takes milliseconds, so only the one that was asked for is built.
    asked = [name for name in arguments[:1] if name in COMMANDS]
    build(asked or COMMANDS)(arguments, prog_name="harness-inspector", windows_expand_args=False)
