"""What every typer command does last."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from harness_inspector.commands import console

if TYPE_CHECKING:
    from harness_inspector.document.model import Document


def finish(command: Callable[[], console.Result]) -> NoReturn:
    console.finish(command, _show)


def _show(document: Document) -> None:
    if sys.stdout.isatty():
        from harness_inspector.cli.terminal import show

        show(document)
    else:
        console.show_plainly(document)


def examples(*lines: str) -> str:
    return "\n\n".join(["Examples:", *(f"harness-inspector {line}" for line in lines)])
