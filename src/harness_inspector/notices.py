"""Warnings and progress. A command line listens to them, and the Python API does not."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

_Item = TypeVar("_Item")


class Step:
    """Work that may take long. The worker only sets numbers, and whoever watches reads them now and then."""

    def __init__(self, title: str, total: int | None, in_bytes: bool) -> None:
        self.title, self.total, self.in_bytes = title, total, in_bytes
        self.done = 0

    def reach(self, done: int) -> None:
        self.done = done

    def advance(self) -> None:
        self.done += 1

    def through(self, items: Sequence[_Item]) -> Iterator[_Item]:
        self.total = len(items)
        for item in items:
            yield item
            self.advance()


listeners: list[Callable[[str], None]] = []
watchers: list[Callable[[Step], AbstractContextManager[None]]] = []


def note(message: str) -> None:
    for listener in listeners:
        listener(message)


@contextmanager
def working(title: str, total: int | None = None, *, in_bytes: bool = False) -> Iterator[Step]:
    """`title` is our own text, and never names anything inspected."""
    step = Step(title, total, in_bytes)
    with ExitStack() as watching:
        for watcher in watchers:
            watching.enter_context(watcher(step))
        yield step
