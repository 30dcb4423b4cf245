"""The rules under `files`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import partial
from shlex import quote
from typing import Any

from harness_inspector.files.yaml_reading import Path
from harness_inspector.requirements.verdict import Verdict, answered, unknown
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.workstation.policy import image_model
from harness_inspector.workstation.policy.rule import Rule, rule
from harness_probes import families, globs
from harness_probes.model import Finding, observed
from harness_probes.policy.file_rule import CONTENT_TESTS, FileRule
from harness_probes.request import Question
from harness_probes.survey import KERNEL_FOLDERS


def file_rules(files: Mapping[str, image_model.FileRule]) -> Iterator[tuple[Path, Rule]]:
    for written, model in files.items():
        traits = {
            key: each
            for key, each in model.model_dump(exclude_unset=True, by_alias=True).items()
            if each != []
        }
        question = Question("file", globs.spelled(written), json.dumps(traits))
        yield (
            ("files", written),
            rule(
                "files",
                _expected(question.name, traits),
                partial(_judge, question),
                question,
                reads=[families.IMAGE_VOLUME],
            ),
        )


def _expected(pattern: str, traits: Mapping[str, Any]) -> str:
    """What a file is to contain may be as private as the file, so it is left to the policy to say."""
    words = [
        key if key in CONTENT_TESTS or each is True else f"not {key}" if each is False else f"{key} {each}"
        for key, each in traits.items()
        if key not in ("exists", "except")
    ]
    return f"{'' if traits.get('exists', True) else 'no '}{pattern}" + (
        f" ({', '.join(words)})" if words else ""
    )


def _from_a_glob(path: str, snapshot: Snapshot) -> Finding | None:
    """What a recorded glob says of one path. `**` passes over links, so it proves no absence."""
    names = globs.parts(path)
    for pattern, finding in () if globs.is_glob(path) else snapshot.members(families.FILE).items():
        if finding.status != "observed" or not globs.is_glob(pattern):
            continue
        if isinstance(finding.value, dict) and path in finding.value:
            return observed(families.FILE + path, finding.value[path])
        parts = globs.parts(pattern)
        is_covered = "**" not in parts and len(parts) == len(names) and globs.matcher([pattern])(path)
        if is_covered and names[0] not in KERNEL_FOLDERS:
            return observed(families.FILE + path, False)
    return None


def _judge(question: Question, snapshot: Snapshot) -> Verdict:
    if question in snapshot.answers:
        return answered(snapshot.answers[question])
    test = FileRule(question.name, json.loads(question.test), snapshot.members(families.IMAGE_VOLUME))
    finding = snapshot.by_id.get(families.FILE + question.name) or _from_a_glob(question.name, snapshot)
    if finding is None:
        way = "" if test.reads_content else f", or capture with --file {quote(question.name)}"
        return Verdict("unverified", "not recorded", f"Run check on the target itself{way}.")
    if finding.status != "observed":
        return unknown(finding)
    by_path = (
        finding.value if globs.is_glob(question.name) or not finding.value else {question.name: finding.value}
    )
    try:
        for path, facts in (by_path or {}).items():
            if test.covers(path) and test.consider(path, facts):
                test.cannot_tell(
                    "A snapshot holds nothing of a file's contents. Run check on the target itself."
                )
    except (AttributeError, KeyError, TypeError, ValueError):
        test.cannot_tell("What the snapshot says of it is malformed. Capture again.")
    return answered(test.answer(finding.id))
