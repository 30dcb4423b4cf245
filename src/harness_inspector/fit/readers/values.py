"""Works out the strings, paths and lists that an expression may stand for, without running it."""

from __future__ import annotations

import ast
import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from itertools import islice, product
from typing import Any, NamedTuple

from harness_inspector.fit.readers.outline import (
    Binding,
    Call,
    Guard,
    Outline,
    Place,
    Scope,
    argument,
    dotted,
)
from harness_probes.shell.words import UNKNOWN

# Like UNKNOWN, these stand for a part of a string, and also say where it comes from.
FROM_USER, FROM_CALLER = "\x01", "\x02"
_COMPUTED = re.compile(f"[{re.escape(UNKNOWN)}{FROM_USER}{FROM_CALLER}]")
_MOST_VALUES, _MOST_STEPS, _LONGEST = 40, 400, 10_000
_STEPS_IN_A_SCRIPT = 200_000
_CONSTANTS = {"sys.executable": "python3", "sys.argv": FROM_USER, "os.sep": "/", "os.pardir": ".."}
_KEEP_THEIR_ARGUMENT = {"str", "list", "tuple", "sorted", "set", "os.fspath", "shutil.which", "shlex.quote"}
_KEEP_THEIR_ARGUMENT |= {f"os.path.{each}" for each in ("abspath", "realpath", "normpath", "expanduser")}
_KEEP_THEIR_SUBJECT = {"resolve", "absolute", "expanduser", "as_posix", "strip", "rstrip", "copy", "keys"}

Callers = Mapping[Scope, Call]  # the call that each function is taken to be running for


class Value(NamedTuple):
    data: Any  # a string, or a tuple or dict of such data
    guards: tuple[Guard, ...] = ()


_ANYTHING = [Value(UNKNOWN)]


def is_computed(text: str) -> bool:
    return bool(_COMPUTED.search(text))


def plain(text: str) -> str:
    return _COMPUTED.sub(UNKNOWN, text)


def text_of(data: Any) -> str:
    return data if isinstance(data, str) else UNKNOWN


def _items(data: Any) -> tuple[Any, ...]:
    return (_derived(data),) if isinstance(data, str) else tuple(data)


def _derived(data: Any) -> str:
    """Whatever is made from a user's or a caller's value is theirs too."""
    return data if data in (FROM_USER, FROM_CALLER) else UNKNOWN


def _added(left: Any, right: Any) -> Any:
    both_text = isinstance(left, str) and isinstance(right, str)
    return left + right if both_text else _items(left) + _items(right)


def _joined(*parts: Any) -> str:
    return posixpath.join(*map(text_of, parts))


def _above(data: Any, levels: int = 1) -> str:
    path = text_of(data)
    if is_computed(posixpath.basename(path)):
        return _derived(path)
    return posixpath.normpath(posixpath.join(path, *[".."] * min(levels, _MOST_VALUES)))


def _split(data: Any) -> tuple[str, ...]:
    return tuple(each.strip("\"'") for each in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", text_of(data)))


def _picked(data: Any, key: Any) -> list[Any]:
    if isinstance(data, dict):
        return [data[key]] if key in data else list(data.values()) or [UNKNOWN]
    if isinstance(data, tuple) and isinstance(key, int) and -len(data) <= key < len(data):
        return [data[key]]
    return [_derived(data)]


def _capped(values: list[Value]) -> list[Value]:
    return values if len(values) <= _MOST_VALUES else values[:_MOST_VALUES] + _ANYTHING


class Values:
    def __init__(self, outline: Outline, file: str) -> None:
        self._outline, self._file = outline, file
        self._open: set[int] = set()  # the assignments that are being worked out
        self._steps, self._spent = 0, 0

    @property
    def is_exhausted(self) -> bool:
        return self._spent > _STEPS_IN_A_SCRIPT

    def of(self, node: ast.expr, place: Place, callers: Callers) -> list[Value]:
        self._steps = 0
        return self._of(node, place, callers) or _ANYTHING

    def _of(self, node: ast.expr, place: Place, callers: Callers) -> list[Value]:
        self._spent += 1
        if isinstance(node, ast.Constant):
            return [] if node.value is None else [Value(str(node.value))]
        self._steps += 1
        if self._steps > _MOST_STEPS or self.is_exhausted:
            return _ANYTHING

        def of(inner: ast.expr) -> list[Value]:
            return self._of(inner, place, callers)

        def made(build: Callable[..., Any], *parts: ast.expr) -> list[Value]:
            return self._combined(build, [of(each) for each in parts])

        match node:
            case ast.Name() | ast.Attribute() if self._outline.name_of(node) in _CONSTANTS:
                return [Value(_CONSTANTS[self._outline.name_of(node)])]
            case ast.Name(id="__file__"):
                return [Value(self._file)]
            case ast.Name():
                return self._of_name(node.id, place, callers)
            case ast.Attribute(attr="parent"):
                return made(_above, node.value)
            case ast.Attribute():
                if dotted(node, {}) in self._outline.module.bindings:
                    return self._of_name(dotted(node, {}), place, callers)
                if dotted(node.value, {}) == "self":
                    return self._of_name(node.attr, place, callers)
                return made(_derived, node.value)
            case ast.Subscript(
                value=ast.Attribute(attr="parents", value=path), slice=ast.Constant(value=int(up))
            ):
                return made(lambda data: _above(data, up + 1), path)
            case ast.Subscript():
                key = node.slice.value if isinstance(node.slice, ast.Constant) else None
                return _capped(
                    [Value(one, each.guards) for each in of(node.value) for one in _picked(each.data, key)]
                )
            case ast.List() | ast.Tuple() | ast.Set():
                return made(lambda *parts: self._listed(node.elts, parts), *node.elts)
            case ast.Dict():
                keys = [str(each.value) if isinstance(each, ast.Constant) else UNKNOWN for each in node.keys]
                return made(lambda *parts: dict(zip(keys, parts, strict=True)), *node.values)
            case ast.JoinedStr():
                return made(lambda *parts: "".join(map(text_of, parts)), *node.values)
            case ast.FormattedValue() | ast.Starred() | ast.NamedExpr() | ast.Await():
                return of(node.value)
            case ast.BinOp(op=ast.Add()):
                return made(_added, node.left, node.right)
            case ast.BinOp(op=ast.Div()):
                return made(_joined, node.left, node.right)
            case ast.BinOp(op=ast.Mod()):
                return made(lambda data: re.sub(r"%(\(\w+\))?[\d.]*[a-z]", UNKNOWN, text_of(data)), node.left)
            case ast.BoolOp():
                return _capped([value for each in node.values for value in of(each)])
            case ast.IfExp():
                return _capped(
                    [
                        Value(each.data, (*each.guards, (node.test, holds)))
                        for branch, holds in ((node.body, True), (node.orelse, False))
                        for each in of(branch)
                    ]
                )
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]) if ast.unparse(
                node.elt
            ) in (ast.unparse(loop.target), f"str({ast.unparse(loop.target)})"):
                return of(loop.iter)
            case ast.Call():
                return self._of_call(node, place, callers, made)
        return _ANYTHING

    @staticmethod
    def _listed(nodes: list[ast.expr], parts: tuple[Any, ...]) -> tuple[Any, ...]:
        pairs = zip(nodes, parts, strict=True)
        return tuple(
            one for node, part in pairs for one in (_items(part) if isinstance(node, ast.Starred) else [part])
        )

    def _combined(self, build: Callable[..., Any], parts: list[list[Value]]) -> list[Value]:
        # The first part varies fastest, since it names the program and the rest may be cut short.
        choices = islice(product(*(each or _ANYTHING for each in reversed(parts))), _MOST_VALUES)
        found = []
        for choice in choices:
            self._spent += len(choice)
            data = build(*(each.data for each in reversed(choice)))
            guards = tuple(dict.fromkeys(guard for each in choice for guard in each.guards))
            found.append(Value(data if len(data) <= _LONGEST else UNKNOWN, guards))
        return found

    def _of_call(
        self, call: ast.Call, place: Place, callers: Callers, made: Callable[..., list[Value]]
    ) -> list[Value]:
        name, given = self._outline.name_of(call.func), call.args
        if name in _KEEP_THEIR_ARGUMENT and given:
            return self._of(given[0], place, callers)
        if name in ("os.path.join", "pathlib.Path", "pathlib.PurePath") and given:
            return made(_joined, *given)
        if name == "os.path.dirname" and given:
            return made(_above, given[0])
        if name == "shlex.split" and given:
            return made(_split, given[0])
        if name in ("os.getenv", "os.environ.get"):
            return self._of(given[1], place, callers) if given[1:] else [Value(FROM_USER)]
        if name == "input" or name.endswith((".parse_args", ".parse_known_args")):
            return [Value(FROM_USER)]
        if functions := self._outline.called_by(call):
            return _capped(
                [
                    Value(value.data, (*value.guards, *each.guards))
                    for scope in functions[:_MOST_VALUES]
                    if scope not in callers
                    for each in scope.returns[:_MOST_VALUES]
                    if isinstance(each.node, ast.Return) and each.node.value
                    for value in self._of(each.node.value, each, {**callers, scope: Call(call, place)})
                ]
            )
        if not isinstance(call.func, ast.Attribute):
            return _ANYTHING
        subject = call.func.value
        match call.func.attr, given:
            case method, _ if method in _KEEP_THEIR_SUBJECT:
                return self._of(subject, place, callers)
            case "joinpath", _:
                return made(_joined, subject, *given)
            case "with_name", [new]:
                return made(lambda path, last: _joined(_above(path), last), subject, new)
            case "split", []:
                return made(_split, subject)
            case "join", [words]:
                return made(
                    lambda gap, data: text_of(gap)[:9].join(map(text_of, _items(data))), subject, words
                )
            case "format", _:
                return made(lambda data: re.sub(r"\{[^{}]*\}", UNKNOWN, text_of(data)), subject)
            case "items", []:
                return made(
                    lambda data: tuple(data.items()) if isinstance(data, dict) else _derived(data), subject
                )
            case "values", []:
                return made(
                    lambda data: tuple(data.values()) if isinstance(data, dict) else _derived(data), subject
                )
            case "get", [key, *_]:
                return self._of(ast.Subscript(subject, key, ast.Load()), place, callers)
        return made(_derived, subject)

    def _of_name(self, name: str, place: Place, callers: Callers) -> list[Value]:
        scope: Scope | None = place.scope
        while scope:
            parameter = self._of_parameter(name, scope, callers)
            if parameter is not None or name in scope.bindings:
                bindings, is_settled = self._reaching(scope.bindings.get(name, []), place, scope)
                values = [] if is_settled or parameter is None else parameter
                for binding in bindings:
                    self._open.add(id(binding))
                    values = _capped(self._after(binding, values, callers))
                    self._open.discard(id(binding))
                return values if bindings or parameter is not None else _ANYTHING
            scope = scope.outer
        return _ANYTHING

    def _reaching(self, bindings: list[Binding], place: Place, scope: Scope) -> tuple[list[Binding], bool]:
        """Those that may have made the value, and whether the first is sure to have replaced any earlier one."""
        is_local = scope is place.scope
        end = (
            bisect_right(bindings, place.order, key=lambda each: each.place.order)
            if is_local
            else len(bindings)
        )
        blocks = {id(each.block) for each in place.outwards()}
        found: list[Binding] = []
        for binding in reversed(bindings[max(end - _MOST_STEPS, 0) : end]):
            if id(binding) not in self._open:
                found.append(binding)
                if binding.how in ("is", "each") and id(binding.place.block) in blocks:
                    return found[::-1], True
        return found[::-1], False

    def _after(self, binding: Binding, values: list[Value], callers: Callers) -> list[Value]:
        new = self._of(binding.value, binding.place, callers)
        if binding.how == "append":
            return self._combined(lambda old, more: (*_items(old), more), [values, new])
        if binding.how == "extend":
            return self._combined(_added, [values, new])
        if binding.how == "each":
            new = [Value(one, each.guards) for each in new for one in _items(each.data)]
        if binding.part is not None:
            new = [Value(one, each.guards) for each in new for one in _picked(each.data, binding.part)]
        return values + [Value(each.data, (*each.guards, *binding.place.guards)) for each in new]

    def _of_parameter(self, name: str, scope: Scope, callers: Callers) -> list[Value] | None:
        if scope.function is None:
            return None
        signature = scope.function.args
        ordered = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        by_keyword = [each.arg for each in signature.kwonlyargs]
        takes_the_rest = signature.vararg is not None and signature.vararg.arg == name
        if name not in ordered and name not in by_keyword and not takes_the_rest:
            return None
        if scope not in callers:
            return [Value(FROM_CALLER)]
        call, place = callers[scope]
        outer = {each: site for each, site in callers.items() if each is not scope}
        passed = ordered[1:] if ordered[:1] in (["self"], ["cls"]) else ordered
        if takes_the_rest:
            return self._of(ast.Tuple(call.args[len(passed) :], ast.Load()), place, outer)
        defaults = dict(zip(reversed(ordered), reversed(signature.defaults), strict=False))
        given = (
            argument(call, passed.index(name) if name in passed else -1, name)
            or defaults.get(name)
            or dict(zip(by_keyword, signature.kw_defaults, strict=True)).get(name)
        )
        return self._of(given, place, outer) if given else _ANYTHING
