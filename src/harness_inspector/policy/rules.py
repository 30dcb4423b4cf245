"""Turns a policy's entries into rules that can be held against a snapshot."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from packaging.requirements import Requirement

from harness_inspector.files.yaml_reading import Path
from harness_inspector.policy.model import Rules, as_typed, python_range
from harness_inspector.reports.wording import brief
from harness_inspector.requirements import python
from harness_inspector.requirements.files import Line
from harness_inspector.requirements.verdict import (
    Verdict,
    absent,
    forbidden,
    judged,
    near_miss,
    presence,
    unknown,
)
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.snapshot.values import same_value
from harness_inspector.versions.ranges import parse_range
from harness_inspector.versions.schemes import scheme_of
from harness_probes import families

_WORDS_FOR_BOOLEANS = {"yes": True, "on": True, "no": False, "off": False, "true": True, "false": False}
_NAMED = {
    "binaries": families.PROGRAM,
    "tools": families.TOOL,
    "skills": families.SKILL,
    "mcp_servers": families.MCP_SERVER,
}
_VERSIONED = {"system_packages": families.SYSTEM_PACKAGE, "npm_packages": families.NPM_PACKAGE}

Judge = Callable[[Snapshot], Verdict]


class Rule(NamedTuple):
    name: str
    # Most rules expect one thing. `consistent` has a pair for each complaint.
    apply: Callable[[Snapshot], list[tuple[str, Verdict]]]
    where: str = ""
    warning: bool = False


def _rule(name: str, expected: str, judge: Judge, where: str = "") -> Rule:
    return Rule(name, lambda snapshot: [(expected, judge(snapshot))], where)


def rules_of(rules: Rules) -> Iterator[tuple[Path, Rule]]:
    """Each rule, and its place in the file."""
    if rules.python is not None:
        specifier = python_range(rules.python)
        yield ("python",), _rule("python", str(specifier), partial(python.judge_python, specifier))
    for section in ("packages", *_VERSIONED, *_NAMED):
        for verb in ("require", "forbid"):
            for index, text in enumerate(getattr(getattr(rules, section), verb)):
                yield (section, verb, index), _listed(section, verb, text)
    if rules.packages.consistent:
        yield ("packages", "consistent"), Rule("packages.consistent", _consistent)
    if rules.user is not None:
        yield (
            ("user", "root"),
            _rule("user.root", "root" if rules.user.root else "not root", partial(_root, rules.user.root)),
        )
    for id, expected in rules.findings.items():
        yield (
            ("findings", id),
            _rule(f"findings {id}", brief(as_typed(expected)), partial(_finding, id, expected)),
        )


def requirement_rule(line: Line) -> Rule:
    where = f"{line.file}:{line.number}"
    expected = python.shown(line.requirement) if line.requirement else where
    return _rule("packages.requirements", expected, partial(python.judge_line, line), where)


def _listed(section: str, verb: str, text: str) -> Rule:
    judge: Judge
    if section == "packages":
        requirement = Requirement(text)
        text = python.shown(requirement)
        judge = partial(python.judge if verb == "require" else python.judge_installed, requirement)
    elif section in _VERSIONED:
        judge = partial(_in_range, _VERSIONED[section], text, any_architecture=verb == "forbid")
    else:
        judge = partial(presence, prefix=_NAMED[section], name=text)
    if verb == "require":
        return _rule(f"{section}.require", text, judge)
    return _rule(f"{section}.forbid", f"no {text}", lambda snapshot: forbidden(judge(snapshot)))


def _consistent(snapshot: Snapshot) -> list[tuple[str, Verdict]]:
    return list(python.inconsistencies(snapshot)) or [
        ("every package's requirements", Verdict("pass", "all met"))
    ]


def _in_range(prefix: str, text: str, snapshot: Snapshot, any_architecture: bool) -> Verdict:
    wanted = parse_range(text)
    name, _, architecture = wanted.name.partition(":")
    is_native = snapshot.detail(prefix + name, "architecture") == architecture
    findings = [snapshot.lookup(prefix + (name if is_native else wanted.name))]
    if any_architecture and not architecture:
        findings += [
            each for each in snapshot.families.get(prefix, ()) if each.id.startswith(f"{prefix}{name}:")
        ]
    verdict = None
    for finding in filter(None, findings):
        if finding.status != "observed":
            return unknown(finding)
        versions = [str(finding.value), *finding.details.get("alsoInstalled", ())]
        try:
            verdict = judged(
                any(wanted.contains(scheme_of(finding) or "dpkg", each) for each in versions),
                ", ".join(versions),
            )
        except ValueError:
            return Verdict(
                "unverified",
                versions[0],
                f"Cannot compare it with {wanted.text}. Spell the range as the version is spelled.",
            )
        if verdict.status == "pass":
            break
    return verdict or absent(snapshot, prefix, wanted.name)


def _root(expected: bool, snapshot: Snapshot) -> Verdict:
    verdict = _finding(families.ROOT_USER, expected, snapshot)
    if verdict.status == "unverified":
        return verdict
    found = "root" if snapshot.value(families.ROOT_USER) else "not root"
    return judged(verdict.status == "pass", found, "" if expected else "Add a USER line to the Dockerfile.")


def _finding(id: str, expected: Any, snapshot: Snapshot) -> Verdict:
    finding = snapshot.lookup(id)
    if isinstance(expected, str) and (finding is None or isinstance(finding.value, bool)):
        expected = _WORDS_FOR_BOOLEANS.get(expected.lower(), expected)
    if finding is None:
        return judged(expected is None or expected is False, "absent", near_miss(id, snapshot.by_id))
    if finding.status != "observed":
        misspelt = "" if id in snapshot.by_id or snapshot.covers(id) else near_miss(id, snapshot.by_id)
        return unknown(finding)._replace(hint=misspelt or finding.reason or "")
    found = finding.value
    if type(found) in (int, float) and isinstance(expected, (int, float)) and not isinstance(expected, bool):
        return judged(found == expected, brief(found))
    return judged(same_value(found, as_typed(expected) if isinstance(found, str) else expected), brief(found))
