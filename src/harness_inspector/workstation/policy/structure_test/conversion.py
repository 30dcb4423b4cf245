"""Turns a whole container-structure-test file into the text of a policy."""

import re
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import yaml

from harness_inspector.errors import InputError
from harness_inspector.files.yaml_reading import SIZE_LIMIT
from harness_inspector.workstation.policy.structure_test import commands, files, go_syntax, metadata
from harness_inspector.workstation.policy.structure_test.draft import Draft
from harness_inspector.workstation.policy.structure_test.reading import Part, is_json, read


class Converted(NamedTuple):
    policy: str
    remarks: list[str]  # lines for a person, which are also the policy's opening comment


class _Writer(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "'"
        if not data.isprintable() or "#" in data:
            # Only these quotes have escapes, which standard output uses for what a CI runner would obey.
            style = '"'
        elif re.fullmatch(r"(?ai)(?!true$|false$|null$)[a-z/][\w/. =-]*", data):
            style = ""
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def represent_list(self, data: Iterable[Any]) -> yaml.SequenceNode:
        on_one_line = all(isinstance(each, str) for each in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, on_one_line)


_Writer.add_representer(str, _Writer.represent_str)
_Writer.add_representer(list, _Writer.represent_list)


def convert(content: bytes, name: str) -> Converted:
    whole, version = read(content, name)
    too_large = InputError(
        f"The policy would be larger than the limit of {SIZE_LIMIT >> 20} MiB. Split {name}."
    )
    try:
        rules = _draft(whole, version, is_json(name)).rules
    except OverflowError:
        raise too_large from None
    remarks = _listed("Not carried over:", whole.remarks.lost)
    if not rules:
        raise InputError("\n".join([f"{name} has no test that a policy can hold.", *remarks]))
    remarks += _listed("Carried over with a difference:", [*whole.remarks.differences])
    policy = "".join(f"# {line}\n" for line in ["Converted from container-structure-test.", *remarks])
    policy += yaml.dump(rules, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    if len(policy.encode()) > SIZE_LIMIT:
        raise too_large
    return Converted(policy, remarks)


def _draft(whole: Part, version: str, from_json: bool) -> Draft:
    fields = whole.fields(
        "schemaVersion",
        "globalEnvVars",
        "containerRunOptions",
        "metadataTest",
        "fileExistenceTests",
        "fileContentTests",
        "licenseTests",
        "commandTests",
    )
    draft, user = Draft(), ""
    variables: dict[str, go_syntax.Word] = {}

    def declare(entry: Part) -> None:
        # One global variable does not see another.
        name, value, _ = metadata.variable(entry)
        (variables[name],) = go_syntax.expanded([value], {})

    fields["globalEnvVars"].each(declare)
    if variables and version == "1.0.0":
        whole.differs(
            "globalEnvVars now reach every command. In schema 1.0.0 they reached only those with setup."
        )
    with fields["containerRunOptions"].or_lost():
        user = commands.run_user(fields["containerRunOptions"])
    with fields["metadataTest"].or_lost():
        metadata.metadata_test(fields["metadataTest"], draft)
    in_paths = None if version == "1.0.0" else variables
    fields["fileExistenceTests"].each(lambda test: files.existence_test(test, draft, in_paths, from_json))
    fields["fileContentTests"].each(lambda test: files.content_test(test, draft))
    fields["licenseTests"].each(lambda test: files.license_test(test, draft))
    fields["commandTests"].each(lambda test: commands.command_test(test, draft, variables, user))
    return draft


def _listed(heading: str, lines: list[str]) -> list[str]:
    return [heading, *(f"  {each}" for each in lines)] if lines else []
