"""What a policy file may say."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, BeforeValidator, Field

from harness_inspector.snapshot.requirement_text import parse_requirement, parse_specifier
from harness_inspector.versions.ranges import parse_range
from harness_inspector.workstation.policy import name_patterns
from harness_inspector.workstation.policy.conda_ranges import parse_conda_range
from harness_inspector.workstation.policy.fields import Deferred, Section, checked_list, checked_text
from harness_inspector.workstation.policy.image_model import (
    Command,
    Env,
    FileRule,
    Glob,
    Image,
    Imports,
    User,
)
from harness_probes import families, names
from harness_probes.families import Family

# The keys with `require` and `forbid` lists, and what each is about.
SECTIONS = {
    "packages": families.PYTHON_PACKAGE,
    "system_packages": families.SYSTEM_PACKAGE,
    "npm_packages": families.NPM_PACKAGE,
    "conda_packages": families.CONDA_PACKAGE,
    "binaries": families.PROGRAM,
    "tools": families.TOOL,
    "skills": families.SKILL,
    "mcp_servers": families.MCP_SERVER,
}


def python_range(text: str) -> SpecifierSet:
    """To people, `3.12`, `==3.12` and `!=3.12` are all about every 3.12.x."""
    exact = f"=={text.removesuffix('.*')}.*" if text[:1].isdigit() else text
    specifier = parse_specifier(re.sub(r"(?<![=<>~])([=!]=\s*\d+(?:\.\d+)?)(?=\s*(?:,|$))", r"\1.*", exact))
    if not specifier:
        raise ValueError('should be a version or a range, such as "3.12" or ">=3.11"')
    return specifier


def _requirement(text: str) -> None:
    if not parse_requirement(text):
        raise ValueError("should be a requirement, such as pandas>=2.2")


def _plain(text: str) -> None:
    if not text or re.search("[<>=*?]", text):
        raise ValueError("should be a plain name, with no range or wildcard")


def _one_name(text: str) -> None:
    """For `forbid`, where a name that is really a list would match nothing, and so pass."""
    if re.search("[,;\uff0c\u3001]", names.any_text(text)):
        raise ValueError("should be one name. Write a list as [a, b], with no quotes round the whole")


def _range_of(row: Family) -> Callable[[str], object]:
    return lambda text: row.spelling(parse_range(text).name)


def _program_range(text: str) -> None:
    names.program(parse_range(text).name if re.search("[<>=]", text) else text)


def _forbidden(row: Family, check: Callable[[str], object]) -> Any:
    return checked_list(
        lambda text: name_patterns.spelled(row, text) if name_patterns.is_pattern(text) else check(text)
    )


def _lock_file(value: Any) -> Any:
    if isinstance(value, list):
        raise ValueError("should be one file, or keys such as {file: uv.lock, groups: [dev]}")
    return {"file": value} if isinstance(value, str) else value


def _id(text: str) -> str:
    families.spelled(text)
    return text


def _value(value: Any) -> Any:
    if value is None:
        raise ValueError("is empty")
    return value


_NameList: Any = checked_list(_plain)
_ForbiddenNames: Any = _forbidden(families.TOOL, _one_name)
_ForbiddenPrograms: Any = _forbidden(families.PROGRAM, names.program)
_ForbiddenRanges: Any = _forbidden(families.SYSTEM_PACKAGE, _range_of(families.SYSTEM_PACKAGE))
_ForbiddenNpmRanges: Any = _forbidden(families.NPM_PACKAGE, _range_of(families.NPM_PACKAGE))
_ForbiddenCondaRanges: Any = _forbidden(families.CONDA_PACKAGE, parse_conda_range)
_ForbiddenRequirements: Any = _forbidden(families.PYTHON_PACKAGE, _requirement)
_CondaRangeList: Any = checked_list(parse_conda_range)
_FilePath: Any = checked_text(_plain)
_ProgramList: Any = checked_list(names.program)
_ProgramRangeList: Any = checked_list(_program_range)
_RangeList: Any = checked_list(_range_of(families.SYSTEM_PACKAGE))
_NpmRangeList: Any = checked_list(_range_of(families.NPM_PACKAGE))
_RequirementList: Any = checked_list(_requirement)
_PathList: Any = checked_list(_plain)
_PythonRange: Any = checked_text(python_range)


class Names(Section):
    require: _NameList
    forbid: _ForbiddenNames


class Programs(Section):
    require: _ProgramRangeList
    forbid: _ForbiddenPrograms
    setuid: _ProgramList = Field(description="The only programs on PATH that may be setuid or setgid.")


class Ranges(Section):
    require: _RangeList
    forbid: _ForbiddenRanges


class NpmRanges(Section):
    require: _NpmRangeList
    forbid: _ForbiddenNpmRanges


class CondaRanges(Section):
    require: _CondaRangeList
    forbid: _ForbiddenCondaRanges


class LockFile(Section):
    file: _FilePath
    groups: _NameList
    extras: _NameList
    members: _NameList


class Packages(Section):
    require: _RequirementList
    forbid: _ForbiddenRequirements
    requirements: _PathList
    lock: Annotated[LockFile, BeforeValidator(_lock_file, json_schema_input_type=str | LockFile)] = None  # type: ignore[assignment]
    exact: bool = False
    consistent: bool = False
    imports: Imports


class Rules(Section):
    # A key that is present with nothing after it is an error, not a rule left out.
    python: _PythonRange = None
    packages: Deferred[Packages] = Field(default_factory=Packages.model_construct)
    system_packages: Deferred[Ranges] = Field(default_factory=Ranges.model_construct)
    npm_packages: Deferred[NpmRanges] = Field(default_factory=NpmRanges.model_construct)
    conda_packages: Deferred[CondaRanges] = Field(default_factory=CondaRanges.model_construct)
    binaries: Deferred[Programs] = Field(default_factory=Programs.model_construct)
    user: Deferred[User] = None  # type: ignore[assignment]
    image: Deferred[Image] = Field(default_factory=Image.model_construct)
    env: Deferred[Env] = Field(default_factory=Env.model_construct)
    files: Deferred[dict[Glob, FileRule]] = {}
    commands: Deferred[list[Command]] = []
    tools: Deferred[Names] = Field(default_factory=Names.model_construct)
    skills: Deferred[Names] = Field(default_factory=Names.model_construct)
    mcp_servers: Deferred[Names] = Field(default_factory=Names.model_construct)
    findings: dict[Annotated[str, AfterValidator(_id)], Annotated[Any, AfterValidator(_value)]] = {}


class Policy(Rules):
    """What a sandbox or image must have, and must not."""

    warn: Deferred[Rules] = Field(
        default_factory=Rules.model_construct, description="Rules that are reported and never fail."
    )
