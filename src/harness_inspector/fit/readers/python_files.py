"""Which reader takes a file of Python code or of Python's declarations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.python import needs_of_python
from harness_inspector.fit.sources import Project
from harness_probes.encoding import decode_file

_REQUIREMENTS_FILE = re.compile(r"(^|/)([^/]*requirements[^/]*|requirements/[^/]*)\.(txt|in)$")


def needs_of_declarations(project: Project, file: str) -> Iterator[Need] | None:
    """None if it is no such file."""
    is_named, name = project.is_one_file, file.lower()
    is_toml = name.endswith("pyproject.toml") or (is_named and name.endswith(".toml"))
    if re.search(r"(^|/)(setup\.(cfg|py)|environment\.ya?ml)$", name):
        from harness_inspector.fit.readers import setup_files

        return setup_files.needs_of_setup_file(project.read(file), file)
    if not (is_toml or _REQUIREMENTS_FILE.search(name) or (is_named and name.endswith((".txt", ".in")))):
        return None
    from harness_inspector.fit.readers import declared

    if is_toml:
        return declared.needs_of_toml(decode_file(project.read(file)), file)
    return declared.needs_of_requirements(project, file)


def needs_of_python_file(source: bytes, file: str) -> Iterator[Need]:
    """A script, a module or a notebook."""
    if file.lower().endswith(".ipynb"):
        from harness_inspector.fit.readers.notebook import needs_of_notebook

        return needs_of_notebook(decode_file(source), file)
    return needs_of_python(source, file)
