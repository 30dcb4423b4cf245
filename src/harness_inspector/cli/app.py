"""Builds the typer application."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from harness_inspector import __version__

# Each is a module here with a `command` function, or with an `app` of subcommands.
COMMANDS = ("capture", "report", "verify", "probes", "schema")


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
        module = import_module(f"harness_inspector.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name, epilog=module.EXAMPLES)(module.command)
    return app


def run(arguments: list[str]) -> None:
    # Building a command takes milliseconds, so only the one that was asked for is built.
    asked = [name for name in arguments[:1] if name in COMMANDS]
    build(asked or COMMANDS)(arguments, prog_name="harness-inspector", windows_expand_args=False)
