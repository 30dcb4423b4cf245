"""Standard output, standard error and exit codes, the same for both command lines."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

from harness_inspector import notices
from harness_inspector.commands.interrupts import interruptible
from harness_inspector.document.ci_logs import inert
from harness_inspector.document.formats import Rendered
from harness_inspector.document.model import Document, printable_lines
from harness_inspector.errors import InputError
from harness_probes.encoding import encode

OK, FAILED, BAD_INPUT, UNVERIFIED = 0, 1, 2, 3
EXIT_CODES = {"pass": OK, "fail": FAILED, "unverified": UNVERIFIED}
_INTERRUPTED = 130


class Result(NamedTuple):
    output: Document | str  # a document is for a person; a string is the content of a file
    exit_code: int = OK
    for_the_runner: str = ""  # our own commands to a CI runner, which alone are not escaped


def _tell(message: str) -> None:
    print(inert("\n".join(printable_lines(message))), file=sys.stderr)


def _listen() -> None:
    notices.listeners[:] = [_tell]
    if sys.stderr.isatty():
        from harness_inspector.commands.progress import ProgressLine

        line = ProgressLine()

        def tell_above(message: str) -> None:
            with line.wiped():
                _tell(message)

        notices.listeners[:], notices.watchers[:] = [tell_above], [line.watch]


def show_plainly(document: Document) -> None:
    from harness_inspector.document import text

    sys.stdout.write(inert(text.render(document)))


def finish(command: Callable[[], Result], show: Callable[[Document], None] = show_plainly) -> NoReturn:
    """Run a command, print its result and exit. No failure ends in a traceback, or in exit 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    _listen()
    try:
        with interruptible():
            result = command()
            _print(result.output, show)
        if result.for_the_runner:
            # Runners read both streams, and standard output may be a file's content.
            is_a_file = isinstance(result.output, str) and result.output
            with _writing_output():
                print(result.for_the_runner, end="", file=sys.stderr if is_a_file else sys.stdout)
        sys.exit(result.exit_code)
    except KeyboardInterrupt as interruption:
        _tell(explained(interruption))
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if os.environ.get("HARNESS_INSPECTOR_DEBUG") and not isinstance(error, InputError):
            raise
        _tell(f"Error: {explained(error)}")
    sys.exit(BAD_INPUT)


def explained(error: BaseException) -> str:
    """Only our own messages are repeated. Any other may quote a secret."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, MemoryError):
        return "Out of memory."
    return f"Unexpected {type(error).__name__}. Set HARNESS_INSPECTOR_DEBUG=1 for a traceback to report."


def _print(output: Document | str, show: Callable[[Document], None]) -> None:
    with _writing_output():
        if isinstance(output, Rendered) and output.kind == "text":
            sys.stdout.write(inert(output))
        elif isinstance(output, str):
            # A file's content is UTF-8 whatever the console's code page is.
            sys.stdout.buffer.write(encode(inert(output)))
        else:
            show(output)


@contextmanager
def _writing_output() -> Iterator[None]:
    """A reader that has left, as `head` does, is no failure. Windows reports that as EINVAL."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None
