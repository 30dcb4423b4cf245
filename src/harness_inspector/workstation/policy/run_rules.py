"""The rules that take a real run to answer: imports, versions of programs, and commands."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from functools import partial

from harness_inspector.files.yaml_reading import Path
from harness_inspector.reports.wording import brief
from harness_inspector.requirements import python
from harness_inspector.requirements.verdict import Verdict, answered, judged, presence, unknown
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.versions.ranges import Range
from harness_inspector.workstation.policy.image_model import Command
from harness_inspector.workstation.policy.rule import Rule, rule
from harness_probes import families
from harness_probes.details import Details
from harness_probes.image.settings import recorded
from harness_probes.python.details import InterpreterDetails
from harness_probes.request import Question
from harness_probes.system.details import ProgramDetails

_NOT_SAVED = "A snapshot does not record this. Run check on the target itself, with --active-safe."


def import_rules(modules: Sequence[str]) -> Iterator[tuple[Path, Rule]]:
    for index, module in enumerate(modules):
        question = Question("import", module)
        judge = partial(_imports, question)
        yield ("packages", "imports", index), rule("packages.imports", f"import {module}", judge, question)


def _imports(question: Question, snapshot: Snapshot) -> Verdict:
    answer = snapshot.answers.get(question)
    if snapshot.value(families.PYTHON) is False or snapshot.fault(families.PYTHON):
        return Verdict("fail", "no working Python", snapshot.fault(families.PYTHON) or "")
    if answer is None or answer.status != "observed":
        return unknown(answer) if answer else Verdict("unverified", "not run", _NOT_SAVED)
    if snapshot.read(families.PYTHON, InterpreterDetails).user and answer.value:
        hint = "It imported as the image's user, and the entrypoint hands over to another. Try it under `commands`."
        return Verdict("unverified", "imported", hint)
    verdict = judged(answer.value, "imported" if answer.value else answer.read(Details).cause or "")
    return python.if_it_starts(verdict, snapshot)


def version_rule(wanted: Range) -> Rule:
    question = Question("program", wanted.name)
    judge = partial(_version, wanted, question)
    return rule("binaries.require", wanted.name + wanted.text, judge, question)._replace(program=wanted.name)


def _version(wanted: Range, question: Question, snapshot: Snapshot) -> Verdict:
    present = presence(snapshot, families.PROGRAM, wanted.name)
    if present.status != "pass":
        return present
    answer = snapshot.answers.get(question) or snapshot.by_id.get(families.PROGRAM_VERSION + wanted.name)
    if answer is None or answer.status != "observed":
        return Verdict("unverified", "present", (answer and answer.reason) or _NOT_SAVED)
    # In rpm's order, what follows a ~ comes before the release.
    version = "~".join(filter(None, (str(answer.value), answer.read(ProgramDetails).preRelease)))
    return judged(wanted.contains(str(families.PROGRAM_VERSION.order), version), version.replace("~", "-"))


def command_rules(commands: Sequence[Command]) -> Iterator[tuple[Path, Rule]]:
    for index, command in enumerate(commands):
        question = Question("command", "", command.model_dump_json())
        line = brief(shlex.join(word or "..." for word in recorded(command.run)))
        yield ("commands", index), rule("commands", command.name or line, partial(_ran, question), question)


def _ran(question: Question, snapshot: Snapshot) -> Verdict:
    if question in snapshot.answers:
        return answered(snapshot.answers[question])
    return Verdict(
        "unverified", "not run", "Commands run only when check is given --image and --active-safe."
    )


def setuid_rule(allowed: Sequence[str]) -> Rule:
    def judge(snapshot: Snapshot) -> Verdict:
        others = [
            name
            for name, each in snapshot.members(families.SETUID).items()
            if name not in allowed and each.read(ProgramDetails).linkTo not in allowed
        ]
        gap = None if others else snapshot.gap(families.SETUID)
        return (
            unknown(gap)
            if gap
            else judged(not others, brief(others, 300) or "no other", "Run chmod ug-s on them.")
        )

    return rule("binaries.setuid", f"only {brief([*allowed])}" if allowed else "none", judge)
