"""Checks a loaded snapshot's details against the probes' records, so that their types can be relied on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from harness_inspector.snapshot.fields import Malformed
from harness_probes import families
from harness_probes.agent.details import ServerDetails, SkillDetails, SkillPartDetails, ToolDetails
from harness_probes.details import Details
from harness_probes.model import Finding
from harness_probes.python.details import EnvironmentDetails, InterpreterDetails, PackageDetails
from harness_probes.runtime.details import HttpsDetails, UserDetails
from harness_probes.system.details import ProgramDetails, SystemPackageDetails

_RECORDS: dict[str, type[Details]] = {
    **dict.fromkeys((families.PYTHON, families.PYTHON_STARTS), InterpreterDetails),
    **dict.fromkeys((families.PYTHON_ENVIRONMENT, families.PYTHON_MODULES), EnvironmentDetails),
    **dict.fromkeys((families.TOOL, families.MCP_TOOL), ToolDetails),
    **dict.fromkeys((families.MCP_SERVER, families.MCP_CONFIG), ServerDetails),
    **dict.fromkeys((families.SKILL_INSTRUCTIONS, families.SKILL_FILES), SkillPartDetails),
    families.SKILL: SkillDetails,
    families.PYTHON_PACKAGE: PackageDetails,
    families.SYSTEM_PACKAGE: SystemPackageDetails,
    families.PROGRAM: ProgramDetails,
    families.ROOT_USER: UserDetails,
    families.HTTPS: HttpsDetails,
}
_fields: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def check_details(by_family: dict[str, list[Finding]]) -> None:
    for prefix, findings in by_family.items():
        for finding in findings:
            fields = _fields(_RECORDS.get(finding.id) or _RECORDS.get(prefix, Details))
            for key, value in finding.details.items():
                if key in fields and type(value) is not fields[key] and not _checker(fields[key])(value):
                    raise Malformed(f'the detail "{key}" of {finding.id} has the wrong type')


@cache
def _checker(hint: Any) -> Callable[[Any], bool]:
    origin, inner = get_origin(hint), [*map(_checker, get_args(hint))]
    if origin is Union:
        return lambda value: inner[0](value) or value is None
    if origin is Sequence:
        return lambda value: type(value) is list and all(map(inner[0], value))
    if is_typeddict(hint):
        fields = _fields(hint).items()
        return lambda value: type(value) is dict and all(type(value.get(key)) is kind for key, kind in fields)
    return lambda value: hint is Any or type(value) is (dict if origin is Mapping else hint)
