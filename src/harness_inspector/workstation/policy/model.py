"""What a policy file may say."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from packaging.specifiers import SpecifierSet
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from harness_inspector.files.yaml_reading import Number
from harness_inspector.requirements.parsing import parse_requirement, parse_specifier
from harness_inspector.versions.ranges import parse_range
from harness_probes import families, names
from harness_probes.families import Family

# The keys with `require` and `forbid` lists, and what each is about.
SECTIONS = {
    "packages": families.PYTHON_PACKAGE,
    "system_packages": families.SYSTEM_PACKAGE,
    "npm_packages": families.NPM_PACKAGE,
    "binaries": families.PROGRAM,
    "tools": families.TOOL,
    "skills": families.SKILL,
    "mcp_servers": families.MCP_SERVER,
}


def as_typed(value: Any) -> Any:
    """A number as it was written, since 3.10 is not 3.1."""
    return value.text if isinstance(value, Number) else str(value) if type(value) is int else value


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


def _id(text: str) -> str:
    families.spelled(text)
    return text


def _value(value: Any) -> Any:
    if value is None:
        raise ValueError("is empty")
    return value


def _text(check: Callable[[str], object]) -> Any:
    def checked(text: str) -> str:
        check(text.strip())
        return text.strip()

    return Annotated[str, BeforeValidator(as_typed), AfterValidator(checked)]


def _list(check: Callable[[str], object]) -> Any:
    one_or_many = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
    return Annotated[list[_text(check)], one_or_many, Field(default_factory=list)]  # type: ignore[misc]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


_NameList: Any = _list(_plain)
_ForbiddenNames: Any = _list(_one_name)
_ProgramList: Any = _list(names.program)
_RangeList: Any = _list(_range_of(families.SYSTEM_PACKAGE))
_NpmRangeList: Any = _list(_range_of(families.NPM_PACKAGE))
_RequirementList: Any = _list(_requirement)
_PathList: Any = _list(_plain)
_PythonRange: Any = _text(python_range)


class Names(_Section):
    require: _NameList
    forbid: _ForbiddenNames


class Programs(_Section):
    require: _ProgramList
    forbid: _ProgramList


class Ranges(_Section):
    require: _RangeList
    forbid: _RangeList


class NpmRanges(_Section):
    require: _NpmRangeList
    forbid: _NpmRangeList


class Packages(_Section):
    require: _RequirementList
    forbid: _RequirementList
    requirements: _PathList
    consistent: bool = False


class User(_Section):
    root: bool


class Rules(_Section):
    # A key that is present with nothing after it is an error, not a rule left out.
    python: _PythonRange = None
    packages: Packages = Field(default_factory=Packages.model_construct)
    system_packages: Ranges = Field(default_factory=Ranges.model_construct)
    npm_packages: NpmRanges = Field(default_factory=NpmRanges.model_construct)
    binaries: Programs = Field(default_factory=Programs.model_construct)
    user: User = None  # type: ignore[assignment]
    tools: Names = Field(default_factory=Names.model_construct)
    skills: Names = Field(default_factory=Names.model_construct)
    mcp_servers: Names = Field(default_factory=Names.model_construct)
    findings: dict[Annotated[str, AfterValidator(_id)], Annotated[Any, AfterValidator(_value)]] = {}


class Policy(Rules):
    """What a sandbox or image must have, and must not."""

    warn: Rules = Field(
        default_factory=Rules.model_construct, description="Rules that are reported and never fail."
    )
