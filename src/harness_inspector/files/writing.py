"""Atomic writes: a reader sees the whole file or none of it, whenever the writer is stopped."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from harness_inspector.errors import InputError, shown
from harness_probes.encoding import encode


def is_stream(path: str) -> bool:
    """A device, a pipe, or standard output even where that leads to a file. None may be renamed over."""
    is_descriptor = str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def replace_file(path: str, content: str | bytes) -> None:
    if is_stream(path):
        with _explained(path), open(path, "ab") as stream:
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
            _copy_access(path, staged)
            file.write(_encoded(content))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield staged
    finally:
        with suppress(OSError):
            os.unlink(staged)


def _copy_access(original: str, staged: str) -> None:
    """A private file stays private. A new file has no original, and some file systems have no modes."""
    with suppress(OSError):
        status = os.stat(original)
        os.chmod(staged, stat.S_IMODE(status.st_mode))
        if hasattr(os, "chown"):
            os.chown(staged, -1, status.st_gid)
            os.chown(staged, status.st_uid, -1)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {shown(path)}: {error.strerror}.") from None


def _encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else encode(content)
