"""Whether a snapshot has what a name means."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from harness_inspector.catalog import library_needs, stand_ins, tasks
from harness_inspector.catalog.libraries import Catalog, describe
from harness_inspector.fit import access, installed, standard_library
from harness_inspector.fit.imports import Imports
from harness_inspector.reports.wording import brief, details_in_words, tally
from harness_inspector.requirements.verdict import Verdict, mcp_tools, presence
from harness_inspector.show import releases, resemblance
from harness_inspector.show.asking import AGENTS, SOFTWARE, Ask, key
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.schemes import leading_numbers
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family
from harness_probes.model import is_prefix
from harness_probes.names import gist, loosely, normalise
from harness_probes.python.details import EnvironmentDetails

Status = Literal["present", "absent", "unusable", "unknown"]
TASK, MODULE, LIST, FACT = "task", "Python module", "list", "fact"
BUILTIN, LIBRARY_FONT, SECTION = "shell builtin", "library font", "section"
_BEST_FIRST: Sequence[Status] = ("present", "unknown", "unusable", "absent")
_OF_VERDICT: dict[str, Status] = {"pass": "present", "fail": "unusable", "unverified": "unknown"}
_OF_ABILITY: dict[str, Status] = {"unknown": "unknown", "failed": "unusable", "missing": "absent"}
_HOW_SURE = {
    "proven": "It was really done with",
    "installed": "It was not tried, but can be done with",
    "listed": "It was not tried, but the list names",
}
_TOLD_BY_VALUE = (
    families.PYTHON,
    families.MEMORY,
    families.MEMORY_LIMIT,
    families.CPU_LIMIT,
    families.PROCESS_LIMIT,
)
_PLAINER = {
    families.ROOT_USER: "runs as root",
    families.HTTPS: "reaches the internet by HTTPS",
    families.PROCESS_LIMIT: "process limit of the container",
}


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
    versions: str = ""  # the range that was asked for


def answer(ask: Ask, snapshot: Snapshot, catalog: Catalog) -> Answer:
    if ask.whole and (whole := answer(ask.whole, snapshot, catalog)).status == "present":
        return whole
    found = _of_facts(ask, snapshot, catalog) if ask.ids else _of_a_name(ask, snapshot, catalog)
    return _of_its_version(ask, found, snapshot) if ask.versions and found.status == "present" else found


def _best(things: Iterable[Thing]) -> Status:
    return min((each.status for each in things), key=_BEST_FIRST.index, default="absent")


def _of_facts(ask: Ask, snapshot: Snapshot, catalog: Catalog) -> Answer:
    facts = [_fact(id, snapshot) for id in ask.ids]
    carried = _carried(stand_ins.TABLE, "", snapshot, catalog) if families.FONT in ask.ids else []
    status = _best([facts[0], *carried]) if facts[0].status == "absent" else facts[0].status
    return Answer(ask.text, status, [*facts, *carried], unseen=_unknown(facts))


def _of_a_name(ask: Ask, snapshot: Snapshot, catalog: Catalog) -> Answer:
    own = [thing for kind in ask.kinds for thing in _named(ask, kind, snapshot, catalog)]
    imported = list(_imported(ask, own, snapshot, catalog)) if families.PYTHON_PACKAGE in ask.kinds else []
    abilities = [_task(each, snapshot) for each in ask.tasks]
    searched = [kind for kind in ask.kinds if not snapshot.gap(kind)]
    gaps = [kind for kind in ask.kinds if kind not in searched]
    if abilities and not (own or imported or ask.programs):
        status = max((each.status for each in abilities), key=_BEST_FIRST.index)
        if " " in ask.name:
            return Answer(ask.text, status, abilities)
        # One word may as well be the name of a package or a program.
        is_open = status == "absent" and {families.PYTHON_PACKAGE, families.PROGRAM}.intersection(gaps)
        return Answer(ask.text, "unknown" if is_open else status, abilities, searched, gaps)
    expected = list(_expected(ask, [*own, *imported], snapshot))
    things = [
        *own,
        *imported,
        *expected,
        *_by_a_part(ask, [*own, *imported, *expected], snapshot),
        *abilities,
    ]
    if ask.shells and not any(each.kind == families.PROGRAM.noun for each in own):
        things.append(_builtin(ask, snapshot))
    if not any(each.kind == families.FONT.noun for each in things):
        things += _carried(ask.stand_ins, ask.name, snapshot, catalog)
    deciding = _deciding(ask, things)
    status = _best(deciding)
    if status in ("present", "unusable"):
        found = Answer(ask.text, status, sorted(things, key=lambda each: each not in deciding))
        if all(each.kind != LIBRARY_FONT for each in things):
            return found
        found = found._replace(hint=resemblance.stand_in(ask, snapshot))
        fonts = [families.FONT]
        return found._replace(unseen=fonts) if families.FONT in gaps else found._replace(searched=fonts)
    unseen = [*_unknown(things), *(kind for kind in _possible_kinds(ask, things, snapshot) if kind in gaps)]
    may_be_meant = [] if things else resemblance.may_be_meant(ask, snapshot)
    is_known = ask.is_known_software or ask.is_known_font
    is_a_question = ask.is_of_any_kind and " " in ask.name and not is_known
    is_a_question = is_a_question or resemblance.is_a_kind_of_font(ask)
    unseen_module = any(each.status == "unknown" for each in things)
    status = "unknown" if unseen or unseen_module or may_be_meant or is_a_question else "absent"
    unseen += [] if is_known else gaps
    hint = resemblance.same_module(ask, snapshot, catalog) or resemblance.hint(ask, may_be_meant, snapshot)
    return Answer(ask.text, status, things, searched, list(dict.fromkeys(unseen)), hint)


def _of_its_version(ask: Ask, found: Answer, snapshot: Snapshot) -> Answer:
    """Each thing keeps its own status, and the answer is about the version."""
    found, wanted = found._replace(versions=ask.versions), releases.in_words(ask.versions)
    there = [each for each in _deciding(ask, found.things) if each.status == "present"]
    verdicts = [releases.holds(ask.versions, each.id, snapshot) for each in there]
    if True in verdicts:
        return found
    if None in verdicts:
        programs = [each.name for each in there if each.kind == families.PROGRAM.noun]
        unseen = [families.PROGRAM_VERSION + each for each in programs]
        return found._replace(status="unknown", unseen=unseen, hint=f"Whether that is {wanted} is not known.")
    unnamed = [releases.source(each.id, snapshot) for each in there if not each.value]
    what = next((f"It is version {each.value}, and" for each in unnamed if each), "That is")
    found = found._replace(status="absent", hint=f"{what} not {wanted}.")
    # Another Python on PATH is named for its version.
    other = "python" + ask.versions.removeprefix("==").removesuffix(".*")
    if families.PYTHON in ask.ids and snapshot.value(families.PROGRAM + other):
        program = _one(families.PROGRAM, other, snapshot)
        return found._replace(
            status=program.status, things=[program, *found.things], hint=f"The main Python is not {wanted}."
        )
    return found


def _unknown(things: Sequence[Thing]) -> list[str]:
    return [each.id for each in things if each.status == "unknown" and each.id and each.kind != TASK]


def _deciding(ask: Ask, things: Sequence[Thing]) -> list[Thing]:
    """A skill named pandas is not pandas, and a module named git is not git."""
    meant = [families.PROGRAM.noun] if ask.programs else []
    meant += [families.PYTHON_PACKAGE.noun] if ask.packages else []
    if ask.programs:
        meant += [families.TOOL.noun, BUILTIN]  # such as bash and echo
    return [each for each in things if each.kind in meant or not (meant or each.kind == TASK)]


def _possible_kinds(ask: Ask, things: Sequence[Thing], snapshot: Snapshot) -> Sequence[Family]:
    """The lists that must be whole before the name is called absent."""
    if not ask.is_of_any_kind:
        return ask.kinds[:1]
    if ask.is_known_font:
        return (families.FONT,)
    if ask.is_known_software or any(each.kind == MODULE for each in things):
        return ()  # each thing that it stands for is looked up by name
    # No agent runs in an image or a root, so there is no list to wait for.
    is_only_files = snapshot.target.get("kind") in ("image", "root")
    return SOFTWARE if is_only_files else ask.kinds


def _named(ask: Ask, kind: Family, snapshot: Snapshot, catalog: Catalog) -> Iterator[Thing]:
    members, wanted = snapshot.members(kind), key(ask.name)
    if kind is families.PROGRAM:
        found = [name for name in members if name in ask.programs or name.lower() == ask.name.lower()]
    elif kind is families.MCP_TOOL:
        by_path = [each.id for each in mcp_tools(ask.name, snapshot)]
        found = [name for name in members if kind + name in by_path or loosely(name) == wanted]
    elif ask.name in members:
        found = [ask.name]
    elif kind is families.MCP_SERVER:
        found = [name for name in members if wanted in (key(name), loosely(name), key(gist(name)))]
    else:
        found = [name for name in members if wanted in (key(name), kind in AGENTS and loosely(name))]
    for name in found:
        yield (
            _package(name, snapshot, catalog, ask.extras)
            if kind is families.PYTHON_PACKAGE
            else _one(kind, name, snapshot)
        )
    if not found and (row := families.ON_DISK.get(kind)):
        for name, finding in snapshot.members(row).items():
            if key(name) == wanted and isinstance(finding.value, dict):
                note = f"It is in {', '.join(finding.value):.300}. Whether an agent loads it is not known."
                yield Thing("present", f"{kind.noun} on disk", name, finding.id, note=note)


def _one(kind: Family, name: str, snapshot: Snapshot) -> Thing:
    verdict = presence(snapshot, kind, name)
    value = snapshot.value(kind + name)
    if kind is families.PROGRAM:
        value = snapshot.value(families.PROGRAM_VERSION + name)
    status: Status = "absent" if verdict.is_absent else _OF_VERDICT[verdict.status]
    is_elsewhere = verdict.is_absent and snapshot.copies(kind, name)
    note = verdict.hint if is_elsewhere or kind + name in snapshot.by_id else ""
    return Thing(status, kind.noun, name, kind + name, value if isinstance(value, str) else "", note)


def _package(name: str, snapshot: Snapshot, catalog: Catalog, extras: Sequence[str] = ()) -> Thing:
    thing = _one(families.PYTHON_PACKAGE, name, snapshot)
    if thing.status != "present":
        return thing
    proof = snapshot.value(families.PYTHON_PROOF + name)
    if proof is False:
        cause = snapshot.read(families.PYTHON_PROOF + name, Details).cause
        return thing._replace(status="unusable", note=f"It was tried, and failed: {cause}")
    remarks = [each for each in _lacks(name, extras, snapshot, catalog) if each.status != "pass"]
    verdict = installed.with_remarks(Verdict("pass", ""), remarks)
    return thing._replace(status="present" if proof else _OF_VERDICT[verdict.status], note=verdict.hint)


def _lacks(name: str, extras: Sequence[str], snapshot: Snapshot, catalog: Catalog) -> Iterator[Verdict]:
    """What `fit` holds against the package, but for what only some of its uses need."""
    yield from installed.of_requirements(name, extras, snapshot, catalog)
    if name not in library_needs.SELF_CONTAINED:
        for module in describe(name, snapshot.by_id[families.PYTHON_PACKAGE + name], catalog).imports[:1]:
            yield from (
                each for each in installed.of_catalog(module, snapshot, False) if each.status == "fail"
            )


def _carried(
    rows: Sequence[stand_ins.StandIn], font: str, snapshot: Snapshot, catalog: Catalog
) -> list[Thing]:
    """The font in each library that has it, or with no font's name, all that they have."""
    things = []
    for row in (each for each in rows if each.is_carried):
        library, name = _package(row.name, snapshot, catalog), font or ", ".join(row.names)
        if library.status == "absent" or (leading_numbers(library.value) or [row.since])[0] < row.since:
            continue
        owner = f"{library.name} {library.value}".strip()
        note = f"By the catalog, {owner} has it {row.how}, and it is only for that library. {library.note}"
        things.append(Thing(library.status, LIBRARY_FONT, name, note=note.strip()))
    return things


def _builtin(ask: Ask, snapshot: Snapshot) -> Thing:
    shells = {shell: access.judge_program(shell, snapshot) for shell in ask.shells}
    if there := [shell for shell, verdict in shells.items() if verdict.status == "pass"]:
        return Thing("present", BUILTIN, ask.name, note=f"By the catalog, it is built into {there[0]}.")
    unseen = [shell for shell, verdict in shells.items() if verdict.status == "unverified"]
    note = f"By the catalog, it needs {' or '.join(ask.shells)}."
    if unseen:
        return Thing("unknown", BUILTIN, ask.name, families.PROGRAM + unseen[0], note=note)
    return Thing("absent", BUILTIN, ask.name, note=note)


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
        module = next(each for each in imports if _is_within(ask.name, each)).partition(".")[0]
        thing = thing._replace(note=f"It provides `import {module}`. {thing.note}".strip())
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


def _by_a_part(ask: Ask, things: Sequence[Thing], snapshot: Snapshot) -> list[Thing]:
    """People know fonts, skills and servers by a part of their names."""
    if ask.is_an_id or ask.is_known_software or things:
        return []
    found = resemblance.fonts(ask.name, snapshot) if families.FONT in ask.kinds else []
    parts = [_one(families.FONT, name, snapshot) for name in found]
    for kind in () if ask.is_of_any_kind else {families.SKILL, families.MCP_SERVER}.intersection(ask.kinds):
        parts += [
            _one(kind, name, snapshot) for name in resemblance.containing(ask.name, snapshot.members(kind))
        ]
    return parts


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
    note = best.why or f"{_HOW_SURE.get(best.status, _HOW_SURE['installed'])} {parts}."
    return Thing(_OF_ABILITY.get(ability.status, "present"), TASK, task.title, task.id, note=note)
