"""Atomic writes: a reader sees the whole file or none of it, whenever the writer is stopped."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from harness_inspector.errors import InputError


def replace_file(path: str, content: str | bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        # /dev/stdout or a named pipe, which must not be renamed over.
        with _explained(path), open(path, "wb") as stream:
            stream.write(_encoded(content))
        return
    with _explained(path), _staged(os.path.realpath(path), content) as staged:
        os.replace(staged, os.path.realpath(path))


def create_file(path: str, content: str | bytes, durable: bool = True) -> bool:
    """Write a new file. False if the name is taken, even by a writer in this instant."""
    with _explained(path), _staged(path, content, durable) as staged:
        try:
            _claim(staged, path)
        except FileExistsError:
            return False
    return True


def make_folder(path: str) -> None:
    with _explained(path):
        if os.path.isfile(path):
            raise OSError(errno.ENOTDIR, "it is a file, not a folder")
        os.makedirs(path, exist_ok=True)


def _claim(staged: str, path: str) -> None:
    try:
        os.link(staged, path)
    except FileExistsError:
        raise
    except OSError:  # FAT and many network mounts have no hard links
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
        os.replace(staged, path)


@contextmanager
def _staged(path: str, content: str | bytes, durable: bool = False) -> Iterator[str]:
    folder = os.path.dirname(path) or "."
    make_folder(folder)
    staged = os.path.join(folder, f".harness-inspector-{os.urandom(6).hex()}.tmp")
    try:
        with open(staged, "xb") as file:
            file.write(_encoded(content))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield staged
    finally:
        with suppress(OSError):
            os.unlink(staged)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
