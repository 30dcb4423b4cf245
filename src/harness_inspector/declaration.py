"""How a verb's parameter is given on a command line. Both command lines are built from these."""

from collections.abc import Sequence
from typing import NamedTuple

from harness_inspector.errors import InputError, shown

FAIL_ON = ("any", "breaking", "host", "never")


class Option(NamedTuple):
    """It goes into a parameter's annotation. The type and the default are the parameter's own.

    A `bool` is a switch, and a `Sequence` may be repeated:

        ignore: Annotated[Sequence[str], Option("--ignore GLOB", "Leave out ids that match this pattern, such as 'system.font:*'.")] = ()
    """

    usage: str  # "--store --out-dir DIR", "--force", or for an argument "OLD"
    help: str
    choices: Sequence[str] = ()
    heading: str | None = None  # the part of --help that it stands under

    @property
    def flags(self) -> list[str]:
        return [word for word in self.usage.split() if word.startswith("-")]

    @property
    def placeholder(self) -> str | None:
        return next((word for word in self.usage.split() if not word.startswith("-")), None)

    @property
    def description(self) -> str:
        return f"{self.help} One of: {', '.join(self.choices)}." if self.choices else self.help


def comma_list(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def choose(noun: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InputError(f"Unknown {noun} {shown(value)!r}. Choose from: {', '.join(choices)}.")
    return value
