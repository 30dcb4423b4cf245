"""Whether a snapshot has what a name means."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from harness_inspector.catalog import tasks
from harness_inspector.catalog.libraries import Catalog, describe
from harness_inspector.fit import installed, standard_library
from harness_inspector.fit.imports import Imports
from harness_inspector.reports.wording import brief, details_in_words, tally
from harness_inspector.requirements.verdict import mcp_tools, presence
from harness_inspector.show import resemblance
from harness_inspector.show.asking import AGENTS, Ask, key
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import leading_numbers
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family
from harness_probes.model import is_prefix
from harness_probes.names import loosely, normalise
from harness_probes.python.details import EnvironmentDetails

Status = Literal["present", "absent", "unusable", "unknown"]
TASK, MODULE, LIST, FACT = "task", "Python module", "list", "fact"
_BEST_FIRST: Sequence[Status] = ("present", "unknown", "unusable", "absent")
_OF_VERDICT: dict[str, Status] = {"pass": "present", "fail": "unusable", "unverified": "unknown"}
_OF_ABILITY: dict[str, Status] = {"unknown": "unknown", "failed": "unusable", "missing": "absent"}
_TOLD_BY_VALUE = (
    families.PYTHON,
    families.MEMORY,
    families.MEMORY_LIMIT,
    families.CPU_LIMIT,
    families.PROCESS_LIMIT,
)
_ONLY_TASKS = "No package or program of that name was found, so it was read as a task."
_PLAINER = {families.ROOT_USER: "runs as root", families.HTTPS: "reaches the internet by HTTPS"}
# An agent reaches these through its tools.
_SERVICES = (
    "confluence dataverse dropbox dynamics github gmail hubspot jira notion onedrive outlook planner powerautomate powerbi"
    " salesforce sap servicenow sharepoint slack stripe teams workday zendesk"
)
_TOOLS_OWN_WORDS = ("view", "create", "edit", "read", "write", "skill", "task", "fetch", "search", "shell")


class Thing(NamedTuple):
    status: Status
    kind: str
    name: str
    id: str = ""  # a task's own id, or else a finding's
    value: str = ""
    note: str = ""


class Answer(NamedTuple):
    asked: str
    status: Status
    things: Sequence[Thing]
    searched: Sequence[Family] = ()  # whole lists that do not have the name
    unseen: Sequence[str] = ()  # ids and lists that are not known
    hint: str = ""


def answer(ask: Ask, snapshot: Snapshot, catalog: Catalog) -> Answer:
    if ask.ids:
        facts = [_fact(id, snapshot) for id in ask.ids]
        # `python 3.11` asks for that version.
        wanted, found = (leading_numbers(each) for each in (ask.name, facts[0].value))
        if wanted and facts[0].status == "present" and found[: len(wanted)] != wanted:
            facts[0] = facts[0]._replace(
                status="absent",
                note=f"That is not {ask.name}. For another Python on PATH, show python{ask.name}.",
            )
        return Answer(ask.text, facts[0].status, facts, unseen=_unknown(facts))
    own = [thing for kind in ask.kinds for thing in _named(ask, kind, snapshot, catalog)]
    imported = list(_imported(ask, own, snapshot, catalog)) if families.PYTHON_PACKAGE in ask.kinds else []
    if ask.tasks and not own and not imported:
        abilities = [_task(each, snapshot) for each in ask.tasks]
        return Answer(
            ask.text,
            max((each.status for each in abilities), key=_BEST_FIRST.index),
            abilities,
            hint=_ONLY_TASKS,
        )
    expected = list(_expected(ask, [*own, *imported], snapshot))
    things = [*own, *imported, *expected] or _by_a_part(ask, snapshot)
    things += [_task(each, snapshot) for each in ask.tasks]
    deciding = _deciding(ask, things)
    status = min((each.status for each in deciding), key=_BEST_FIRST.index, default=None)
    if status in ("present", "unusable"):
        return Answer(ask.text, status, sorted(things, key=lambda each: each not in deciding))
    kinds = _likely_kinds(ask)
    unseen = [*_unknown(things), *(kind for kind in kinds if snapshot.gap(kind))]
    # The likeliest kinds decide, and the answer names the others that were not looked at.
    may_be_meant = [] if things else resemblance.may_be_meant(ask, snapshot)
    is_a_question = ask.is_of_any_kind and " " in ask.name and not ask.is_known_software
    is_a_question = is_a_question or resemblance.is_a_kind_of_font(ask)
    unseen_module = any(each.status == "unknown" for each in things)
    status = "unknown" if unseen or unseen_module or may_be_meant or is_a_question else "absent"
    if not ask.is_known_software:
        unseen += [kind for kind in ask.kinds if snapshot.gap(kind)]
    searched = [kind for kind in ask.kinds if not snapshot.gap(kind)]
    hint = resemblance.hint(ask, may_be_meant, snapshot)
    return Answer(ask.text, status, things, searched, list(dict.fromkeys(unseen)), hint)


def _unknown(things: Sequence[Thing]) -> list[str]:
    return [each.id for each in things if each.status == "unknown" and each.id and each.kind != TASK]


def _deciding(ask: Ask, things: Sequence[Thing]) -> list[Thing]:
    """A skill named pandas is not pandas, and a module named git is not git."""
    meant = [families.PROGRAM.noun] if ask.programs else []
    meant += [families.PYTHON_PACKAGE.noun] if ask.packages else []
    if ask.programs:
        meant += [families.TOOL.noun]  # such as bash
    return [each for each in things if each.kind in meant or not (meant or each.kind == TASK)]


def _likely_kinds(ask: Ask) -> Sequence[Family]:
    """The lists that must be whole before the name is called absent."""
    if not ask.is_of_any_kind:
        return ask.kinds[:1]
    if ask.is_known_software:
        return ()
    if key(ask.name) in _SERVICES.split():
        return (families.TOOL, families.MCP_SERVER)
    is_like_a_tool = re.search(r"[a-z][A-Z]|[_/:]", ask.name) or ask.name.lower() in _TOOLS_OWN_WORDS
    return (families.PYTHON_PACKAGE, families.PROGRAM, *([families.TOOL] if is_like_a_tool else []))


def _named(ask: Ask, kind: Family, snapshot: Snapshot, catalog: Catalog) -> Iterator[Thing]:
    members, wanted = snapshot.members(kind), key(ask.name)
    if kind is families.PROGRAM:
        found = [name for name in members if name in ask.programs or name.lower() == ask.name.lower()]
    elif kind is families.MCP_TOOL:
        by_path = [each.id for each in mcp_tools(ask.name, snapshot)]
        found = [name for name in members if kind + name in by_path or loosely(name) == wanted]
    elif ask.name in members:
        found = [ask.name]
    else:
        found = [name for name in members if wanted in (key(name), kind in AGENTS and loosely(name))]
    for name in found:
        yield (
            _package(name, snapshot, catalog)
            if kind is families.PYTHON_PACKAGE
            else _one(kind, name, snapshot)
        )


def _one(kind: Family, name: str, snapshot: Snapshot) -> Thing:
    verdict = presence(snapshot, kind, name)
    value = snapshot.value(kind + name)
    if kind is families.PROGRAM:
        value = snapshot.value(families.PROGRAM_VERSION + name)
    status: Status = "absent" if verdict.is_absent else _OF_VERDICT[verdict.status]
    is_elsewhere = verdict.is_absent and snapshot.copies(kind, name)
    note = verdict.hint if is_elsewhere or kind + name in snapshot.by_id else ""
    return Thing(status, kind.noun, name, kind + name, value if isinstance(value, str) else "", note)


def _package(name: str, snapshot: Snapshot, catalog: Catalog) -> Thing:
    thing = _one(families.PYTHON_PACKAGE, name, snapshot)
    if thing.status != "present":
        return thing
    if snapshot.value(families.PYTHON_PROOF + name) is False:
        cause = snapshot.read(families.PYTHON_PROOF + name, Details).cause
        return thing._replace(status="unusable", note=f"It was tried, and failed: {cause}")
    lacks = (
        each.hint for each in installed.of_requirements(name, (), snapshot, catalog) if each.status == "fail"
    )
    return thing._replace(note=next(lacks, ""))


def _imported(ask: Ask, own: Sequence[Thing], snapshot: Snapshot, catalog: Catalog) -> Iterator[Thing]:
    """What `import NAME` would find."""
    if any(each.kind == families.PYTHON_PACKAGE.noun for each in own):
        return
    top = ask.name.partition(".")[0]
    loose = snapshot.read(families.PYTHON_MODULES, EnvironmentDetails).unpackaged
    is_standard = standard_library.judge(top, None, None, ()) is not None
    for name, finding in () if is_standard else snapshot.members(families.PYTHON_PACKAGE).items():
        imports = describe(name, finding, catalog).imports
        if not any(_is_within(ask.name, each) for each in imports):
            continue
        thing = _package(name, snapshot, catalog)
        thing = thing._replace(note=f"It provides `import {top}`. {thing.note}".strip())
        yield thing if "." not in ask.name or ask.name in imports else _only_its_top(ask, thing)
    if (is_standard or top in loose) and snapshot.value(families.PYTHON) is not False:
        _, verdict = Imports(snapshot, catalog).judge(ask.name, changes_search_path=False)
        status: Status = "absent" if verdict.status == "fail" else _OF_VERDICT[verdict.status]
        thing = Thing(status, MODULE, ask.name, note=f"{verdict.found}. {verdict.hint}".strip())
        yield _only_its_top(ask, thing) if "." in ask.name else thing


def _only_its_top(ask: Ask, thing: Thing) -> Thing:
    if thing.status != "present":
        return thing
    top = ask.name.partition(".")[0]
    note = f"{top} is there, but a snapshot does not list its parts. `fit` on a script that imports it looks inside."
    return Thing("unknown", MODULE, ask.name, note=note)


def _is_within(asked: str, module: str) -> bool:
    """Either way round: google.protobuf makes `import google` work."""
    shorter, longer = sorted((f"{asked.lower()}.", f"{module.lower()}."), key=len)
    return longer.startswith(shorter)


def _expected(ask: Ask, found: Sequence[Thing], snapshot: Snapshot) -> Iterator[Thing]:
    """What the name is known to stand for, where that was not found."""
    kinds = {each.kind for each in found}
    if ask.programs and families.PROGRAM.noun not in kinds:
        yield _one(families.PROGRAM, ask.programs[0], snapshot)
    if kinds & {families.PYTHON_PACKAGE.noun, MODULE} or families.PYTHON_PACKAGE not in ask.kinds:
        return
    name = normalise(ask.name)
    is_named = snapshot.copies(families.PYTHON_PACKAGE, name) or name in snapshot.blind_spots(
        families.PYTHON_PACKAGE
    )
    for each in ask.packages or ([name] if is_named else [] if ask.programs else ask.providers):
        yield _one(families.PYTHON_PACKAGE, each, snapshot)


def _by_a_part(ask: Ask, snapshot: Snapshot) -> list[Thing]:
    """People know fonts, skills and servers by a part of their names."""
    if ask.is_an_id:
        return []
    found = resemblance.fonts(ask.name, snapshot) if families.FONT in ask.kinds else []
    things = [_one(families.FONT, name, snapshot) for name in found]
    for kind in () if ask.is_of_any_kind else {families.SKILL, families.MCP_SERVER}.intersection(ask.kinds):
        things += [
            _one(kind, name, snapshot) for name in resemblance.containing(ask.name, snapshot.members(kind))
        ]
    return things


def _fact(id: str, snapshot: Snapshot) -> Thing:
    row = families.of(id)
    if id == row and is_prefix(id):
        status: Status = "unknown" if snapshot.gap(id) else "present" if snapshot.members(id) else "absent"
        return Thing(status, LIST, f"{row.noun}s", id, note="".join(tally(snapshot, id)))
    finding, name = snapshot.lookup(id), f"{_PLAINER.get(row, row.noun)} {id.removeprefix(row)}".strip()
    if finding is None or finding.status != "observed":
        return Thing("unknown" if finding else "absent", FACT, name, id)
    fault = snapshot.fault(finding.id) if row is families.PYTHON else None
    status = "absent" if finding.value is False else "unusable" if fault else "present"
    note = fault or ("" if row in _TOLD_BY_VALUE else brief(details_in_words(finding.details), 600))
    # Some findings, such as the disk's, are all in their details.
    value, note = (note, "") if row is families.DISK else (brief(finding.value, 600), note)
    return Thing(status, FACT, name, finding.id, value, note)


def _task(task: tasks.Task, snapshot: Snapshot) -> Thing:
    ability = tasks.assess(task, snapshot)
    best = next(way for way in ability.ways if way.status == ability.status)
    parts = " and ".join(need.with_version for need in best.needs)
    done = "It was really done" if best.status == "proven" else "It was not tried, but can be done"
    note = best.why or f"{done} with {parts}."
    return Thing(_OF_ABILITY.get(ability.status, "present"), TASK, task.title, task.id, note=note)
