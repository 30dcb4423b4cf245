"""Turns the target options into a target."""

from __future__ import annotations

from harness_inspector.commands.looking import LOCAL, Target

DEFAULT_SECONDS = 300


def choose_target(python: str | None, seconds: float) -> Target:
    if python is not None:
        from harness_inspector.targets.interpreter import python_target

        return python_target(python, seconds)
    return LOCAL
