"""Reads the verbs' declarations, and calls a verb with what a command line gave."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from inspect import Parameter, signature
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from harness_inspector.declaration import Option, choose

PORTABLE = (
    "capture",
    "report",
    "show",
    "diff",
    "matrix",
    "fit",
    "recommend",
    "history",
    "baseline",
    "verify",
    "probes",
)

_Made = TypeVar("_Made")


class Declared(NamedTuple):
    """One option or argument of a verb."""

    name: str
    option: Option
    type: Any  # of one value: str, bool, int or float
    repeats: bool
    default: Any

    @property
    def is_required(self) -> bool:
        return self.default is Parameter.empty


class Verb(NamedTuple):
    function: Callable[..., Any]
    examples: Sequence[str]


def load(name: str, package: str = "harness_inspector.commands") -> Verb:
    """`policy init` is the function `policy_init` in the module of that name."""
    name = name.replace(" ", "_")
    module = import_module(f"{package}.{name}")
    return Verb(getattr(module, name), module.EXAMPLES)


def declared_by(function: Callable[..., Any]) -> Iterator[Declared]:
    for name, parameter in signature(function).parameters.items():
        if _is_group(parameter):
            yield from declared_by(parameter.annotation)
        elif get_origin(parameter.annotation) is Annotated:
            whole, option = get_args(parameter.annotation)
            one = (*get_args(whole), whole)[0]
            yield Declared(name, option, one, get_origin(whole) is Sequence, parameter.default)


def call(function: Callable[..., _Made], given: Mapping[str, Any]) -> _Made:
    """What was not given, or is None, takes the default of its parameter."""
    arguments = {}
    for name, parameter in signature(function).parameters.items():
        if _is_group(parameter):
            arguments[name] = call(parameter.annotation, given)
        elif given.get(name) is not None:
            arguments[name] = given[name]
            for option in getattr(parameter.annotation, "__metadata__", ()):
                if option.choices:
                    choose(name.replace("_", "-"), given[name], option.choices)
    return function(**arguments)


def _is_group(parameter: Parameter) -> bool:
    """A named tuple, such as `CaptureOptions`, stands for all the options that it declares."""
    return hasattr(parameter.annotation, "_fields")
