"""Verdicts on what a skill does beyond importing: starting programs, installing, and using the network."""

from __future__ import annotations

import posixpath

from harness_inspector.catalog import programs
from harness_inspector.catalog.tasks import instead_of
from harness_inspector.requirements.verdict import Verdict, judged, presence, unknown
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.names import normalise
from harness_probes.runtime.details import HttpsDetails, VariableDetails

HOW_TO_SEE = "To find out, build and upload the inspector's skill, and ask it to check this skill."
_DOCUMENTED = "This rests on Microsoft's documentation, which allows no outbound network or installs."


def is_reference(snapshot: Snapshot) -> bool:
    """Whether it is the recording of Copilot Studio's sandbox, which lists no programs."""
    return snapshot.target.get("kind") == "reference"


def is_taken_for_granted(command: str, snapshot: Snapshot) -> bool:
    return is_reference(snapshot) and posixpath.basename(command) in programs.BASIC


def judge_program(command: str, snapshot: Snapshot) -> Verdict:
    name = posixpath.basename(command)
    version = str(snapshot.value(families.PYTHON) or "")
    is_python = name in (*programs.PYTHONS, "python" + ".".join(version.split(".")[:2]))
    # The Python that was named stands for the sandbox's own, whether or not it is on this PATH.
    if is_python and version and (is_reference(snapshot) or snapshot.target.get("kind") == "python"):
        return Verdict("pass", f"Python {version}")
    if is_reference(snapshot):
        if name in programs.SHELLS:
            return Verdict("pass", "the agent's shell")
        hint = "" if name in programs.BASIC else f"The recording lists no programs. {HOW_TO_SEE}"
        return Verdict("unverified", "not recorded", hint)
    verdict = presence(snapshot, families.PROGRAM, name)
    if not verdict.is_absent:
        return verdict
    if "/" in command:
        return Verdict("unverified", "not on PATH", "A snapshot lists only the programs on PATH.")
    alike = (f"{each} is installed." for each in programs.ALIKE.get(name, ()) if _has(each, snapshot))
    return verdict._replace(hint="").or_else(next(alike, "") or instead_of(f"program:{name}", snapshot))


def _has(program: str, snapshot: Snapshot) -> bool:
    return snapshot.value(families.PROGRAM + program) is not None


def judge_package(name: str, manager: str, snapshot: Snapshot) -> Verdict:
    """A system or conda package is as good as there if what it brings is."""
    # winget names a package Publisher.Name, and Homebrew may name its tap.
    short = (name.rpartition(".")[2] if manager == "winget" else name).rpartition("/")[2].lower()
    rows = [families.SYSTEM_PACKAGE, families.CONDA_PACKAGE]
    # PyPI's graphviz and ffmpeg are not the programs of those names.
    ids = [row + short for row in rows]
    if short not in programs.BROUGHT_BY and (manager in programs.INSTALLERS["conda"] or "python" in short):
        ids.append(families.PYTHON_PACKAGE + normalise(short.removeprefix("python3-")))
    for id in ids:
        if snapshot.value(id) is not None and not snapshot.fault(id):
            return Verdict("pass", f"{id.partition(':')[2]} {snapshot.value(id)}")
    brought = {each: judge_program(each, snapshot) for each in programs.BROUGHT_BY.get(short, [short])}
    for program, verdict in brought.items():
        if verdict.status == "pass":
            return Verdict("pass", f"the {program} program")
    verdict = next(iter(brought.values()))
    gap = snapshot.gap(rows[manager in programs.INSTALLERS["conda"]])
    return unknown(gap) if gap and verdict.is_absent and short not in programs.BROUGHT_BY else verdict


def if_installed(verdict: Verdict, manager: str, snapshot: Snapshot) -> Verdict:
    """The verdict on something that the skill installs for itself."""
    if verdict.status != "fail":
        return verdict
    if is_reference(snapshot):
        return verdict._replace(hint=f"{_DOCUMENTED} {verdict.hint}".strip())
    if snapshot.value(families.HTTPS) and _has_installer(manager, snapshot):
        hint = f"The skill installs it. HTTPS works and {manager} is there, but the install was not tried."
        return Verdict("unverified", verdict.found, hint)
    return verdict


def _has_installer(manager: str, snapshot: Snapshot) -> bool:
    names = next((each for each in programs.INSTALLERS.values() if manager in each), (manager,))
    has_module = manager == "pip" and snapshot.value(families.PYTHON_PACKAGE + "pip") is not None
    return has_module or any(_has(each, snapshot) for each in names)


def judge_pip(snapshot: Snapshot) -> Verdict:
    """An install of something that is named only at run time."""
    if is_reference(snapshot):
        return Verdict("fail", "no installs", _DOCUMENTED)
    if not _has_installer("pip", snapshot) and not snapshot.gap(families.PROGRAM):
        return Verdict("fail", "no pip", "Use what is installed.")
    network = judge_network(snapshot)
    if network.status == "pass":
        return Verdict("unverified", network.found, "What it installs is named only at run time.")
    return network


def judge_network(snapshot: Snapshot) -> Verdict:
    reachable = snapshot.value(families.HTTPS)
    if reachable is not None:
        target = snapshot.read(families.HTTPS, HttpsDetails).target or "its test address"
        return judged(bool(reachable), f"{target} was {'reachable' if reachable else 'not reachable'}")
    if is_reference(snapshot):
        return Verdict("fail", "no network", _DOCUMENTED)
    return Verdict("unverified", "not tried", "Capture with --active-safe to try HTTPS.")


def judge_variable(name: str, snapshot: Snapshot) -> Verdict:
    names = snapshot.read(families.VARIABLES, VariableDetails).names
    if name in names or snapshot.value(families.IMAGE_VARIABLE + name) is not None:
        return Verdict("pass", "set")
    return Verdict("unverified", "not seen", "Set it where the skill runs.")


def judge_server(name: str, snapshot: Snapshot) -> Verdict:
    for row in (families.MCP_SERVER, families.TOOL):
        verdict = presence(snapshot, row, name)
        if verdict.status == "pass":
            return verdict
    return Verdict("unverified", "not seen", "Connect it to the agent.")
