"""Reads the frontmatter that the probes bring back, and holds it against the Agent Skills specification."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from harness_inspector.capture.agent.allowlist import is_harmless, without
from harness_inspector.capture.agent.schema import strict_json
from harness_inspector.errors import InputError
from harness_probes.agent.details import SkillDetails, SkillPartDetails
from harness_probes.model import Finding
from harness_probes.redact import scrub

_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_KEYS = (*_LONGEST, "license", "metadata", "allowed-tools")
_PROSE_KEYS = (*_LONGEST, "license", "allowed-tools", "when_to_use", "argument-hint")
_NOT_RECORDED = "(not recorded)"
# A line that any YAML reader takes as a key with plain text. Using PyYAML adds a quarter to a capture.
_PLAIN_LINE = r"([a-z][a-z-]*): (?!(?i:true|false|null)$)([A-Za-z](?:[^:#]|:(?=\S)|(?<=\S)#)*)"
_LAST_METADATA = r"\nmetadata:((\n +)\S.*(?:\2\S.*)*)\n*\Z"  # with its lines evenly indented


def read_frontmatter(skill: Finding, instructions: Finding | None) -> None:
    details = skill.read(SkillDetails)
    text = details.rawFrontmatter
    del details.rawFrontmatter
    try:
        fields = fields_of(text)
    except InputError as error:
        problems = [yaml_problem(error)]
    else:
        details.frontmatter = {scrub(key): _recorded(key, each) for key, each in fields.items()}
        if instructions and (whole := instructions.read(SkillPartDetails).text):
            unrecorded = [
                each
                for key, each in fields.items()
                if key not in _PROSE_KEYS and not is_harmless({key: each})
            ]
            instructions.details |= vars(SkillPartDetails(text=without(whole, unrecorded)))
        problems = [
            each for _, each in breaches(fields, posixpath.basename(posixpath.dirname(details.location)))
        ]
    if problems:
        details.problems = [*details.problems, *problems]
    skill.details = vars(details)


def fields_of(frontmatter: str) -> dict[str, Any]:
    return _plain_fields(frontmatter) or _yaml_fields(frontmatter)


def yaml_problem(error: InputError) -> str:
    # The frontmatter starts on the file's second line.
    line, problem = getattr(error, "line", 0) + 1, getattr(error, "problem", error)
    # YAML takes a value that starts with * or ! for an alias or a tag, and quotes it.
    problem = re.sub(r"(alias|anchor|handle) '.*'", r"\1", str(problem))
    return f"line {line}: The frontmatter is not valid YAML: {problem}."


def _recorded(key: str, value: Any) -> Any:
    """What is left out here still counts in the digest of the skill's text, so no change is hidden."""
    if key == "metadata" and isinstance(value, dict):
        return {scrub(name): _if_harmless(name, each) for name, each in value.items()}
    if key in _PROSE_KEYS and isinstance(value, str):
        return scrub(value)  # again, since YAML has by now undone escapes and folded lines
    if key == "allowed-tools" and isinstance(value, list) and all(isinstance(each, str) for each in value):
        return [scrub(each) for each in value]
    # Keys outside the specification hold such things as hooks, whose commands may carry secrets.
    return _NOT_RECORDED if isinstance(value, (dict, list)) else _if_harmless(key, value)


def _if_harmless(name: str, value: Any) -> Any:
    return strict_json(value) if is_harmless({name: value}) else _NOT_RECORDED


def _plain_fields(text: str) -> dict[str, Any] | None:
    nested = re.search(_LAST_METADATA, text)
    if not nested:
        return _plain_lines(text)
    fields = _plain_lines(text[: nested.start()])
    metadata = _plain_lines(nested[1].replace(nested[2], "\n"))
    return {**fields, "metadata": metadata} if fields and metadata and "metadata" not in fields else None


def _plain_lines(text: str) -> dict[str, Any] | None:
    matches = [
        line.isprintable() and re.fullmatch(_PLAIN_LINE, line.rstrip(" "))
        for line in text.split("\n")
        if line
    ]
    fields = {match[1]: match[2] for match in matches if match}
    return fields if len(fields) == len(matches) else None


def _yaml_fields(text: str) -> dict[str, Any]:
    from harness_inspector.files.yaml_reading import YamlError, YamlFile

    fields = YamlFile(text, "It").unambiguous_value() or {}
    if not isinstance(fields, dict):
        raise YamlError("It", 1, "it should be keys with values")
    return fields


def breaches(fields: dict[str, Any], folder: str) -> Iterator[tuple[str, str]]:
    """Each is the name of a rule, and a sentence."""
    for key in ("name", "description"):
        if not str(fields.get(key) or "").strip():
            yield "required field", f"The frontmatter has no {key}."
    for key, longest in _LONGEST.items():
        value = fields.get(key)
        if isinstance(value, (dict, list)):
            yield "optional field" if key == "compatibility" else "field type", f"The {key} should be text."
        elif len(str(value or "")) > longest:
            yield (
                "name" if key == "name" else "length",
                f"The {key} has {len(str(value)):,} characters, over the limit of {longest:,}.",
            )
    name = unicodedata.normalize("NFKC", str(fields.get("name") or "").strip())
    if name and (name != name.lower() or not all(word.isalnum() for word in name.split("-"))):
        yield "name", "The name should be lower-case letters and digits, with single hyphens between them."
    if name and name != unicodedata.normalize("NFKC", folder):
        yield "folder name", f"The name differs from its folder's, {folder}."
    if not isinstance(fields.get("metadata") or {}, dict):
        yield "optional field", "The metadata should be keys with text values."
    unknown = [key for key in fields if key not in _KEYS]
    if unknown:
        yield "keys", f"Keys outside the specification, which some hosts refuse: {', '.join(unknown)}."
