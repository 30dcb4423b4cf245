"""Turns a policy's entries into rules that can be held against a snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from packaging.requirements import Requirement

from harness_inspector.files.yaml_reading import Path
from harness_inspector.reports.wording import brief
from harness_inspector.requirements import python
from harness_inspector.requirements.files import Line
from harness_inspector.requirements.verdict import (
    Verdict,
    absent,
    judged,
    presence,
    suggestion,
    unknown,
    usable,
)
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import same_value
from harness_inspector.versions.ranges import Range, parse_range
from harness_inspector.versions.schemes import scheme_of
from harness_inspector.workstation.policy import image_rules, name_patterns, run_rules
from harness_inspector.workstation.policy.conda_ranges import CondaRange, parse_conda_range
from harness_inspector.workstation.policy.fields import as_typed
from harness_inspector.workstation.policy.file_rules import file_rules
from harness_inspector.workstation.policy.forbidding import Copy, forbid, forbid_as_typed
from harness_inspector.workstation.policy.forbidding_patterns import forbid_matching
from harness_inspector.workstation.policy.model import SECTIONS, Rules, python_range
from harness_inspector.workstation.policy.rule import Judge, Rule
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family
from harness_probes.model import Finding, observed
from harness_probes.names import normalise
from harness_probes.system.details import ProgramDetails, SystemPackageDetails

_WORDS_FOR_BOOLEANS = {"yes": True, "on": True, "no": False, "off": False, "true": True, "false": False}


def _rule(name: str, expected: str, judge: Judge, where: str = "") -> Rule:
    return Rule(name, lambda snapshot: [(expected, judge(snapshot))], where)


def rules_of(rules: Rules) -> Iterator[tuple[Path, Rule]]:
    """Each rule, and its place in the file."""
    if rules.python is not None:
        specifier = python_range(rules.python)
        yield ("python",), _rule("python", str(specifier), partial(python.judge_python, specifier))
    for section in SECTIONS:
        for verb in ("require", "forbid"):
            for index, text in enumerate(getattr(getattr(rules, section), verb)):
                yield (section, verb, index), _listed(section, verb, text)
    if rules.packages.consistent:
        yield ("packages", "consistent"), Rule("packages.consistent", _consistent)
    if "setuid" in rules.binaries.model_fields_set:
        yield ("binaries", "setuid"), run_rules.setuid_rule(rules.binaries.setuid)
    yield from run_rules.import_rules(rules.packages.imports)
    yield from image_rules.user_rules(rules.user) if rules.user else ()
    yield from image_rules.image_rules(rules.image)
    yield from image_rules.env_rules(rules.env)
    yield from file_rules(rules.files)
    yield from run_rules.command_rules(rules.commands)
    for typed, expected in rules.findings.items():
        id = families.spelled(typed)
        judge = partial(_finding, id, expected)
        found = _rule(f"findings {id}", brief(as_typed(expected)), judge)
        yield ("findings", typed), found._replace(needs_network=id == families.HTTPS)


def requirement_rule(line: Line) -> Rule:
    where = f"{line.file}:{line.number}"
    expected = python.shown(line.requirement) if line.requirement else where
    rule = _rule("packages.requirements", expected, partial(python.judge_line, line), where)
    return rule._replace(package=line.requirement.name) if line.requirement else rule


def empty_file_rule(path: str) -> Rule:
    hint = "The file names no requirement, so nothing was checked. Fill it, or take it out of the policy."
    return _rule("packages.requirements", path, lambda snapshot: Verdict("unverified", "empty", hint), path)


def _listed(section: str, verb: str, text: str) -> Rule:
    row, is_required = SECTIONS[section], verb == "require"
    if not is_required and row is families.TOOL and (use := re.fullmatch(r"([\w-]+)\(.*\)", text)):
        return _rule(f"{section}.{verb}", f"no {text}", partial(_forbid_one_use, use[1]))
    if not is_required and name_patterns.is_pattern(text):
        return Rule(f"{section}.{verb}", partial(forbid_matching, row, name_patterns.spelled(row, text)))
    judge: Judge
    package = ""
    if row is families.PROGRAM and is_required and re.search("[<>=]", text):
        return run_rules.version_rule(parse_range(text))
    if row is families.PYTHON_PACKAGE:
        requirement = Requirement(text)
        text, package = python.shown(requirement), requirement.name if is_required else ""
        judge = partial(python.judge if is_required else _forbid_python, requirement)
    elif row is families.PROGRAM and is_required:
        judge = partial(require_program, text)
    elif row.order:
        wanted = parse_conda_range(text) if row is families.CONDA_PACKAGE else parse_range(text)
        judge = partial(_require_range if is_required else _forbid_range, row, wanted)
    else:
        judge = partial(presence, row=row, name=text) if is_required else partial(forbid_as_typed, row, text)
    rule = _rule(f"{section}.{verb}", text if is_required else f"no {text}", judge)
    return (
        rule._replace(program=text)
        if row is families.PROGRAM and is_required
        else rule._replace(package=package)
    )


def require_program(name: str, snapshot: Snapshot) -> Verdict:
    verdict = presence(snapshot, families.PROGRAM, name)
    doubt = snapshot.read(families.PROGRAM + name, ProgramDetails).doubt
    return (
        Verdict("unverified", "may be no program", doubt) if doubt and verdict.status == "pass" else verdict
    )


def _forbid_one_use(tool: str, snapshot: Snapshot) -> Verdict:
    """For a harness's permission rule, such as `Bash(rm:*)`."""
    verdict = forbid_as_typed(families.TOOL, tool, snapshot)
    hint = f"A snapshot does not show what a tool may be used for. To forbid all of it, write {tool}."
    return Verdict("unverified", f"{tool} is present", hint) if verdict.status == "fail" else verdict


def _forbid_python(requirement: Requirement, snapshot: Snapshot) -> Verdict:
    def matches(copy: Copy) -> bool | None:
        status = python.judge_version(requirement.specifier, observed("", copy.version)).status
        return None if status == "unverified" else status == "pass"

    return python.by_marker(requirement, snapshot) or forbid_as_typed(
        families.PYTHON_PACKAGE,
        normalise(requirement.name),
        snapshot,
        matches if requirement.specifier else None,
    )


def _forbid_range(row: Family, wanted: Range | CondaRange, snapshot: Snapshot) -> Verdict:
    def matches(copy: Copy) -> bool | None:
        return _contains(wanted, copy.finding or observed(row, None), copy.version)

    return forbid_as_typed(row, wanted.name, snapshot, matches if wanted.clauses else None)


def _consistent(snapshot: Snapshot) -> list[tuple[str, Verdict]]:
    return list(python.inconsistencies(snapshot)) or [
        ("every package's requirements", Verdict("pass", "all met"))
    ]


def _require_range(row: Family, wanted: Range | CondaRange, snapshot: Snapshot) -> Verdict:
    name, _, architecture = wanted.name.partition(":")
    is_native = snapshot.read(row + name, SystemPackageDetails).architecture == architecture
    finding = snapshot.lookup(row + (name if is_native else wanted.name))
    if finding is None:
        return absent(snapshot, row, wanted.name)
    if finding.status != "observed":
        return unknown(finding)
    versions = [str(finding.value), *finding.read(Details).alsoInstalled]
    answers = [_contains(wanted, finding, each) for each in versions]
    if None in answers and not any(answers):
        hint = f"Cannot compare it with {wanted.text}. Spell the range as the version is spelled."
        return Verdict("unverified", versions[0], hint)
    return usable(judged(any(answers), ", ".join(versions)), snapshot, finding.id)


def _contains(wanted: Range | CondaRange, finding: Finding, version: str) -> bool | None:
    try:
        return wanted.contains(scheme_of(finding) or "dpkg", version) if version else None
    except ValueError:
        return None


def _finding(id: str, expected: Any, snapshot: Snapshot) -> Verdict:
    finding = snapshot.lookup(id)
    if isinstance(expected, str) and (finding is None or isinstance(finding.value, bool)):
        expected = _WORDS_FOR_BOOLEANS.get(expected.lower(), expected)
    row = families.of(id)
    if expected in (False, "false", "no", "off") and type(expected) is not int and row in SECTIONS.values():
        return forbid(row, id[len(row) :], snapshot)
    if finding is None:
        return judged(expected is False, "absent", suggestion(snapshot, id))
    if finding.status != "observed":
        misspelt = "" if id in snapshot.by_id or snapshot.covers(id) else suggestion(snapshot, id)
        return unknown(finding)._replace(hint=misspelt or finding.reason or "")
    found = finding.value
    if type(found) in (int, float) and isinstance(expected, (int, float)) and not isinstance(expected, bool):
        return judged(found == expected, brief(found))
    return judged(same_value(found, as_typed(expected) if isinstance(found, str) else expected), brief(found))
