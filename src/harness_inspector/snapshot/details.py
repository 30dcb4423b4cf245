"""Checks a loaded snapshot's details against the probes' records, so that their types can be relied on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from harness_inspector.snapshot.fields import Malformed
from harness_probes import families
from harness_probes.agent.details import ServerDetails, SkillDetails, SkillPartDetails, ToolDetails
from harness_probes.details import Details
from harness_probes.image.details import LabelDetails
from harness_probes.model import Finding
from harness_probes.python.details import (
    EnvironmentDetails,
    InterpreterDetails,
    PackageDetails,
    SourceDetails,
)
from harness_probes.runtime.details import HttpsDetails, TempFolderDetails, UserDetails, VariableDetails
from harness_probes.system.details import ProgramDetails, SystemPackageDetails

_RECORDS: dict[str, type[Details]] = {
    **dict.fromkeys((families.PYTHON, families.PYTHON_STARTS), InterpreterDetails),
    **dict.fromkeys((families.PYTHON_ENVIRONMENT, families.PYTHON_MODULES), EnvironmentDetails),
    **dict.fromkeys((families.TOOL, families.MCP_TOOL), ToolDetails),
    **dict.fromkeys((families.MCP_SERVER, families.MCP_CONFIG), ServerDetails),
    **dict.fromkeys((families.SKILL_INSTRUCTIONS, families.SKILL_FILES), SkillPartDetails),
    families.VARIABLES: VariableDetails,
    families.LABELS: LabelDetails,
    families.SKILL: SkillDetails,
    families.PYTHON_PACKAGE: PackageDetails,
    families.PYTHON_SOURCE: SourceDetails,
    families.SYSTEM_PACKAGE: SystemPackageDetails,
    families.PROGRAM: ProgramDetails,
    families.ROOT_USER: UserDetails,
    families.TEMP_FOLDER: TempFolderDetails,
    families.HTTPS: HttpsDetails,
}


def check_details(by_family: dict[str, list[Finding]]) -> None:
    for prefix, findings in by_family.items():
        for finding in findings:
            record: type = _RECORDS.get(finding.id) or _RECORDS.get(prefix, Details)
            checks = _checks(record)
            for key, value in finding.details.items():
                if key in checks and not checks[key](value):
                    raise Malformed(f'the detail "{key}" of {finding.id} has the wrong type')


@cache
def _checks(record: type) -> dict[str, Callable[[Any], bool]]:
    return {key: _check(hint) for key, hint in get_type_hints(record).items() if hint is not Any}


def _check(hint: Any) -> Callable[[Any], bool]:
    origin = get_origin(hint)
    if origin is Union or origin is Sequence:
        inner = _check(get_args(hint)[0])
        if origin is Union:
            return lambda value: value is None or inner(value)
        return lambda value: type(value) is list and all(map(inner, value))
    if is_typeddict(hint):
        checks = _checks(hint).items()
        return lambda value: type(value) is dict and all(check(value.get(key)) for key, check in checks)
    kind = dict if origin is Mapping else hint
    return lambda value: type(value) is kind
