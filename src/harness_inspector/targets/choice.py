"""Turns the target options into a target."""

from __future__ import annotations

from harness_inspector.commands.looking import Target

DEFAULT_SECONDS = 300


def choose_target(python: str | None, seconds: float) -> Target | None:
    if python is not None:
        from harness_inspector.targets.interpreter import python_target

        return python_target(python, seconds)
    return None
