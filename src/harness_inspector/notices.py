"""Warnings and progress. A command line listens to them, and the Python API does not."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def note(message: str) -> None:
    for listener in listeners:
        listener(message)
