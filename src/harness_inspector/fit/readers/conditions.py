"""Decides the `if` tests that depend only on known facts, such as the platform or the Python version."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from harness_inspector.fit.need import Condition

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}


def decide(test: ast.expr, facts: Mapping[str, Any], name_of: Callable[[ast.expr], str]) -> bool | None:
    """None if it depends on anything but the facts, which are by dotted name, such as `sys.platform`."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = decide(test.operand, facts, name_of)
        return None if inner is None else not inner
    if isinstance(test, ast.BoolOp):
        answers, settles = [decide(each, facts, name_of) for each in test.values], isinstance(test.op, ast.Or)
        return settles if settles in answers else None if None in answers else not settles
    try:
        answer = _value(facts, name_of, test)
        return None if answer is ... else bool(answer)
    except (LookupError, TypeError, AttributeError):
        return None


def _value(facts: Mapping[str, Any], name_of: Callable[[ast.expr], str], node: ast.expr) -> Any:
    # An inner function that called itself would be a cycle, and keep the script's whole tree in memory.
    value = partial(_value, facts, name_of)
    match node:
        case ast.Constant():
            return node.value
        case ast.Tuple() | ast.List() | ast.Set():
            return tuple(map(value, node.elts))
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            return _OPERATORS[type(op)](value(left), value(right))
        case ast.Subscript(slice=ast.Slice(lower=None, upper=ast.expr() as end, step=None)):
            return value(node.value)[: value(end)]
        case ast.Subscript():
            return value(node.value)[value(node.slice)]
        case ast.Call(func=ast.Attribute(attr="startswith", value=subject), args=[prefix]):
            return value(subject).startswith(value(prefix))
        case ast.Call(func=ast.Attribute(attr="lower", value=subject), args=[]):
            return value(subject).lower()
        case ast.Call(func=ast.Attribute(attr="get", value=ast.Name() as subject), args=[key]) if (
            name_of(subject) in facts
        ):
            return value(subject).get(value(key))
        case ast.Call(func=ast.Name(id="bool"), args=[inner]):
            return bool(value(inner))
        case ast.NamedExpr():
            return value(node.value)
        case ast.Call():
            return facts[f"{name_of(node.func)}()"]
    return facts[name_of(node)]


def names_in(node: ast.AST, name_of: Callable[[ast.expr], str]) -> set[str]:
    return {name_of(each) for each in ast.walk(node) if isinstance(each, (ast.Name, ast.Attribute))}


def comes_out(
    test: ast.expr, wanted: bool, name_of: Callable[[ast.expr], str], facts: Mapping[str, Any]
) -> bool | None:
    answer = decide(test, facts, name_of)
    return None if answer is None else answer == wanted


def any_holds(ways: tuple[tuple[Condition, ...], ...], facts: Mapping[str, Any]) -> bool | None:
    """False if each way of getting there has a condition that fails."""
    return False if all(any(each(facts) is False for each in way) for way in ways) else None
