"""One pass over a script's tree, which notes where its imports, calls, tests and assignments are."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple

from harness_inspector.catalog.library_needs import DROPPED_NAMES
from harness_inspector.fit.standard_library import REMOVED_NAMES

Function = ast.FunctionDef | ast.AsyncFunctionDef
Guard = tuple[ast.expr, bool]  # a test, and how it has to come out
_MOST_GUARDS = 12
GONE_NAMES = DROPPED_NAMES | REMOVED_NAMES
_LEAVES = frozenset({ast.Name, ast.Constant, type(None), str})
_NO_EXPRESSIONS = {"ctx", "op", "ops", "attr", "arg", "conversion", "is_async", "type_comment", "simple"}
_NO_EXPRESSIONS |= {"level", "name", "names", "module", "handlers", "finalbody", "cases"}
_FIELDS: dict[type, tuple[str, ...]] = {
    kind: tuple(
        name
        for name in kind._fields
        if name not in _NO_EXPRESSIONS and not (issubclass(kind, ast.stmt) and name in ("body", "orelse"))
    )
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


@dataclass(eq=False, slots=True)
class Scope:
    function: Function | None
    outer: Scope | None
    owner: str = ""  # the class of a method
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    returns: list[Place] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.function.name if self.function else ""


@dataclass(eq=False, slots=True)
class Place:
    """Where a statement stands."""

    node: ast.stmt
    block: list[ast.stmt]
    index: int
    parent: Place | None  # the statement that holds the block, within the same function
    scope: Scope
    guards: tuple[Guard, ...]
    order: int

    def outwards(self) -> Iterator[Place]:
        place: Place | None = self
        while place:
            yield place
            place = place.parent


class Binding(NamedTuple):
    how: Literal["is", "each", "append", "extend"]
    value: ast.expr
    place: Place
    part: int | None = None  # its position, where the value is unpacked


class Call(NamedTuple):
    node: ast.Call
    place: Place


def dotted(node: ast.AST, aliases: Mapping[str, str]) -> str:
    """The dotted name, seen through `import ... as` and `from ... import`."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value, aliases)}.{node.attr}"
    return aliases.get(node.id, node.id) if isinstance(node, ast.Name) else "?"


def argument(call: ast.Call, position: int, *keywords: str) -> ast.expr | None:
    if 0 <= position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg in keywords), None)


class Outline:
    def __init__(self, body: list[ast.stmt]) -> None:
        self.module = Scope(None, None)
        self.aliases: dict[str, str] = {}
        self.imported: set[str] = set()  # top-level modules
        self.perhaps_dropped: list[tuple[ast.Attribute, Place]] = []
        self.imports: list[Place] = []
        self.tests: list[Place] = []
        self.calls: dict[str, list[Call]] = defaultdict(list)  # by the last part of the name
        self.functions: dict[str, list[Scope]] = defaultdict(list)
        self.variables: list[tuple[ast.expr, Place]] = []  # the keys of `os.environ[...]`
        self.used: set[str] = set()  # the names that an attribute is taken of
        self.assigned: dict[str, list[Binding]] = defaultdict(list)  # in any function
        self.settings: list[Place] = []  # where an attribute or an item is given a constant
        self._count = 0
        self._walk(body, None, self.module, (), "")

    def release(self) -> None:
        """Scopes and places refer to each other, which would keep every script's tree in memory."""
        for scope in chain([self.module], *self.functions.values()):
            scope.bindings.clear()
            scope.returns.clear()

    def name_of(self, node: ast.AST) -> str:
        return dotted(node, self.aliases)

    def callers(self, scope: Scope) -> list[Call]:
        if scope.name == "__init__":
            return self.calls.get(scope.owner, [])
        return [
            call
            for call in self.calls.get(scope.name, ())
            if call.place.scope is not scope and scope in self.called_by(call.node)
        ]

    def called_by(self, call: ast.Call) -> list[Scope]:
        """The script's own functions that it may be a call of."""
        if isinstance(call.func, ast.Name):
            return [each for each in self.functions.get(call.func.id, ()) if not each.owner]
        if (
            isinstance(call.func, ast.Attribute)
            and self.name_of(call.func).split(".")[0] not in self.imported
        ):
            return [each for each in self.functions.get(call.func.attr, ()) if each.owner]
        return []

    def _walk(
        self, block: list[ast.stmt], parent: Place | None, scope: Scope, guards: tuple[Guard, ...], owner: str
    ) -> None:
        node: Any
        for index, node in enumerate(block):
            self._count += 1
            place, kind = Place(node, block, index, parent, scope, guards, self._count), type(node)
            if kind is ast.Import or kind is ast.ImportFrom:
                self._note_import(node, place)
                continue
            self._scan(place)
            if kind is ast.Expr:
                continue
            if kind is ast.Assign:
                if type(node.value) is ast.Constant and type(node.targets[0]) is not ast.Name:
                    self.settings.append(place)
                for target in node.targets:
                    self._bind(target, Binding("is", node.value, place))
            elif kind is ast.If:
                self.tests.append(place)
                self._walk(node.body, place, scope, (*guards, (node.test, True)), owner)
                self._walk(node.orelse, place, scope, (*guards, (node.test, False)), owner)
                if type(node.body[-1]) is ast.Return and scope.name != "main" and len(guards) < _MOST_GUARDS:
                    guards = (*guards, (node.test, False))
            elif kind is ast.Return:
                scope.returns.append(place)
            elif kind is ast.FunctionDef or kind is ast.AsyncFunctionDef:
                inner = Scope(node, scope, owner)
                self.functions[node.name].append(inner)
                self._walk(node.body, None, inner, guards, "")
            else:
                self._walk_other(place, node.name if kind is ast.ClassDef else owner)

    def _walk_other(self, place: Place, owner: str) -> None:
        node = place.node
        match node:
            case ast.AnnAssign(value=ast.expr() as value):
                self._bind(node.target, Binding("is", value, place))
            case ast.AugAssign():
                self._bind(node.target, Binding("extend", node.value, place))
            case ast.For() | ast.AsyncFor():
                self._bind(node.target, Binding("each", node.iter, place))
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self._bind(item.optional_vars, Binding("is", item.context_expr, place))
        clauses = [each.body for each in (*getattr(node, "handlers", ()), *getattr(node, "cases", ()))]
        for block in (
            getattr(node, "body", []),
            *clauses,
            getattr(node, "orelse", []),
            getattr(node, "finalbody", []),
        ):
            if block:
                self._walk(block, place, place.scope, place.guards, owner)

    def _note_import(self, node: ast.Import | ast.ImportFrom, place: Place) -> None:
        self.imports.append(place)
        if isinstance(node, ast.Import):
            self.aliases |= {each.asname: each.name for each in node.names if each.asname}
            self.imported |= {each.name.partition(".")[0] for each in node.names}
        elif node.module and not node.level:
            self.aliases |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
            self.imported.add(node.module.partition(".")[0])

    def _bind(self, target: ast.expr | None, binding: Binding) -> None:
        if isinstance(target, ast.Name):
            binding.place.scope.bindings.setdefault(target.id, []).append(binding)
            self.assigned[target.id].append(binding)
        elif isinstance(target, ast.Attribute):
            self.module.bindings.setdefault(dotted(target, {}), []).append(binding)
        elif isinstance(target, ast.Subscript) and self.name_of(target.value) == "sys.path":
            self.module.bindings.setdefault("sys.path", []).append(binding)
        elif isinstance(target, (ast.Tuple, ast.List)):
            for part, each in enumerate(target.elts):
                self._bind(each, binding._replace(part=part))

    def _scan(self, place: Place) -> None:
        """Most of fit's time goes here, so it does without `ast.walk`, which takes several times as long."""
        pending: list[Any] = [place.node]
        for node in pending:
            kind = type(node)
            if kind in _LEAVES:
                continue
            if kind is ast.Attribute:
                if type(node.value) is ast.Name:
                    self.used.add(node.value.id)
                    if node.attr in GONE_NAMES and type(node.ctx) is ast.Load:
                        self.perhaps_dropped.append((node, place))
                else:
                    pending.append(node.value)
                continue
            if kind is ast.Call:
                self._note_call(node, place)
            elif kind is ast.Subscript:
                is_environment = getattr(node.value, "attr", getattr(node.value, "id", "")) == "environ"
                if is_environment and type(node.ctx) is ast.Load:
                    self.variables.append((node.slice, place))
            elif kind is ast.comprehension:
                self._bind(node.target, Binding("each", node.iter, place))
            elif kind is ast.NamedExpr:
                self._bind(node.target, Binding("is", node.value, place))
            for name in _FIELDS[kind]:
                child = getattr(node, name)
                if type(child) is list:
                    pending += child
                else:
                    pending.append(child)

    def _note_call(self, node: ast.Call, place: Place) -> None:
        function = node.func
        if type(function) is ast.Name:
            self.calls[function.id].append(Call(node, place))
        elif type(function) is ast.Attribute:
            self.calls[function.attr].append(Call(node, place))
            if function.attr in ("append", "extend") and node.args:
                self._bind(
                    function.value,
                    Binding("append" if function.attr == "append" else "extend", node.args[0], place),
                )
