"""The agent's tools in a report, grouped by what their names suggest that they do."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from harness_inspector.document.model import (
    Block,
    Code,
    Fold,
    Line,
    Paragraph,
    Table,
    Verbatim,
    joined,
    row,
)
from harness_inspector.reports.advice import next_step
from harness_inspector.reports.wording import UNKNOWN, brief, details_in_words, in_words, tally
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.agent.details import ToolDetails
from harness_probes.agent.tools import MCP_PARTS, TOOL_PARTS, Parts
from harness_probes.details import Details
from harness_probes.model import Finding

if TYPE_CHECKING:
    from harness_inspector.reports.parameters import Parameter

FAMILIES = (families.TOOL, *families.TOOL.parts, families.MCP_TOOL, *families.MCP_TOOL.parts)

# The first group with a word of the tool's name is its group.
_GROUPS = {
    "shell": "bash shell powershell terminal exec execute execution interpreter command python",
    "knowledge": "knowledge kb memory memories rag retrieval retrieve recall",
    "search": "search grep glob find fetch web browse",
    "orchestration": "skill skills task tasks agent agents subagent plan todo delegate handoff ask intent",
    "files": "file files directory folder editor patch",
}
_FILE_VERBS = ("view", "create", "edit", "read", "write", "ls")  # only as a whole name: create_issue is none
_ORDER = ("shell", "files", "search", "knowledge", "orchestration", "other")
_SETTINGS = {TOOL_PARTS: families.TOOL_SETTINGS, MCP_PARTS: families.MCP_SETTINGS}
_REQUIRED = {True: "yes", False: "no", None: "in some cases"}


def group_of(name: str) -> str:
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    fallback = "files" if name.lower() in _FILE_VERBS else "other"
    return next((group for group, signs in _GROUPS.items() if words.intersection(signs.split())), fallback)


def blocks(snapshot: Snapshot) -> list[Block]:
    found = _listing(snapshot, families.TOOL, TOOL_PARTS)
    return found + _listing(snapshot, families.MCP_TOOL, MCP_PARTS)


def parameter_table(schema: Any) -> list[Block]:
    """Each parameter's type, whether it is required, and what it allows."""
    if not isinstance(schema, dict):
        return [Paragraph("Its parameters were not recorded.")]
    found = _taken(schema)
    if found:
        return [_table(found)]
    return [
        Paragraph("It takes no parameters." if _takes_none(schema) else "Only its schema says what it takes.")
    ]


def _taken(schema: dict[str, Any]) -> list[Parameter] | None:
    from harness_inspector.reports.parameters import parameters  # slow to import

    return parameters(schema)


def _table(found: Sequence[Parameter]) -> Table:
    rows = [
        (Code(".".join(each.path)), each.type, _REQUIRED[each.required], each.allowed, each.description)
        for each in found
    ]
    return Table(("Parameter", "Type", "Required", "Allowed values", "Description"), rows)


def _takes_none(schema: dict[str, Any]) -> bool:
    return not any(schema[key] for key in schema.keys() - {"type", "title", "description", "$schema"})


def _listing(snapshot: Snapshot, prefix: families.Family, parts: Parts) -> list[Block]:
    tools = snapshot.members(prefix)
    if not tools:
        return []
    groups = {name: group_of(name.rpartition("/")[2]) for name in tools}
    rows, folds = [], []
    for name in sorted(tools, key=lambda name: _ORDER.index(groups[name])):
        schema, description = snapshot.value(parts.schema + name), snapshot.value(parts.description + name)
        summary = brief(description or "", 160)
        taken = _taken(schema) if isinstance(schema, dict) else None
        cells = (Code(name), groups[name], _parameters(schema, taken), summary)
        rows.append(row(cells, key=name, names=[name.rpartition("/")[2]]))
        inside: list[Block] = (
            [Verbatim(in_words(description))] if description and summary != description else []
        )
        inside += [_table(taken)] if taken else []
        inside += definition(snapshot, tools[name], parts, name)
        folds += [Fold([Code(name), " in full"], inside, optional=True, at=name)] if inside else []
    sources = in_words(sorted({each.source for each in tools.values()}))
    lead = [
        *tally(snapshot, prefix, prefix.noun),
        f" ({sources}), grouped by name. * marks a required parameter.",
    ]
    if not all(isinstance(snapshot.value(parts.schema + name), dict) for name in tools):
        lead += [
            " Where the parameters are unknown, the agent did not give them. ",
            *next_step(snapshot, ["--tools"]),
        ]
    return [
        Paragraph(lead),
        Table(("Tool", "Group", "Parameters", "Description"), rows, kind=prefix.noun),
        *folds,
    ]


def _parameters(schema: Any, taken: Sequence[Parameter] | None) -> Line:
    if not isinstance(schema, dict):
        return UNKNOWN
    if not taken:
        return "none" if _takes_none(schema) else "see its schema"
    return joined(
        [Code(each.path[0] + ("*" if each.required else "")) for each in taken if len(each.path) == 1]
    )


def definition(snapshot: Snapshot, tool: Finding, parts: Parts, name: str) -> list[Block]:
    found: list[Block] = []
    # Release 0.1.0 kept the hints among the tool's details.
    hints = snapshot.value(parts.annotations + name) or tool.read(ToolDetails).annotations
    if hints and isinstance(hints, dict):
        found.append(Paragraph(f"Its own hints: {details_in_words(hints)}."))
    settings = snapshot.value(_SETTINGS[parts] + name)
    if settings and isinstance(settings, dict):
        said = (f"{key}: {'withheld' if each is None else in_words(each)}" for key, each in settings.items())
        found.append(Paragraph(f"Its settings: {'; '.join(said)}."))
    schema, output = snapshot.value(parts.schema + name), snapshot.value(parts.output + name)
    if isinstance(schema, dict) and len(schema) > 1:
        found.append(Fold("Its schema, as JSON", [_as_json(schema)]))
    if output is not None:
        found += [Paragraph("It returns:"), _as_json(output)]
    if any(snapshot.read(family + name, Details).withheld for family in parts):
        found.append(Paragraph("Text that could be a secret was withheld, and is not compared."))
    return found


def _as_json(schema: Any) -> Verbatim:
    return Verbatim(json.dumps(schema, indent=2, ensure_ascii=False))
