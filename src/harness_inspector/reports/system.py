"""The system in a report: what is notable, with the long lists folded."""

from __future__ import annotations

from harness_inspector.document.model import Block, Code, Facts, Fold, Line, Names, Table, counted, joined
from harness_inspector.reports.wording import in_words, tally, value_or_status
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.details import Details

_LISTED = (
    families.SYSTEM_PACKAGE,
    families.CONDA_PACKAGE,
    families.NPM_PACKAGE,
    families.PROGRAM,
    families.FONT,
    families.OCR_LANGUAGE,
)
FAMILIES = (*_LISTED, *(part for row in _LISTED for part in row.parts))
_NOTABLE = (
    "bash sh pwsh git curl wget ssh sudo jq sqlite3 pip uv node npm java dotnet go ruby perl Rscript gcc make"
    " docker soffice pandoc pdftotext gs pdflatex tesseract ffmpeg magick dot chromium google-chrome zip unzip"
)


def notable_programs(snapshot: Snapshot) -> list[str]:
    return [name for name in _NOTABLE.split() if snapshot.value(families.PROGRAM + name)]


def blocks(snapshot: Snapshot) -> list[Block]:
    if not any(prefix in snapshot.families or snapshot.gap(prefix) is None for prefix in _LISTED):
        return []
    present = notable_programs(snapshot)
    missing = [name for name in _NOTABLE.split() if snapshot.lookup(families.PROGRAM + name) is None]
    versions = {
        name: snapshot.value(families.PROGRAM_VERSION + name)
        for name in (*present, *snapshot.members(families.PROGRAM_VERSION))
    }
    notable = [Code(f"{name} {version or ''}".strip()) for name, version in versions.items()]
    rows: list[tuple[str, Line]] = [
        ("Measured", [part for row in _LISTED for part in ("; ", *tally(snapshot, row))][1:]),
        ("Notable programs", joined(notable)),
        ("Not on PATH", ", ".join(missing)),
    ]
    found: list[Block] = [Facts([row for row in rows if row[1]])]
    problems = [
        (Code(name), in_words([*each.read(Details).notes] or each.reason))
        for name, each in snapshot.members(families.PROGRAM_PROBLEM).items()
    ]
    if problems:
        title = f"{counted(len(problems), 'program')} that may not start"
        found.append(Fold(title, [Table(("Program", "Why"), problems, kind="program (which may not start)")]))
    for prefix in _LISTED:
        members = snapshot.members(prefix)
        if all(each.value is True for each in members.values()):
            listing: Block = Names(list(members), prefix.noun)
        else:
            listing = Table(
                ("Package", "Version"),
                [(name, value_or_status(each)) for name, each in members.items()],
                kind=prefix.noun,
            )
        found += [Fold(counted(len(members), prefix.noun), [listing])] if members else []
    return found
