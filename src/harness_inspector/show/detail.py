"""What there is to tell of one thing that is there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness_inspector.catalog import tasks
from harness_inspector.catalog.libraries import Catalog, describe
from harness_inspector.document.model import (
    Block,
    Code,
    Facts,
    Fold,
    Line,
    Names,
    Paragraph,
    Table,
    Verbatim,
    joined,
    link,
)
from harness_inspector.errors import shown
from harness_inspector.reports import skills, tools
from harness_inspector.reports.advice import next_step
from harness_inspector.reports.wording import in_words
from harness_inspector.show import releases
from harness_inspector.show.answering import BUILTIN, LIST, SECTION, TASK, Answer, Status, Thing
from harness_inspector.show.asking import key
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.agent import skill_text
from harness_probes.agent.details import SkillPartDetails
from harness_probes.agent.tools import MCP_PARTS, TOOL_PARTS, Parts
from harness_probes.details import Details
from harness_probes.python.details import PackageDetails

_TOOLS = {families.TOOL: TOOL_PARTS, families.MCP_TOOL: MCP_PARTS}


class Reading(NamedTuple):
    """How much of a skill's text is wanted."""

    section: str | None = None
    whole: bool = False


def blocks(thing: Thing, snapshot: Snapshot, catalog: Catalog, reading: Reading) -> list[Block]:
    row = families.of(thing.id)
    if thing.kind == TASK:
        return _ways(thing.id, snapshot)
    if thing.kind == LIST:
        return _listing(row, snapshot)
    if thing.id not in snapshot.by_id or thing.kind == BUILTIN:
        return []
    if row is families.PYTHON_PACKAGE:
        return _package(thing.name, snapshot, catalog)
    if row is families.PROGRAM:
        return _program(thing, snapshot)
    if row in _TOOLS:
        return _tool(thing, _TOOLS[row], snapshot)
    if row is families.SKILL:
        return _skill(thing.name, snapshot, reading)
    if row is families.MCP_SERVER:
        own = [name for name in snapshot.members(families.MCP_TOOL) if name.startswith(f"{thing.name}/")]
        listed: list[Block] = [Paragraph(f"Its tools: {', '.join(own)}.")] if own else []
        return [*skills.about_server(snapshot, thing.name), *listed]
    value = snapshot.value(thing.id)
    return [Verbatim(in_words(value))] if thing.value.endswith("...") else []


def data(thing: Thing, snapshot: Snapshot, reading: Reading) -> dict[str, Any]:
    row = families.of(thing.id)
    parts = [part + thing.id.removeprefix(row) for part in (row, *row.parts)]
    ids = [each.id for each in snapshot.families.get(row, ())] if thing.kind == LIST else parts
    found: dict[str, Any] = {"findings": [vars(snapshot.by_id[id]) for id in ids if id in snapshot.by_id]}
    if row is families.SKILL and thing.kind != LIST and any(reading):
        found["text"] = _text(thing.name, snapshot, reading)
    return found


def _listing(row: families.Family, snapshot: Snapshot) -> list[Block]:
    reports = {
        families.TOOL: tools.blocks,
        families.SKILL: skills.skill_blocks,
        families.MCP_SERVER: skills.server_blocks,
    }
    if row in reports:
        return [each for each in reports[row](snapshot) if not isinstance(each, Fold)]
    members = snapshot.members(row).items()
    names = [f"{name} {each.value}" if row.order and each.value else name for name, each in members]
    return [Names(names)] if names and row is not families.MCP_TOOL else []


def _package(name: str, snapshot: Snapshot, catalog: Catalog) -> list[Block]:
    finding = snapshot.by_id[families.PYTHON_PACKAGE + name]
    library, details = describe(name, finding, catalog), finding.read(PackageDetails)
    copies = [f"{version} in {path}" for path, version in snapshot.copies(families.PYTHON_PACKAGE, name)]
    return _facts(
        ("Version", in_words(finding.value or "")),
        ("Import as", joined([Code(each) for each in library.imports])),
        ("About", library.description),
        ("Docs", link(library.docs, library.docs)),
        ("Location", details.location),
        ("Copies", ", ".join(copies) if len(copies) > 1 else ""),
    )


def _program(thing: Thing, snapshot: Snapshot) -> list[Block]:
    package = releases.source(thing.id, snapshot)
    version: Line = thing.value or (f"{package.value}, by its system package" if package else "")
    if not version and snapshot.gap(families.PROGRAM_VERSION):
        version = ["not known. ", *next_step(snapshot, ["--active-safe"], "To ask well-known programs")]
    return _facts(("Folder", snapshot.read(thing.id, Details).folder or ""), ("Version", version))


def _facts(*rows: tuple[str, Line]) -> list[Block]:
    said = [each for each in rows if each[1]]
    return [Facts(said)] if said else []


def _tool(thing: Thing, parts: Parts, snapshot: Snapshot) -> list[Block]:
    schema, description = (snapshot.value(each + thing.name) for each in (parts.schema, parts.description))
    found = tools.parameter_table(schema)
    if not isinstance(schema, dict):
        found.append(Paragraph(next_step(snapshot, ["--tools"])))
    found += [Verbatim(in_words(description))] if description else []
    return [*found, *_unfolded(tools.definition(snapshot, snapshot.by_id[thing.id], parts, thing.name))]


def _unfolded(folded: Sequence[Block]) -> Iterator[Block]:
    for block in folded:
        yield from (Paragraph(block.summary), *block.blocks) if isinstance(block, Fold) else (block,)


def _skill(name: str, snapshot: Snapshot, reading: Reading) -> list[Block]:
    outline, text = skills.outline(snapshot, name), _text(name, snapshot, reading)
    found = [] if reading.section and text else [*skills.about_skill(snapshot, name), *outline]
    if not any(reading):
        advice = "To read one section, add --section HEADING. To read it all, add --page 1."
        return [*found, Paragraph(advice)] if outline else found
    if text is not None:
        return [*found, Verbatim(text)] if text else found
    if not outline:
        return [*found, Paragraph("Its text is not known, because its files were not found.")]
    return [*found, Paragraph("This snapshot did not keep its text. To read it now, leave out --snapshot.")]


def with_section(answer: Answer, snapshot: Snapshot, reading: Reading) -> Answer:
    """A skill that is there is no answer to a question about a section that is not."""
    names = [each.name for each in answer.things if each.kind == families.SKILL.noun]
    if reading.section is None or answer.status != "present" or not names:
        return answer
    texts = [_text(name, snapshot, reading) for name in names]
    if any(texts):
        return answer
    status: Status = "unknown" if None in texts else "absent"
    note = "" if None in texts else "No heading has those words, and no section mentions them."
    section = Thing(status, SECTION, shown(reading.section), note=note)
    return answer._replace(status=status, things=[*answer.things, section])


def _text(name: str, snapshot: Snapshot, reading: Reading) -> str | None:
    """It is None if the text is not known, and empty if no section matches."""
    text = snapshot.read(families.SKILL_INSTRUCTIONS + name, SkillPartDetails).text
    if text is None or reading.section is None:
        return text
    sections, wanted = (
        skill_text.sections(*skill_text.split_frontmatter(text)),
        key(reading.section.strip("# ")),
    )
    headings = [key(heading) for _, heading, _ in sections]
    starts = [at for at, each in enumerate(headings) if each == wanted]
    starts = starts or [at for at, each in enumerate(headings) if wanted in each]
    starts = starts or [at for at, (_, _, body) in enumerate(sections) if wanted in key(body)]
    chosen, inside = [], None
    for at, (level, _, body) in enumerate(sections):
        # A section runs to the next heading of its own level or above.
        if inside is not None and (level <= inside or not inside):
            inside = None
        if inside is None and at in starts:
            inside = level
        chosen += [body] if inside is not None else []
    return "".join(chosen)


def _ways(id: str, snapshot: Snapshot) -> list[Block]:
    ability = tasks.assess(next(each for each in tasks.load() if each.id == id), snapshot)
    rows = [
        (way.status, " + ".join(need.with_version for need in way.needs), way.why) for way in ability.ways
    ]
    found: list[Block] = [Table(("Status", "Way", "Why"), rows)]
    return [*found, Paragraph(next_step(snapshot, []))] if ability.status == "unknown" else found
