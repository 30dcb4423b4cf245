"""Walks one script's syntax tree for what it uses, and for how much it depends on each."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from harness_inspector.fit.readers import calls
from harness_inspector.fit.readers.conditions import decide

_CATCHES_ALL = {"", "Exception", "BaseException"}
_CATCHES = {
    "import": {"ImportError", "ModuleNotFoundError"},
    "program": {"FileNotFoundError", "OSError"},
    "network": {"OSError", "URLError", "RequestException", "ConnectionError", "HTTPError"},
}
_EXITS = ("sys.exit", "exit", "quit", "os._exit")


class Use(NamedTuple):
    kind: str  # import, program, network or pip
    name: str
    line: int
    excuse: str = ""  # why the script can do without it, if it can
    function: str = ""  # the one that it is in
    fallback_for: tuple[str, ...] = ()  # it is reached only if one of these imports fails


class _Context(NamedTuple):
    excuse: str = ""
    caught: frozenset[str] = frozenset()  # the kinds whose failure is handled
    function: str = ""
    fallback_for: tuple[str, ...] = ()


class Script:
    def __init__(self, tree: ast.Module, facts: Mapping[str, Any]) -> None:
        self._facts = {**facts, "typing.TYPE_CHECKING": False, "TYPE_CHECKING": False}
        self._aliases: dict[str, str] = {}
        self._assigned: dict[str, list[ast.expr]] = {}
        self._looked_for: set[str] = set()
        self._calls: dict[str, list[frozenset[str]]] = {}  # by function: what each of its callers handles
        self._found: list[Use] = []
        self.changes_search_path = False
        for node in ast.walk(tree):
            self._learn(node)
        self._walk(tree.body, _Context())

    @property
    def uses(self) -> list[Use]:
        return [use._replace(excuse=use.excuse or self._late_excuse(use)) for use in self._found]

    def _late_excuse(self, use: Use) -> str:
        if use.kind != "network" and use.name.partition(".")[0] in self._looked_for:
            return "looked for first"
        # A `try` around main() reports any failure, and carries on from none.
        callers = self._calls.get(use.function) if use.function != "main" else None
        return "optional" if callers and all(use.kind in caught for caught in callers) else ""

    def _learn(self, node: ast.AST) -> None:
        match node:
            case ast.Import():
                self._aliases |= {each.asname: each.name for each in node.names if each.asname}
            case ast.ImportFrom(module=str(module), level=0):
                self._aliases |= {each.asname or each.name: f"{module}.{each.name}" for each in node.names}
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                self._assigned.setdefault(name, []).append(value)
            case ast.arg(arg=name):
                self._assigned.setdefault(name, []).append(ast.Name(""))  # its value comes from a caller
            case ast.Attribute(value=ast.Name(id="sys"), attr="path"):
                self.changes_search_path = True

    def _name_of(self, node: ast.expr) -> str:
        """The dotted name, seen through `import ... as` and `from ... import`."""
        if isinstance(node, ast.Attribute):
            return f"{self._name_of(node.value)}.{node.attr}"
        return self._aliases.get(node.id, node.id) if isinstance(node, ast.Name) else "?"

    def _resolve(self, node: ast.expr) -> ast.expr:
        """A variable's value, if it is given only one."""
        values = self._assigned.get(node.id, []) if isinstance(node, ast.Name) else []
        return values[0] if len(values) == 1 else node

    def _walk(self, nodes: Iterable[ast.AST], context: _Context) -> None:
        for node in nodes:
            match node:
                case ast.Import():
                    self._add("import", [each.name for each in node.names], node, context)
                case ast.ImportFrom(level=0):
                    self._add(
                        "import",
                        [f"{node.module}.{each.name}".removesuffix(".*") for each in node.names],
                        node,
                        context,
                    )
                case ast.If():
                    self._walk_branches(node, context)
                case ast.Try():
                    self._walk_try(node, context)
                case ast.With(items=[ast.withitem(context_expr=ast.Call() as call)]) if (
                    self._name_of(call.func) == "contextlib.suppress"
                ):
                    self._walk(node.body, context._replace(caught=context.caught | self._kinds(call.args)))
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    # Its body runs later, outside any `try` that surrounds the definition.
                    self._walk(
                        ast.iter_child_nodes(node), context._replace(function=node.name, caught=frozenset())
                    )
                case _:
                    if isinstance(node, ast.Call):
                        self._note_call(node, context)
                    self._walk(ast.iter_child_nodes(node), context)

    def _walk_branches(self, node: ast.If, context: _Context) -> None:
        self._walk([node.test], context)
        holds = decide(self._resolve(node.test), self._facts, self._name_of)
        excuse = (
            "type-only"
            if holds is not None and "TYPE_CHECKING" in ast.unparse(node.test)
            else "for another platform or Python"
        )
        skipped = context._replace(excuse=context.excuse or excuse)
        self._walk(node.body, skipped if holds is False else context)
        self._walk(node.orelse, skipped if holds is True else context)

    def _walk_try(self, node: ast.Try, context: _Context) -> None:
        caught: set[str] = set()
        for handler in node.handlers:
            # A handler that only says "please install it" and stops does not make it optional.
            caught |= set() if self._gives_up(handler.body) else self._kinds([handler.type])
        first = len(self._found)
        self._walk(node.body, context._replace(caught=context.caught | caught))
        tried = tuple(use.name for use in self._found[first:] if use.kind == "import")
        for handler in node.handlers:
            on_import_error = self._types([handler.type]) <= _CATCHES["import"] or all(
                isinstance(each, (ast.Import, ast.ImportFrom)) for each in node.body
            )
            self._walk(
                handler.body, context._replace(fallback_for=tried) if tried and on_import_error else context
            )
        self._walk(node.orelse, context._replace(caught=context.caught | caught) if tried else context)
        self._walk(node.finalbody, context)

    def _gives_up(self, body: list[ast.stmt]) -> bool:
        match body[-1]:
            case ast.Raise():
                return True
            case ast.Return(value=ast.Constant(value=code)):
                return type(code) is int and code > 0  # an exit code
            case ast.Expr(value=ast.Call(func=function)):
                return self._name_of(function) in _EXITS
        return False

    def _types(self, nodes: Iterable[ast.expr | None]) -> set[str]:
        flat = [each for node in nodes for each in (node.elts if isinstance(node, ast.Tuple) else [node])]
        return {self._name_of(each).rpartition(".")[2] if each else "" for each in flat}

    def _kinds(self, nodes: Iterable[ast.expr | None]) -> set[str]:
        types = self._types(nodes)
        return {kind for kind, errors in _CATCHES.items() if types & (errors | _CATCHES_ALL)}

    def _note_call(self, call: ast.Call, context: _Context) -> None:
        function = self._name_of(call.func)
        self._calls.setdefault(function.rpartition(".")[2], []).append(context.caught)
        if (
            function in ("shutil.which", "importlib.util.find_spec")
            and call.args
            and isinstance(call.args[0], ast.Constant)
        ):
            self._looked_for.add(str(call.args[0].value).partition(".")[0])
        for kind, name in calls.needs_of(call, function, self._name_of, self._resolve):
            self._add(kind, [name], call, context)

    def _add(self, kind: str, names: list[str], node: ast.stmt | ast.expr, context: _Context) -> None:
        excuse = context.excuse or ("optional" if kind in context.caught else "")
        self._found += [
            Use(kind, name, node.lineno, excuse, context.function, context.fallback_for) for name in names
        ]
