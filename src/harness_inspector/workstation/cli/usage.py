"""Mistakes that typer finds in a command line get the same care as those that the commands find."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from typer.core import TyperCommand

from harness_inspector.errors import InputError, shown


class CarefulCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--") else [word])]
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            # The class of a usage error is click's or typer's own, depending on typer's version.
            if hasattr(error, "format_message"):
                self._tidy_up(error, words)
            raise

    def _tidy_up(self, error: Any, words: list[str]) -> None:
        for word in words:
            if shown(word) != word:
                error.message = error.message.replace(repr(word), word).replace(word, shown(word))
        if self.name == "check":
            from harness_inspector.workstation.policy import no_verdict

            options = {
                name.removeprefix("--"): value
                for name, value in pairwise(words)
                if name.startswith("--") and not value.startswith("-")
            }
            no_verdict.record(options, InputError(error.format_message()))
