"""The full report of a snapshot, and the short summary that a capture prints."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from harness_inspector.catalog import tasks
from harness_inspector.catalog.libraries import Catalog
from harness_inspector.document.model import Block, Code, Document, Facts, Line, Paragraph, Section, joined
from harness_inspector.reports import abilities, environments, packages, skills, system, tools, unknowns
from harness_inspector.reports.advice import is_from_an_agent
from harness_inspector.reports.summary import edit_warning, key_facts
from harness_inspector.reports.wording import findings_table, some_ids, what_and_when
from harness_inspector.snapshot.fingerprint import short
from harness_inspector.snapshot.memo import once_per_snapshot
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import is_host
from harness_probes import families
from harness_probes.model import Finding

_TITLE = "Harness snapshot"
_SKILLS = {True: "Built-in skills", False: "Added skills", None: "Skills"}
_MOST_NAMED = 40
_SOURCES = (
    "Sources: measured was read by a probe; agent-reported is the agent's own account;"
    " imported came from another tool's file."
)


def report(snapshot: Snapshot, catalog: Catalog) -> Document:
    can_do = _abilities(snapshot)
    claimed = [row for part in (packages, tools, skills, system, environments) for row in part.FAMILIES]
    sandbox, host = _unclaimed(snapshot, [*claimed, families.LEFT_OUT])
    causes = unknowns.causes_of(snapshot)
    sections = [
        Section("What it can do", abilities.blocks(can_do, snapshot)),
        Section("Tools", tools.blocks(snapshot)),
        Section("Skills", skills.skill_blocks(snapshot)),
        Section("MCP servers", skills.server_blocks(snapshot)),
        Section("Python packages", packages.blocks(snapshot, catalog)),
        Section("Environments", environments.blocks(snapshot)),
        Section("System", system.blocks(snapshot)),
        Section("Runtime and other checks", [findings_table(sandbox)] if sandbox else []),
        Section("Host machine", [findings_table(host)] if host else []),
        Section("About this snapshot", _provenance(snapshot)),
        Section("What this snapshot does not show", unknowns.blocks(snapshot, causes)),
    ]
    answers = [*abilities.answers(can_do), *unknowns.answers(causes)]
    lead = [*edit_warning(snapshot), key_facts(snapshot), *([Facts(answers)] if answers else [])]
    shown = [section for section in sections if section.blocks]
    return Document(_TITLE, lead, shown, what_and_when(snapshot), unknowns.scopes(snapshot))


def summary(snapshot: Snapshot, files: Sequence[str]) -> Document:
    """Enough to describe the harness from, with no other file open."""
    failed = [probe for probe in snapshot.probes if probe.outcome == "failed"]
    rows = [*key_facts(snapshot).rows, *_named(snapshot)]
    rows += abilities.in_brief(_abilities(snapshot))
    rows += abilities.proofs(snapshot)
    rows += [("Failed", [Code(probe.id), f": {probe.reason:.250}"]) for probe in failed[:2]]
    rows += unknowns.in_brief(unknowns.causes_of(snapshot))
    rows += [
        ("Fingerprint", Code(short(snapshot.known_as))),
        ("Wrote", joined([Code(path) for path in files])),
        ("Next", _next(snapshot, files)),
    ]
    return Document(_TITLE, [*edit_warning(snapshot), Facts(rows)])


@once_per_snapshot
def _abilities(snapshot: Snapshot) -> list[tasks.Ability]:
    return [tasks.assess(task, snapshot) for task in tasks.load()]


def _named(snapshot: Snapshot) -> list[tuple[str, Line]]:
    groups: dict[str, list[str]] = {"Tools": list(snapshot.members(families.TOOL))}
    for name in snapshot.members(families.SKILL):
        groups.setdefault(_SKILLS[skills.is_built_in(snapshot, name)], []).append(name)
    groups["MCP servers"] = list(snapshot.members(families.MCP_SERVER))
    return [(label, some_ids(names, _MOST_NAMED)) for label, names in groups.items() if names]


def _next(snapshot: Snapshot, files: Sequence[str]) -> Line:
    if is_from_an_agent(snapshot):
        return 'Ask "Is pandas installed?", "Which library makes charts?" or "Will my skill run here?"'
    saved = next((shlex.quote(path) for path in files if path.endswith(".json")), None)
    if saved is None:
        return ["Look one thing up with ", Code("harness-inspector show NAME"), "."]
    read, compare = (Code(f"harness-inspector {verb} {saved}") for verb in ("report", "diff"))
    return ["Read it with ", read, ". Later, see what has changed with ", compare, "."]


def _unclaimed(snapshot: Snapshot, claimed: Sequence[str]) -> tuple[list[Finding], list[Finding]]:
    """Whatever no section was written for, which is how a new probe's findings get shown."""
    others = [each for name, members in snapshot.families.items() if name not in claimed for each in members]
    seen = [each for each in others if each.status == "observed"]
    return [each for each in seen if not is_host(each.id)], [each for each in seen if is_host(each.id)]


def _provenance(snapshot: Snapshot) -> list[Block]:
    facts = [
        ("Fingerprint", Code(snapshot.fingerprint)),
        ("Host fingerprint", Code(snapshot.host_fingerprint)),
    ]
    facts += [("Original fingerprint", Code(snapshot.known_as))] if snapshot.imported else []
    return [Facts([*facts, ("Made by", snapshot.made_by)]), Paragraph(_SOURCES)]
