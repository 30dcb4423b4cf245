"""The Python packages of a report."""

from __future__ import annotations

from collections.abc import Sequence

from harness_inspector.catalog.libraries import UNCATALOGUED, Catalog, Library, describe
from harness_inspector.document.model import (
    Bad,
    Block,
    Chart,
    Code,
    Line,
    Paragraph,
    Table,
    joined,
    link,
    row,
)
from harness_inspector.reports.wording import in_words, tally, value_or_status
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Finding
from harness_probes.python.details import PackageDetails

FAMILIES = (families.PYTHON_PACKAGE, families.PYTHON_PROBLEM)
_COLUMNS = ("Package", "Version", "Import", "Description", "Described by")
_MOST_IMPORTS_NAMED = 3


def blocks(snapshot: Snapshot, catalog: Catalog) -> list[Block]:
    packages = snapshot.members(families.PYTHON_PACKAGE)
    sources = sorted({finding.source for finding in packages.values()})
    count = tally(snapshot, families.PYTHON_PACKAGE, "package")
    found: list[Block] = [Paragraph([*count, f" ({in_words(sources)})." if sources else "."])]
    problems = [
        (Code(name), Bad(in_words(finding.value)), in_words([*finding.read(Details).notes]))
        for name, finding in snapshot.members(families.PYTHON_PROBLEM).items()
    ]
    if problems:
        found.append(Table(("Package", "Problem", "What was found"), problems))
    groups: dict[str, list[Sequence[Line]]] = {}
    for name, package in packages.items():
        library = describe(name, package, catalog)
        groups.setdefault(library.category, []).append(_row(name, package, library))
    if groups:
        sizes = sorted(((name, len(rows)) for name, rows in groups.items()), key=lambda each: -each[1])
        found.append(Chart("Packages by category", sizes))
    return found + [
        Table(_COLUMNS, groups[name], f"{name} ({len(groups[name]):,})", families.PYTHON_PACKAGE.noun)
        for name in sorted(groups, key=lambda name: (name == UNCATALOGUED, name.lower()))
    ]


def _row(name: str, package: Finding, library: Library) -> Sequence[Line]:
    cells = (
        link(name, library.docs),
        _version(package),
        import_names(library),
        library.description,
        library.origin.value,
    )
    others = library.imports if len(library.imports) > 1 or name not in library.imports else ()
    return row(cells, names=others, words=" ".join(library.tags)) if others or library.tags else cells


def _version(finding: Finding) -> Line:
    details = finding.read(PackageDetails)
    if finding.status != "observed":
        return value_or_status(finding)
    line = [in_words(finding.value)]
    line += [" ", Bad("broken")] if details.broken else []
    line += [" (editable)"] if details.editable else []
    return line + [f" (shadows {copy['version']})" for copy in details.shadowed]


def import_names(library: Library) -> Line:
    names = library.imports
    if len(names) == 1:
        return Code(names[0])
    line = joined([Code(name) for name in names[:_MOST_IMPORTS_NAMED]])
    return [*line, ", ..."] if len(names) > _MOST_IMPORTS_NAMED else line
