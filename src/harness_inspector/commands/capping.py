"""Keeps the bundle's answers within what an agent's tool passes on."""

from __future__ import annotations

import os
import shlex
import stat
import sys
from collections.abc import Sequence

from harness_inspector.commands.console import Result
from harness_inspector.document import formats
from harness_inspector.document.formats import Rendered
from harness_inspector.document.model import Code, Document
from harness_inspector.errors import shown
from harness_inspector.notices import note

_SURELY_SHORT = 4_000  # characters, each of four bytes at most


def capped(result: Result, arguments: Sequence[str], folder: str) -> Result:
    """JSON, records and whatever is redirected to a file stay whole."""
    output = result.output
    rendered = formats.render(output, "text") if isinstance(output, Document) else output
    if not isinstance(rendered, Rendered) or rendered.kind == "html":
        return result
    document, format, result = rendered.document, rendered.kind, result._replace(output=rendered)
    if len(rendered) < _SURELY_SHORT or stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
        return result
    from harness_inspector.document import paging

    if paging.size(rendered) <= paging.LIMIT:
        return result
    # A filter such as grep would drop the notice, and leave what was cut looking absent.
    note("This answer was cut to 16 KB. It says how to get the rest.")
    if arguments[0] == "show":
        short = paging.page(document, 1, format)
    else:
        path = os.path.join(folder, f"{arguments[0]}.{'md' if format == 'md' else 'txt'}")
        command = shlex.join(
            ["python3", sys.argv[0], arguments[0], "--out", path, *map(shown, arguments[1:])]
        )
        notice = [
            "This answer is cut. Ask about one thing with ",
            Code("show NAME"),
            ", or write it all to a file with: ",
        ]
        short = paging.cut(document, format, [*notice, Code(command)])
    return result._replace(output=formats.render(short, format))
