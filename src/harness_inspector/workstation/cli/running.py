"""Makes a typer command of a function that returns a result."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Any, TextIO

from harness_inspector.commands.console import Result, finish, show_plainly
from harness_inspector.commands.destinations import guarded
from harness_inspector.document.ci_logs import inert

if TYPE_CHECKING:
    from harness_inspector.document.model import Document


def runnable(command: Callable[..., Result]) -> Callable[..., None]:
    """A parameter named `look` stands for all the options that say where to look, and at what."""
    parameters = dict(signature(command).parameters)
    looks = parameters.pop("look", None)
    if looks:
        from harness_inspector.workstation.cli.look_options import look_from

        look_parameters = signature(look_from).parameters
        parameters |= look_parameters

    def call(options: dict[str, Any]) -> Result:
        try:
            with guarded(options):
                if looks:
                    options["look"] = look_from(**{name: options.pop(name) for name in look_parameters})
                return command(**options)
        except (Exception, KeyboardInterrupt) as error:
            if "junit" in parameters:
                from harness_inspector.workstation.policy import no_verdict

                no_verdict.record(options, error)
            raise

    def run(**options: Any) -> None:
        finish(lambda: call(options), _show)

    run.__doc__ = command.__doc__
    run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    keywords = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters.values()]
    run.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    return run


class _InertStream:
    """CI jobs have terminals too, and only what rich writes shows where its lines start."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(inert(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _show(document: Document) -> None:
    if sys.stdout.isatty():
        from harness_inspector.workstation.cli.terminal import show

        with redirect_stdout(_InertStream(sys.stdout)):
            show(document)
    else:
        show_plainly(document)
