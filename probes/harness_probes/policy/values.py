"""Compares values where they are, so that only yes or no leaves the target."""

from __future__ import annotations

import json
from fnmatch import fnmatchcase
from typing import Any, Mapping

from harness_probes import families, patterns
from harness_probes.hosts.directory import command_words
from harness_probes.hosts.passive import Host
from harness_probes.image.settings import COMMAND_PARTS
from harness_probes.model import Findings, observed
from harness_probes.redact import scrub


def probe(host: Host) -> Findings:
    config = host.config or {}
    values: dict[str, Mapping[str, Any]] = {
        "variable": host.env,
        "label": config.get("Labels") or {},
        "setting": {id: command_words(config, key) for id, key in COMMAND_PARTS.items()},
    }
    for number, question in host.request.asks(*values).items():
        named = values[question.about].items()
        passing = [
            name for name, each in named if _is_meant(name, question.name) and passes(each, question.test)
        ]
        yield observed(f"{families.VALUE_ANSWER}{number}", sorted(map(scrub, passing)))


def _is_meant(name: str, asked: str) -> bool:
    return name == asked or fnmatchcase(name, asked)


def passes(value: Any, test: str) -> bool:
    wanted = json.loads(test)
    is_equal = wanted.get("equals", value) == value
    return is_equal and ("matches" not in wanted or patterns.compiled(wanted["matches"]).search(str(value)))
