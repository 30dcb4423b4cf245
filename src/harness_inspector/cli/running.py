"""Makes a typer command of a function that returns a result."""

from __future__ import annotations

import sys
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Any

from harness_inspector.commands.console import Result, finish, show_plainly

if TYPE_CHECKING:
    from harness_inspector.document.model import Document


def runnable(command: Callable[..., Result]) -> Callable[..., None]:
    """A parameter named `look` stands for all the options that say where to look, and at what."""
    parameters = dict(signature(command).parameters)
    looks = parameters.pop("look", None)
    if looks:
        from harness_inspector.cli.look_options import look_from

        look_parameters = signature(look_from).parameters
        parameters |= look_parameters

    def call(options: dict[str, Any]) -> Result:
        if looks:
            options["look"] = look_from(**{name: options.pop(name) for name in look_parameters})
        return command(**options)

    def run(**options: Any) -> None:
        finish(lambda: call(options), _show)

    run.__doc__ = command.__doc__
    run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    keywords = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters.values()]
    run.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    return run


def _show(document: Document) -> None:
    if sys.stdout.isatty():
        from harness_inspector.cli.terminal import show

        show(document)
    else:
        show_plainly(document)
