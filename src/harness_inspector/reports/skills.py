"""Skills and MCP servers in a report, and where the disk and the agent disagree about them."""

from __future__ import annotations

import json
from collections import Counter
from functools import cache
from typing import Any

from harness_inspector.document.model import (
    Bad,
    Block,
    Code,
    Facts,
    Fold,
    Line,
    Paragraph,
    Table,
    Unknown,
    Verbatim,
    counted,
    row,
)
from harness_inspector.files.resources import resource
from harness_inspector.reports.advice import next_step
from harness_inspector.reports.wording import brief, in_words, tally
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.agent.details import ServerDetails, SkillDetails, SkillPartDetails
from harness_probes.details import Details
from harness_probes.model import Finding

FAMILIES = (families.SKILL, *families.SKILL.parts, families.MCP_SERVER, *families.MCP_SERVER.parts)
# Where platforms keep the skills that they ship, and where they put those that people add.
_PLATFORMS_FOLDERS = ("/mnt/skills/public/", "/mnt/skills/examples/", "/.codex/skills/.system/")
_PEOPLES_FOLDERS = ("/mnt/skills/user/", "/mnt/user-config/", "/.github/skills/")
_IN_PROJECT_OR_HOME = ("agents", "claude", "codex", "copilot", "cursor", "gemini", "opencode")
_ORIGINS = {False: "added", True: "built in", None: ""}
_SEEN = "On disk means that its files were found. Agent-reported means that the agent listed it."
_NOT_STARTED = "Configured is not connected, and none was started."
_SKILL_COLUMNS = ("Skill", "Origin", "Seen", "Length", "Description")
_SERVER_COLUMNS = ("Server", "Seen", "State", "Configuration")
_LONGEST_DESCRIPTION = 1024
_INSPECTORS = ("agent-harness-explorer", "harness-inspector")


def is_built_in(snapshot: Snapshot, name: str) -> bool | None:
    """Whether the platform ships the skill, or someone added it. None if that cannot be told."""
    if families.SKILL + name not in snapshot.by_id:
        return None
    details = snapshot.read(families.SKILL + name, SkillDetails)
    path = "/" + details.location
    if details.self or name in _INSPECTORS:
        return False
    if any(folder in path for folder in _PLATFORMS_FOLDERS):
        return True
    if "/opt/workspace-config/" in path:  # nothing published says who fills it
        return None
    if any(
        each in path for each in (*_PEOPLES_FOLDERS, *(f"/.{each}/skills/" for each in _IN_PROJECT_OR_HOME))
    ):
        return False
    if name in _studios_skills():
        return True if "/app/skills/" in path or not details.location else None
    # Copilot Studio keeps both kinds in one folder, and may since have shipped more of its own series.
    is_studio = snapshot.value(families.HARNESS + "copilot-studio")
    return False if is_studio and not name.startswith("analyzing-") else None


@cache
def _studios_skills() -> set[str]:
    ids = [each["id"] for each in json.loads(resource("catalog/copilot-studio.json"))["findings"]]
    return {id.removeprefix(families.SKILL) for id in ids if id.startswith(families.SKILL)}


def skill_blocks(snapshot: Snapshot) -> list[Block]:
    skills = snapshot.members(families.SKILL)
    if not skills:
        return []
    origins = {name: is_built_in(snapshot, name) for name in skills}
    order = sorted(skills, key=lambda name: list(_ORIGINS).index(origins[name]))
    rows = [row(_skill_row(snapshot, name, origins[name]), key=name) for name in order]
    counts = Counter(origins[name] for name in order)
    split = ", ".join(
        f"{count:,} {_ORIGINS[origin] or 'of unknown origin'}" for origin, count in counts.items()
    )
    found: list[Block] = [
        Paragraph([*tally(snapshot, families.SKILL, "skill"), f": {split}. ", *_about_text(snapshot)]),
        Table(_SKILL_COLUMNS, rows, kind=families.SKILL.noun, legend=_SEEN),
    ]
    problems = [
        (Bad("problem"), Code(skill.read(SkillDetails).location or name), problem)
        for name, skill in skills.items()
        for problem in skill.read(SkillDetails).problems
    ]
    found += [Table(("Status", "File", "What is wrong"), problems)] if problems else []
    outlines = {name: outline(snapshot, name) for name in skills}
    return found + [
        Fold([Code(name), " in outline"], [*each, _text(snapshot, name)], optional=True, at=name)
        for name, each in outlines.items()
        if each
    ]


def _about_text(snapshot: Snapshot) -> list[str]:
    skills = snapshot.members(families.SKILL)
    lengths = {
        name: size
        for name, each in skills.items()
        if (size := each.read(SkillDetails).characters) is not None
    }
    if not lengths:
        return ["Their text was not read. ", *next_step(snapshot, ["--skill-text"], "To get it")]
    whose = "Their text" if len(lengths) == len(skills) else f"The text of the {len(lengths):,} on disk"
    return [f"{whose} comes to {counted(sum(lengths.values()), 'character')}."]


def _skill_row(snapshot: Snapshot, name: str, built_in: bool | None, longest: int = 240) -> list[Line]:
    skill = snapshot.by_id[families.SKILL + name]
    details = skill.read(SkillDetails)
    length = "" if details.characters is None else counted(details.characters, "character")
    description = (
        details.description if details.frontmatter is None else details.frontmatter.get("description")
    )
    title = [Code(name), " (this inspector)" if details.self else ""]
    return [title, _ORIGINS[built_in], _witnesses(snapshot, skill), length, brief(description or "", longest)]


def _witnesses(snapshot: Snapshot, finding: Finding) -> Line:
    """A disagreement needs both sides to have been heard in full."""
    seen_in = finding.read(Details).seenIn
    prefix = finding.id.partition(":")[0] + ":"
    if "agent" not in seen_in:
        agent_spoke = snapshot.lookup(prefix, ["agent"]) is None
        return Unknown("on disk, not reported by the agent") if agent_spoke else "on disk"
    if len(seen_in) > 1:
        return "on disk and agent-reported"
    if snapshot.lookup(prefix, ["disk"]) is None:
        return Unknown("agent-reported, not on disk")
    return "agent-reported"


def outline(snapshot: Snapshot, name: str) -> list[Block]:
    sections = snapshot.read(families.SKILL_INSTRUCTIONS + name, SkillPartDetails).sections
    if not sections:
        return []
    rows = [
        (f"{'#' * min(each['level'], 6)} {each['heading']}".strip(), f"{each['characters']:,}")
        for each in sections
    ]
    found: list[Block] = [
        Paragraph(Code(snapshot.read(families.SKILL + name, SkillDetails).location or name)),
        Table(("Section", "Characters"), rows),
    ]
    files = snapshot.value(families.SKILL_FILES + name)
    if isinstance(files, dict) and files:
        bundled = [path for path, each in files.items() if each is not False]
        found.append(Paragraph(f"Bundled files: {in_words(bundled)}"))
    withheld = [
        each for part in families.SKILL.parts for each in snapshot.read(part + name, Details).withheld
    ]
    if withheld:
        found.append(Paragraph(Unknown(f"Not recorded, so not compared: {in_words(withheld)}")))
    return found


def _text(snapshot: Snapshot, name: str) -> Block:
    text = snapshot.read(families.SKILL_INSTRUCTIONS + name, SkillPartDetails).text
    if text:
        return Verbatim(text)
    return Paragraph(["Its text was not kept. ", *next_step(snapshot, ["--skill-text"], "To get it")])


def about_skill(snapshot: Snapshot, name: str) -> list[Block]:
    _, *cells = _skill_row(snapshot, name, is_built_in(snapshot, name), _LONGEST_DESCRIPTION)
    rows = [*zip(_SKILL_COLUMNS[1:], cells, strict=True)]
    rows += [("Problem", each) for each in snapshot.read(families.SKILL + name, SkillDetails).problems]
    return [Facts([each for each in rows if each[1]])]


def about_server(snapshot: Snapshot, name: str) -> list[Block]:
    rows = zip(_SERVER_COLUMNS[1:], _server_row(snapshot, name)[1:], strict=True)
    return [Facts([each for each in rows if each[1]]), Paragraph(_NOT_STARTED)]


def _server_row(snapshot: Snapshot, name: str) -> list[Line]:
    server = snapshot.by_id[families.MCP_SERVER + name]
    state = server.read(ServerDetails).state
    return [Code(name), _witnesses(snapshot, server), state, _configuration(snapshot, name)]


def server_blocks(snapshot: Snapshot) -> list[Block]:
    rows = [_server_row(snapshot, name) for name in snapshot.members(families.MCP_SERVER)]
    lead = [
        *tally(snapshot, families.MCP_SERVER, "MCP server"),
        f". {_NOT_STARTED}",
    ]
    return (
        [
            Paragraph(lead),
            Table(
                _SERVER_COLUMNS,
                rows,
                kind=families.MCP_SERVER.noun,
                legend=_SEEN,
            ),
        ]
        if rows
        else []
    )


def _configuration(snapshot: Snapshot, name: str) -> Line:
    by_file = snapshot.value(families.MCP_CONFIG + name)
    strict = snapshot.read(families.MCP_SERVER + name, ServerDetails).rejectedByStrictClients
    line = []
    for file, fields in by_file.items() if isinstance(by_file, dict) else ():
        caveat = " (has comments or trailing commas, which strict clients reject)" if file in strict else ""
        line += [Code(file), f"{caveat} {in_words(_spelled_out(fields))} "]
    return line


def _spelled_out(value: Any) -> Any:
    """In a configuration, null is a part that is there and was not recorded."""
    if isinstance(value, dict):
        return {key: _spelled_out(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_spelled_out(each) for each in value]
    return "withheld" if value is None else value
