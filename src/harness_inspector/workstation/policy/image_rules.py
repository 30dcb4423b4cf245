"""The rules under `image`, `env` and `user`. No verdict quotes the value of a variable."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from harness_inspector.files.yaml_reading import Path
from harness_inspector.reports.wording import brief
from harness_inspector.requirements.verdict import Verdict, judged, near_miss, unknown
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy.image_model import Env, Image, Label, User
from harness_inspector.workstation.policy.rule import Judge, Rule, rule
from harness_probes import families
from harness_probes.families import Family
from harness_probes.image.details import LabelDetails
from harness_probes.image.settings import recorded
from harness_probes.policy.values import passes
from harness_probes.request import Question
from harness_probes.runtime.details import UserDetails, VariableDetails

Placed = Iterator[tuple[Path, Rule]]

_VARIABLES = (families.IMAGE_VARIABLE, families.VARIABLES)
_ON_THE_TARGET = "A snapshot does not keep this value. Run check on the target itself."


def image_rules(image: Image) -> Placed:
    def placed(place: Path, expected: str, judge: Judge, *questions: Question) -> tuple[Path, Rule]:
        return ("image", *place), rule(
            f"image.{place[0]}", expected, partial(_of_an_image, judge), *questions, reads=[families.WORKDIR]
        )

    for key, id in (("entrypoint", families.ENTRYPOINT), ("cmd", families.CMD)):
        if (words := getattr(image, key)) is not None:
            question = Question("setting", id, json.dumps({"equals": words}))
            yield placed(
                (key,), _command_in_words(recorded(words)), partial(_command, words, question), question
            )
    for key, id in (("workdir", families.WORKDIR), ("user", families.IMAGE_USER)):
        if key in image.model_fields_set:
            yield placed((key,), getattr(image, key) or "none", partial(_setting, id, getattr(image, key)))
    for key, row in (("ports", families.IMAGE_PORT), ("volumes", families.IMAGE_VOLUME)):
        lists = getattr(image, key)
        if "exactly" in lists.model_fields_set:
            yield placed((key,), ", ".join(lists.exactly) or "none", partial(_exactly, row, lists.exactly))
        for verb, prefix in (("require", ""), ("forbid", "no ")):
            for index, name in enumerate(getattr(lists, verb)):
                yield placed((key, verb, index), prefix + name, partial(_among, row, name, verb == "require"))
    for name, label in image.labels.items():
        question = Question("label", name, label.model_dump_json(exclude_unset=True, exclude={"present"}))
        value = "" if label.equals is None else f"={recorded([f'--{name}', label.equals])[1] or '...'}"
        expected = f"{name}{value}" if label.present else f"no {name}{value}"
        yield placed(("labels", name), expected, partial(_label, label, question), question)


def _of_an_image(judge: Judge, snapshot: Snapshot) -> Verdict:
    if not snapshot.covers(families.WORKDIR):
        hint = "Only an image has this. Check or capture with --image, or with --root on the image's archive."
        return Verdict("unverified", "not recorded", hint)
    gap = snapshot.gap(families.IMAGE_PORT)
    return unknown(gap) if gap else judge(snapshot)


def _command_in_words(words: Any) -> str:
    return (
        brief(json.dumps(words, ensure_ascii=False).replace("null", "(withheld)"), 300) if words else "none"
    )


def _command(expected: list[str], question: Question, snapshot: Snapshot) -> Verdict:
    words, answer = snapshot.value(question.name), snapshot.answers.get(question)
    if answer and answer.status == "observed":
        return judged(bool(answer.value), _command_in_words(words))
    if words == recorded(expected) and None in words:
        return Verdict("unverified", _command_in_words(words), _ON_THE_TARGET)
    return judged(words == expected, _command_in_words(words))


def _setting(id: str, expected: str, snapshot: Snapshot) -> Verdict:
    return judged(snapshot.value(id) == expected, str(snapshot.value(id) or "none"))


def _exactly(row: Family, expected: Sequence[str], snapshot: Snapshot) -> Verdict:
    found = list(snapshot.members(row))
    return judged(set(found) == set(expected), brief(found) or "none")


def _among(row: Family, name: str, is_required: bool, snapshot: Snapshot) -> Verdict:
    found = list(snapshot.members(row))
    return judged((name in found) == is_required, brief(found) or "none")


def _label(label: Label, question: Question, snapshot: Snapshot) -> Verdict:
    labels, answer = snapshot.read(families.LABELS, LabelDetails).labels, snapshot.answers.get(question)
    if question.name not in labels:
        return judged(not label.present, "absent", near_miss(question.name, labels))
    value = labels[question.name]
    if answer and answer.status == "observed":
        holds = question.name in answer.value
    elif value is None and question.test != "{}":
        return Verdict("unverified", "withheld", _ON_THE_TARGET)
    else:
        holds = passes(value, question.test)
    return judged(holds == label.present, "present" if value is None else brief(value))


def env_rules(env: Env) -> Placed:
    for verb, prefix in (("require", ""), ("forbid", "no ")):
        for index, text in enumerate(getattr(env, verb)):
            name, equals, value = text.partition("=")
            asked = [Question("variable", name, json.dumps({"equals": value}))] if equals else []
            expected = prefix + name + (" with the policy's value" if equals else "")
            judge = partial(_variable, name, asked, verb == "require")
            yield ("env", verb, index), rule(f"env.{verb}", expected, judge, *asked, reads=_VARIABLES)
    for name, pattern in env.matches.items():
        question = Question("variable", name, json.dumps({"matches": pattern}))
        judge = partial(_variable, name, [question], True)
        yield (
            ("env", "matches", name),
            rule("env.matches", f"{name} with the policy's pattern", judge, question, reads=_VARIABLES),
        )


def _variable(name: str, asked: Sequence[Question], is_required: bool, snapshot: Snapshot) -> Verdict:
    """An image is judged by what it declares, and not by what an engine adds."""
    if snapshot.covers(families.IMAGE_VARIABLE):
        gap, names = snapshot.gap(families.IMAGE_VARIABLE), [*snapshot.members(families.IMAGE_VARIABLE)]
    else:
        gap, names = (
            snapshot.lookup(families.VARIABLES),
            [*snapshot.read(families.VARIABLES, VariableDetails).names],
        )
    if gap and gap.status != "observed":
        return unknown(gap)
    found = [each for each in names if fnmatchcase(each, name)]
    if not found:
        alike = [each for each in names if fnmatchcase(each.upper(), name.upper())]
        if alike and not is_required:
            return Verdict(
                "unverified", brief(alike), "It differs only in its capitals. Forbid it too, or remove it."
            )
        return judged(not is_required, "absent", near_miss(name, names) if is_required else "")
    for question in asked:
        answer = snapshot.answers.get(question)
        if answer is None or answer.status != "observed":
            return unknown(answer) if answer else Verdict("unverified", "set", _ON_THE_TARGET)
        if not answer.value:
            return judged(not is_required, "another value")
        found = answer.value
    return judged(is_required, f"{brief(found)} {'is' if len(found) == 1 else 'are'} set")


def user_rules(user: User) -> Placed:
    for key in ("root", "name", "uid"):
        if key in user.model_fields_set:
            expected = getattr(user, key)
            words = ("root" if expected else "not root") if key == "root" else str(expected)
            yield (
                ("user", key),
                rule(f"user.{key}", words, partial(_user, key, expected), reads=[families.ROOT_USER]),
            )


def _user(key: str, expected: object, snapshot: Snapshot) -> Verdict:
    finding = snapshot.lookup(families.ROOT_USER)
    if finding is None or finding.status != "observed":
        return unknown(finding) if finding else Verdict("unverified", "not recorded", "Capture again.")
    if key == "root":
        hint = "" if expected else "Add a USER line to the Dockerfile."
        return judged(finding.value == expected, "root" if finding.value else "not root", hint)
    details = finding.read(UserDetails)
    if details.uid is None:
        return Verdict(
            "unverified", "not recorded", "Check or capture a Linux target with harness-inspector."
        )
    name = details.name or ("root" if details.uid == 0 else None)
    found = f"{name or 'a user with no name'}, uid {details.uid}"
    return judged(expected == (name if key == "name" else details.uid), found)
