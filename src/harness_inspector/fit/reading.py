"""Reads a project's files into needs, and works out which of the files it really uses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from harness_inspector.fit.judging import LOCAL
from harness_inspector.fit.local_modules import LocalModules
from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.python import needs_of_python
from harness_inspector.fit.readers.python_files import needs_of_declarations, needs_of_python_file
from harness_inspector.fit.sources import Project


def needs_of(project: Project) -> list[Need]:
    local = LocalModules(project)
    needs = []
    for file in project.starts:
        found = needs_of_declarations(project, file)
        if found is None and file.endswith((".py", ".ipynb")):
            found = needs_of_python_file(project, file)
        for need in _expanded(found or ()):
            needs.append(need._replace(subject=LOCAL) if need.kind == "import" and local.find(need) else need)
    return needs


def _expanded(needs: Iterable[Need]) -> Iterator[Need]:
    for need in needs:
        if need.kind == "inline python":
            yield from _expanded(each.within(need) for each in needs_of_python(need.subject, need.file))
        elif need.kind == "command":
            yield need._replace(kind="program", name=need.subject[0], subject=None)
        elif need.kind == "inline shell":
            yield need._replace(kind="program", name=need.subject.split()[0], subject=None)
        else:
            yield need
