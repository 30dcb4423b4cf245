"""The needs of a Jupyter notebook's code cells."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator

from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.python import SOURCE_LIMIT, needs_of_statements, parsed, too_large
from harness_probes.shell.words import UNKNOWN

_MAGIC = re.compile(r"(?m)^([ \t]*)(?:\w+[ \t]*=[ \t]*)?(!+|%+(?=[a-zA-Z]))((?:.*\\\n)*.*)")
_SHELL_CELLS = ("bash", "sh", "script bash", "script sh")
_PYTHON_CELLS = ("time", "timeit", "capture", "prun")
_TEXT_CELLS = ("writefile", "file", "html", "markdown", "latex", "svg", "javascript", "js")


def needs_of_notebook(text: str, file: str) -> Iterator[Need]:
    try:
        notebook = json.loads(text)
        cells = [(each["cell_type"], "".join(each["source"])) for each in notebook["cells"]]
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower()
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        yield Need("unread", "notebook", file, 1, "It is not a notebook of format 4.")
        return
    if not language.startswith("python"):
        yield Need("unread", "notebook", file, 1, "Its language is not Python.")
        return
    if sum(len(source) for kind, source in cells if kind == "code") > SOURCE_LIMIT:
        yield too_large(file)
        return
    # Jupyter writes each line of a cell on a line of its own, after the key.
    starts = (
        number for number, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith('"source":')
    )
    body: list[ast.stmt] = []
    for kind, source in cells:
        before = next(starts, 0)
        if kind == "code":
            for need in _of_cell(source, file, before, body):
                yield need._replace(line=before + need.line)
    yield Need("syntax", "Python", file, 1, lambda minor: None)
    yield from needs_of_statements(body, file)


def _of_cell(source: str, file: str, before: int, body: list[ast.stmt]) -> Iterator[Need]:
    """Yields what its magics need, and adds its Python statements to the body."""
    if source.lstrip().startswith("%%"):
        first, _, rest = source.lstrip()[2:].partition("\n")
        if f"{first} ".startswith(tuple(f"{each} " for each in _SHELL_CELLS)):
            yield Need("inline shell", "", file, 2, rest)
            return
        name = first.partition(" ")[0]
        if name not in _PYTHON_CELLS:
            if name not in _TEXT_CELLS:
                yield Need("unread", f"%%{name}", file, 1, "This kind of cell is not read.")
            return
    line, position = 1, 0
    for magic in _MAGIC.finditer(source):
        line, position = line + source.count("\n", position, magic.start()), magic.start()
        command = re.sub(r"\{[^{}]*\}", UNKNOWN, magic[3].replace("{sys.executable}", "python3"))
        name, _, rest = command.partition(" ")
        if command.strip() and (magic[2].startswith("!") or name in ("pip", "conda", "mamba", "uv")):
            yield Need("inline shell", "", file, line, command)
        elif name == "run":
            yield Need("inline shell", "", file, line, f"python3 {rest}")
        elif name == "load_ext" and rest.strip() != "autoreload":
            yield Need("import", rest.strip(), file, line)
    tree = parsed(_MAGIC.sub(lambda magic: f"{magic[1]}pass" + "\n" * magic[3].count("\n"), source), file)
    if isinstance(tree, Need):
        yield tree
    else:
        body += ast.increment_lineno(tree, before).body
