"""Keeps a run's outputs apart from each other and from its inputs, however their paths are spelled."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from harness_inspector.errors import InputError, shown
from harness_inspector.files.writing import is_stream


class _Run(NamedTuple):
    outputs: dict[Hashable, str]
    also_inputs: list[str]


_run: ContextVar[_Run] = ContextVar("run")


class Clash(InputError):
    """An output would replace a file that this run needs. No option allows that."""

    def __init__(self, output: str, what: str) -> None:
        super().__init__(f"Cannot write {shown(output)}: it is {what}. Choose another name.")


@contextmanager
def reserved(outputs: Sequence[str]) -> Iterator[None]:
    """Within this, no input may be one of these files. Commands read all that they need before they write."""
    files: dict[Hashable, str] = {}
    for path in outputs:
        if not is_stream(path):
            identity = _identity(path)
            if identity in files:
                raise Clash(path, "named for two outputs")
            files[identity] = path
    token = _run.set(_Run(files, []))
    try:
        yield
    finally:
        _run.reset(token)


def claim_input(file: str | int) -> None:
    """`file` is a path or an open descriptor."""
    run = _run.get(None)
    if run and run.outputs and os.path.exists(file) and (output := run.outputs.get(_identity(file))):
        run.also_inputs.append(output)
        refuse_clash()


def refuse_clash() -> None:
    """Called again before each write, since a reader may have caught the first `Clash` and gone on."""
    run = _run.get(None)
    if run and run.also_inputs:
        raise Clash(run.also_inputs[0], "an input of this run")


def _identity(file: str | int) -> Hashable:
    # Resolved first, as the writer does: `absent/../x` leads to `x`.
    resolved = file if isinstance(file, int) else os.path.normcase(os.path.realpath(file))
    try:
        status = os.stat(resolved)
    except OSError:
        return resolved
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else resolved
