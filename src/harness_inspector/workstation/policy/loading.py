"""Reads a policy file into rules, or says everything that is wrong with it at once."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Annotated, Any, get_args, get_origin

from pydantic import ValidationError

from harness_inspector.errors import InputError
from harness_inspector.files.reading import display_name, read_bytes
from harness_inspector.files.yaml_reading import SIZE_LIMIT, Path, YamlError, YamlFile
from harness_inspector.requirements import files
from harness_inspector.requirements.verdict import near_miss
from harness_inspector.workstation.policy import package_rules
from harness_inspector.workstation.policy.model import Policy
from harness_inspector.workstation.policy.rule import Rule
from harness_inspector.workstation.policy.rules import empty_file_rule, requirement_rule, rules_of
from harness_probes.hosts.files import MIB

_MOST_PROBLEMS = 20
_LONGEST_PROBLEM = 500
_EXPECTED = {
    "model_type": "should be keys with values",
    "dict_type": "should be keys with values",
    "list_type": "should be a list",
    "string_type": "should be text",
    "bool_type": "should be true or false",
    "bool_parsing": "should be true or false",
    "missing": "is missing",
}


def load(path: str) -> list[Rule]:
    return parse(_read(path), display_name(path), os.path.dirname(path))


def parse(content: bytes, name: str, folder: str = "") -> list[Rule]:
    """The files that the policy names are in `folder`."""
    try:
        document = YamlFile(content, name)
    except YamlError as error:
        hint = ' A range that starts with > needs quotes: ">=3.11".' if "chomping" in error.problem else ""
        raise InputError(f"{error}{hint}") from None

    def line_of(place: Path) -> int:
        return next(
            document.lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in document.lines
        )

    problems = [(line, f"the key {key} appears twice") for line, key in document.repeated_keys]
    rules: list[Rule] = []
    policy = None
    try:
        policy = Policy.model_validate({} if document.value is None else document.value)
    except ValidationError as error:
        problems += [(line_of(each["loc"]), _in_words(each)) for each in error.errors()]
    else:
        for start, section in (((), policy), (("warn",), policy.warn)):
            for place, rule in rules_of(section):
                rules.append(rule._replace(where=f"{name}:{line_of((*start, *place))}", warning=bool(start)))
    listed: dict[Path, list[files.Line]] = {}
    for section_start, place, file in _requirements_files(document.value):
        try:
            lines = list(files.read(os.path.join(folder, file).replace(os.sep, "/"), _read_requirements))
        except InputError as error:
            problems.append((line_of(place), str(error).rstrip(".")))
            continue
        problems += [
            (line_of(place), f"{each.file}:{each.number}: {each.problem}") for each in lines if each.problem
        ]
        listed.setdefault(section_start, []).extend(lines)
        of_file = [*map(requirement_rule, lines)] or [empty_file_rule(file)]
        rules += [each._replace(warning=bool(section_start)) for each in of_file]
    for place, found in package_rules.rules_of(policy, folder, listed) if policy else ():
        if isinstance(found, str):
            problems.append((line_of(place), found))
        else:
            where = found.where or f"{name}:{line_of(place)}"
            rules.append(found._replace(where=where, warning=place[0] == "warn"))
    if problems:
        raise InputError(f"{name} is not a valid policy:{_listing(problems)}")
    if not rules:
        raise InputError(
            f"{name} is an empty policy: with no rule, it could never fail. `policy init` writes a starter."
        )
    return rules


def _read(path: str) -> bytes:
    return read_bytes(path, SIZE_LIMIT)


def _read_requirements(path: str) -> bytes:
    from harness_inspector.workstation.policy.locks import reading

    content = read_bytes(path, reading.SIZE_LIMIT)
    if reading.is_lock(content):
        raise InputError(f"{display_name(path)} is a lock, not a requirements file. Give it under `lock`.")
    if len(content) > SIZE_LIMIT:
        raise InputError(f"{display_name(path)} is larger than the limit of {SIZE_LIMIT // MIB} MiB.")
    return content


def _listing(problems: list[tuple[int, str]]) -> str:
    ordered = sorted(problems, key=lambda each: each[0])
    lines = [f"line {line}: {text:.{_LONGEST_PROBLEM}}." for line, text in ordered[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"And {len(problems) - _MOST_PROBLEMS:,} more.")
    return "".join(f"\n  {each}" for each in lines)


def _requirements_files(data: Any) -> Iterator[tuple[Path, Path, str]]:
    """Taken from the raw data, so that their errors are told along with the policy's own."""
    for start in ((), ("warn",)):
        place, value = (*start, "packages", "requirements"), data
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        for index, file in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(file, str):
                yield start, (*place, index), file


def _keys_at(place: Path) -> list[str]:
    model: Any = Policy
    for key in place:
        # A list or a map is stepped into by an index or a name of the user's own.
        model = get_args(model)[-1] if get_args(model) else model.model_fields[key].annotation
        model = get_args(model)[0] if get_origin(model) is Annotated else model
    return [each.alias or name for name, each in model.model_fields.items()]


def _in_words(error: Any) -> str:
    place = (
        "".join(
            f"[{each}]" if isinstance(each, int) else f".{each}" for each in error["loc"] if each != "[key]"
        )[1:]
        or "the policy"
    )
    if error["type"] == "extra_forbidden":
        keys = _keys_at(error["loc"][:-1])
        hint = near_miss(error["loc"][-1], keys) or f"The keys here are {', '.join(keys)}"
        return f"{place} is an unknown key. {hint}"
    if error["input"] is None:
        return f"{place} is empty"
    return f"{place} {_EXPECTED.get(error['type']) or error['msg'].removeprefix('Value error, ')}"
