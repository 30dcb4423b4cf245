"""The Python packages of a report."""

from __future__ import annotations

from harness_inspector.document.model import Bad, Block, Code, Line, Paragraph, Table, joined, link
from harness_inspector.reports.wording import in_words, tally, value_or_status
from harness_inspector.snapshot.model import Snapshot
from harness_probes.model import Finding

FAMILIES = ("python.package:", "python.problem:")


def blocks(snapshot: Snapshot) -> list[Block]:
    packages = snapshot.members("python.package:")
    sources = sorted({finding.source for finding in packages.values()})
    found: list[Block] = [
        Paragraph(
            [*tally(snapshot, "python.package:", "package"), f" ({in_words(sources)})." if sources else "."]
        )
    ]
    problems = [
        (Code(name), Bad(in_words(finding.value)), in_words(finding.details.get("notes", "")))
        for name, finding in snapshot.members("python.problem:").items()
    ]
    if problems:
        found.append(Table(("Package", "Problem", "What was found"), problems))
    rows = [
        (link(name, each.details.get("url")), _version(each), _imports(each), each.details.get("summary", ""))
        for name, each in packages.items()
    ]
    if rows:
        found.append(Table(("Package", "Version", "Import", "Description (its own metadata)"), rows))
    return found


def _version(finding: Finding) -> Line:
    details = finding.details
    if finding.status != "observed":
        return value_or_status(finding)
    line = [in_words(finding.value)]
    line += [" ", Bad("broken")] if details.get("broken") else []
    line += [" (editable)"] if details.get("editable") else []
    return line + [f" (shadows {copy['version']})" for copy in details.get("shadowed", ())]


def _imports(finding: Finding) -> Line:
    names = finding.details.get("imports", ())
    public = [name for name in names if not name.startswith("_")] or names
    return joined([Code(name) for name in public[:4]]) + [", ..."] * (len(public) > 4)
