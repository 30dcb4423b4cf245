"""The few lines that open every report, and make up the summary of a capture."""

from __future__ import annotations

from harness_inspector.document.model import (
    Bad,
    Block,
    Code,
    Facts,
    Line,
    Paragraph,
    counted,
    joined,
)
from harness_inspector.reports.wording import UNKNOWN, dated, in_words, size, some_ids, tally, target_in_words
from harness_inspector.snapshot.fingerprint import tampering
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.agent.details import SkillDetails, ToolDetails
from harness_probes.python.details import InterpreterDetails
from harness_probes.runtime.details import HttpsDetails, UserDetails

_ACTIVE_CHECKS = {
    families.WRITE: "write",
    families.SUBPROCESS: "run programs",
    families.HTTPS: "HTTPS",
}
_LAYERS = {
    "vm": "virtual machine",
    "gvisor": "gVisor",
    "container": "container",
    "process-sandbox": "sandbox",
}


def edit_warning(snapshot: Snapshot, name: str = "This snapshot") -> list[Block]:
    evidence = tampering(snapshot)
    return [Paragraph([Bad("edited"), f" {name} was changed after capture: {evidence}."])] if evidence else []


def key_facts(snapshot: Snapshot) -> Facts:
    rows: list[tuple[str, Line]] = [
        ("Captured", f"{dated(snapshot)}, from {target_in_words(snapshot)}"),
        ("Python", python_line(snapshot)),
        ("Packages", _packages(snapshot)),
        ("Other Pythons", _other_pythons(snapshot)),
        ("Harness", _harness(snapshot)),
        ("Agent", _agent(snapshot)),
        ("Platform", _platform(snapshot)),
        ("User", _user(snapshot)),
        ("Access", _access(snapshot)),
        ("Machine", _machine(snapshot)),
        ("Isolation", _isolation(snapshot)),
    ]
    return Facts([(label, line) for label, line in rows if line])


def python_line(snapshot: Snapshot) -> Line:
    version, details = snapshot.value(families.PYTHON), snapshot.read(families.PYTHON, InterpreterDetails)
    if version is False:
        return ["none. ", details.cause or ""]
    line = [f"{in_words(snapshot.value(families.PYTHON_IMPLEMENTATION) or 'Python')} ", in_words(version)]
    line = line if version else [UNKNOWN]
    line += [" at ", Code(details.executable)] if details.executable else []
    by, fault = details.chosenBy, snapshot.fault(families.PYTHON)
    line += [f", picked by {by}"] if by else []
    line += [", read from disk"] if details.readFromDisk else []
    return [*line, ". ", Bad("unusable"), f" {fault}"] if fault else line


def _other_pythons(snapshot: Snapshot) -> Line:
    if others := snapshot.other_pythons:
        return some_ids(others, 5)
    return "not searched for" if snapshot.gap(families.PYTHON_ENVIRONMENT) else "none"


def _packages(snapshot: Snapshot) -> Line:
    line = tally(snapshot, families.PYTHON_PACKAGE)
    problems = len(snapshot.families.get(families.PYTHON_PROBLEM, ()))
    line += [", ", Bad(counted(problems, "problem"))] if problems else []
    has_inspector = families.PYTHON_PACKAGE + "harness-inspector" in snapshot.by_id
    return [*line, " (with harness-inspector and its libraries)"] if has_inspector else line


def _harness(snapshot: Snapshot) -> Line:
    names = list(snapshot.members(families.HARNESS))
    return f"seems to be {' or '.join(names)}" if names else ""


def _agent(snapshot: Snapshot) -> Line:
    line = tally(snapshot, families.TOOL)
    by_name = sum(each.read(ToolDetails).nameOnly for each in snapshot.families.get(families.TOOL, ()))
    line += [f" ({by_name} by name alone)"] if by_name else []
    line += ["; ", *tally(snapshot, families.SKILL)]
    faulty = sum(bool(each.read(SkillDetails).problems) for each in snapshot.families.get(families.SKILL, ()))
    line += [" (", Bad(f"{faulty} with problems"), ")"] if faulty else []
    return [*line, "; ", *tally(snapshot, families.MCP_SERVER)]


def _platform(snapshot: Snapshot) -> Line:
    values = map(snapshot.value, (families.OS, families.DISTRIBUTION, families.ARCHITECTURE, families.LIBC))
    return in_words([value for value in values if value])


def _user(snapshot: Snapshot) -> Line:
    is_root = snapshot.value(families.ROOT_USER)
    if is_root is None or is_root:
        return "root" if is_root else ""
    user = snapshot.read(families.ROOT_USER, UserDetails)
    return "not root" + (f" ({user.name or 'no name'}, uid {user.uid})" if user.uid else "")


def _access(snapshot: Snapshot) -> Line:
    line = []
    for id, label in _ACTIVE_CHECKS.items():
        value, stage = snapshot.value(id), snapshot.read(id, HttpsDetails).stage
        answer = UNKNOWN if value is None else in_words(value)
        line += ["; ", f"{label} ", answer, f" (at {stage})" if stage else ""]
    return line[1:]


def _machine(snapshot: Snapshot) -> Line:
    cores, memory = snapshot.value(families.CORES), snapshot.value(families.MEMORY)
    cpu_limit, memory_limit = snapshot.value(families.CPU_LIMIT), snapshot.value(families.MEMORY_LIMIT)
    limits = [f"{str(cpu_limit).removesuffix('.0')} CPU"] if isinstance(cpu_limit, (int, float)) else []
    limits += [size(memory_limit)] if isinstance(memory_limit, int) else []
    figures = [counted(cores, "core")] if isinstance(cores, int) else []
    figures += [in_words(memory)] if memory else []
    return ", ".join(figures) + (f"; limited to {' and '.join(limits)}" if limits else "")


def _isolation(snapshot: Snapshot) -> Line:
    values = {label: snapshot.value(families.ISOLATION + name) for name, label in _LAYERS.items()}
    named = {label: value for label, value in values.items() if value}
    return joined(
        [label if value in (True, "unidentified") else f"{label} ({value})" for label, value in named.items()]
    )
