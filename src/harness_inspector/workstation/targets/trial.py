"""Runs one of a policy's commands in a throwaway container, and holds what it did against the rule."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness_inspector.workstation.targets import child
from harness_inspector.workstation.targets.engine import Engine
from harness_probes import families, patterns
from harness_probes.details import Details
from harness_probes.encoding import decode
from harness_probes.hosts.files import FILE_LIMIT, MIB
from harness_probes.model import Finding, observed, unverified
from harness_probes.redact import harmless_part
from harness_probes.request import Question

_ENGINE_FAILED = 125


def try_command(engine: Engine, image: str, declared: Sequence[str], question: Question) -> Finding:
    rule, id = json.loads(question.test), families.RUN_ANSWER
    options = [f"--env={name}={value}" for name, value in rule["env"].items()]
    options += [f"--user={rule['user']}"] if rule["user"] else []
    program, *arguments = [None, *rule["run"]] if rule["entrypoint"] else rule["run"]
    with engine.running(image, program, options, declared, network=False) as (command, env):
        try:
            ended = child.run([*command, *arguments], rule["timeout"], env=env)
        except child.TimedOut:
            return observed(id, False, details=Details(cause=f"no end within {rule['timeout']:g} s"))
    # env and timeout end with this code too, but do not sign their complaint as an engine does.
    is_signed = re.search(rb"(?m)^(?:Error\b|docker: |time=)", ended.stderr)
    # podman ends with 126 where it cannot set the user up.
    is_the_engines = is_signed and (
        ended.exit_code == _ENGINE_FAILED or b"unable to find user" in ended.stderr
    )
    if is_the_engines or (ended.exit_code and b"exec format error" in ended.stderr.lower()):
        return unverified(id, f"The engine could not run it: {ended.complaint}")
    if max(len(ended.stdout), len(ended.stderr)) > FILE_LIMIT:
        return unverified(id, f"It printed more than the limit of {FILE_LIMIT // MIB} MiB.")
    # What a program repeats of a variable's value is still that value.
    values = [each.partition("=")[2] for each in declared if not each.startswith("PATH=")]
    differences = list(_differences(rule, ended, [*values, *rule["env"].values()]))
    return observed(
        id, not differences, details=Details(cause="; ".join(differences) or f"exit {ended.exit_code}")
    )


def _differences(rule: dict[str, Any], ended: child.Ended, values: list[str]) -> Iterator[str]:
    def quoted(text: str) -> str:
        line = harmless_part(text.strip().splitlines()[-1]) if text.strip() else "nothing"
        is_a_value = line and any(each == line or (len(each) > 7 and each in line) for each in values)
        return f": {line}" if line and not is_a_value else ""

    printed = {"stdout": decode(ended.stdout), "stderr": decode(ended.stderr)}
    if ended.exit_code != rule["exit"]:
        yield f"exit {ended.exit_code}{quoted(printed['stderr']) if ended.stderr.strip() else ''}"
        return
    for stream, text in printed.items():
        for number, pattern in enumerate(rule[stream], 1):
            if not patterns.compiled(pattern).search(text):
                # Longer output is likely to be a file's contents.
                yield f"{stream} lacks pattern {number}{quoted(text) if len(text.splitlines()) < 2 else ''}"
        for number, pattern in enumerate(rule[f"not_{stream}"], 1):
            if patterns.compiled(pattern).search(text):
                yield f"{stream} has pattern {number} of `not_{stream}`"
