"""What a policy may say of files, variables, the user, an image's settings, and commands to run."""

import re
import stat
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from harness_inspector.workstation.policy.fields import (
    Section,
    as_typed,
    checked_list,
    checked_text,
    one_or_many,
)
from harness_probes import globs, names, patterns

_OTHER_WORDS = {"dir": "directory", "folder": "directory", "symlink": "link"}


def _as_written(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else as_typed(value)


def _pattern(text: str) -> str:
    patterns.compiled(text)
    return text


def _filled(text: str) -> str:
    if not text:
        raise ValueError("is empty")
    return text


def _mode(text: str) -> str:
    """As four octal digits. People write 644, 0644, 0o644 and -rw-r--r--."""
    if re.fullmatch(r"(?:0o?)?[0-7]{3,4}", text):
        return f"{int(text, 8):04o}"
    if re.fullmatch(r"[-dlL]?(?:[r-][w-][xsS-]){2}[r-][w-][xtT-]", text):
        letters = text[-9:]
        special = zip(letters[2::3], (stat.S_ISUID, stat.S_ISGID, stat.S_ISVTX), strict=True)
        plain = int("".join("1" if each in "rwxst" else "0" for each in letters), 2)
        return f"{plain | sum(bit for letter, bit in special if letter in 'sStT'):04o}"
    raise ValueError('should be a mode, such as "0644" or -rw-r--r--')


def _matching(pattern: str, expected: str) -> Any:
    def check(text: str) -> None:
        if not re.fullmatch(pattern, text, re.DOTALL):
            raise ValueError(f"should be {expected}")

    return check


def _without_a_starred_value(text: str) -> str:
    if "*" in text.partition("=")[2]:
        raise ValueError(
            "has a * in its value, which is compared as it is. Forbid the name, or use env.matches"
        )
    return text


def _listed_exactly(value: Any) -> Any:
    return {"exactly": value} if isinstance(value, list | str | int) else value


_Text = Annotated[str, BeforeValidator(_as_written)]
_Pattern = Annotated[_Text, AfterValidator(_pattern)]
Glob = Annotated[str, AfterValidator(lambda written: globs.spelled(written) and written)]
_Texts: Any = one_or_many(Annotated[_Text, AfterValidator(_filled)])
_Patterns: Any = one_or_many(_Pattern)
_Globs: Any = one_or_many(Annotated[str, AfterValidator(globs.spelled)])
_Account: Any = checked_text(_matching(r"\w[\w.$-]*", "one name or number. A group has a key of its own"))
_Digest: Any = checked_text(_matching("[0-9a-fA-F]{64}", "64 hexadecimal digits"))
_Ports: Any = one_or_many(Annotated[_Text, AfterValidator(names.port)])
_Folders: Any = one_or_many(Annotated[str, AfterValidator(names.folder)])
_Variables: Any = one_or_many(Annotated[str, AfterValidator(names.variable_and_value)])
_ForbiddenVariables: Any = one_or_many(
    Annotated[str, AfterValidator(names.variable_and_value), AfterValidator(_without_a_starred_value)]
)
Imports: Any = checked_list(names.module)


class FileRule(Section):
    exists: bool = Field(True, description="If false, no path may match that has all the other keys' traits.")
    type: Annotated[
        Literal["file", "directory", "link"], BeforeValidator(lambda word: _OTHER_WORDS.get(str(word), word))
    ] = None  # type: ignore[assignment]
    mode: Annotated[_Text, AfterValidator(_mode)] = ""
    owner: _Account = ""
    group: _Account = ""
    link: _Text = ""
    # To the target's user.
    readable: bool = None  # type: ignore[assignment]
    writable: bool = None  # type: ignore[assignment]
    executable: bool = None  # type: ignore[assignment]
    executable_by: Literal["owner", "group", "other", "any"] = None  # type: ignore[assignment]
    contains: _Texts
    not_contains: _Texts
    matches: _Patterns
    not_matches: _Patterns
    sha256: _Digest = ""
    but: _Globs = Field(alias="except")


class Env(Section):
    require: _Variables
    forbid: _ForbiddenVariables
    matches: dict[Annotated[str, AfterValidator(names.variable)], _Pattern] = {}


class Ports(Section):
    exactly: _Ports
    require: _Ports
    forbid: _Ports


class Volumes(Section):
    exactly: _Folders
    require: _Folders
    forbid: _Folders


class Label(Section):
    present: bool = True
    equals: _Text = None  # type: ignore[assignment]
    matches: _Pattern = ""


class Image(Section):
    entrypoint: list[_Text] = None  # type: ignore[assignment]
    cmd: list[_Text] = None  # type: ignore[assignment]
    workdir: Annotated[str, AfterValidator(names.folder)] = ""
    user: _Text = None  # type: ignore[assignment]
    ports: Annotated[Ports, BeforeValidator(_listed_exactly)] = Field(default_factory=Ports.model_construct)
    volumes: Annotated[Volumes, BeforeValidator(_listed_exactly)] = Field(
        default_factory=Volumes.model_construct
    )
    labels: dict[
        str,
        Annotated[
            Label, BeforeValidator(lambda each: each if isinstance(each, dict | None) else {"equals": each})
        ],
    ] = {}


class User(Section):
    root: bool = None  # type: ignore[assignment]
    name: _Account = ""
    uid: Annotated[int, Field(ge=0, strict=True)] = None  # type: ignore[assignment]

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("should have root, name or uid")
        return self


class Command(Section):
    run: Annotated[
        list[_Text],
        BeforeValidator(lambda each: ["sh", "-c", each] if isinstance(each, str) and each.strip() else each),
        Field(min_length=1, description="A program and its arguments, or one line for sh."),
    ]
    name: _Text = ""
    exit: Annotated[int, Field(ge=0, le=255, strict=True)] = 0
    stdout: _Patterns
    not_stdout: _Patterns
    stderr: _Patterns
    not_stderr: _Patterns
    env: dict[Annotated[str, AfterValidator(names.variable)], _Text] = {}
    user: _Text = ""
    entrypoint: bool = Field(False, description="Whether `run` is given to the image's entrypoint.")
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30
