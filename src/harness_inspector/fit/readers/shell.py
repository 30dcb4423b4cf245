"""The needs of a shell script: every command that it may run, less those that it can do without."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from harness_inspector.fit.need import Need
from harness_inspector.fit.readers.command import PYTHON, needs_of_command
from harness_probes.shell.syntax import Branch, Case, Command, For, Function, Group, Node, parse
from harness_probes.shell.tracing import is_assignment
from harness_probes.shell.words import UNKNOWN, expanded, is_literal

_HERE_DOCUMENT = re.compile(r"""(?m)^([^\n#<]{0,500})<<-?[ \t]*["']?(\w+)["']?(.*)\n""")
_OTHER_PLATFORM = re.compile(r"(?i)darwin|mingw|msys|cygwin")
_FOR_ANOTHER_PLATFORM = "for another platform or Python"
_SETS_AN_ARRAY = re.compile(r"\w+(?:\[.*\])?\+?=\(|\w+\+=|\w+\[.*\]=")
_A_KEY = re.compile(r"\$\{?([A-Z][A-Z0-9_]*_(?:KEY|TOKEN|SECRET|PASSWORD))\b")


def needs_of_shell(script: str, file: str, is_advice: bool = False) -> Iterator[Need]:
    """Raises ValueError if it does not parse."""
    at = Need("command", "", file, 1)
    needs = list(_Reader(file, is_advice).block(parse(script), at))
    for found in _A_KEY.finditer(script):
        needs.append(
            at._replace(kind="variable", name=found[1], line=script.count("\n", 0, found.start()) + 1)
        )
    return iter([*needs, *(_here_documents(script, at) if "<<" in script else ())])


def _here_documents(script: str, at: Need) -> Iterator[Need]:
    position, line = 0, 1
    while found := _HERE_DOCUMENT.search(script, position):
        line += script.count("\n", position, found.end())
        end = re.compile(rf"(?m)^\s*{found[2]}\s*$").search(script, found.end())
        position = end.start() if end else len(script)
        body, words = script[found.end() : position], re.findall(r"[\w.]+", f"{found[1]} {found[3]}")
        if any(PYTHON.fullmatch(each.lower()) or each.endswith(".py") for each in words):
            yield at._replace(kind="inline python", line=line, subject=re.sub(r"\$\{?\w+\}?", "_", body))
        elif words[:1] in (["node"], ["bash"], ["sh"]):
            yield at._replace(
                kind="inline js" if words[0] == "node" else "inline shell", line=line, subject=body
            )
        line += body.count("\n")


class _Reader:
    def __init__(self, file: str, is_advice: bool) -> None:
        self._is_advice = is_advice
        self._variables = {"0": file, "BASH_SOURCE": file}
        self._functions: set[str] = set()
        self._giving_up = {"exit", "return"}  # with the functions that do

    def block(self, nodes: Sequence[Node], at: Need) -> Iterator[Need]:
        for function in (each for each in nodes if isinstance(each, Function)):
            self._functions.add(function.name)
            self._giving_up |= {function.name} if self._gives_up([function.body]) else set()
        for node in nodes:
            match node:
                case Command():
                    yield from self._command(node, at._replace(line=node.line or at.line))
                case Branch():
                    yield from self._branch(node, at)
                case Case():
                    for patterns, body in node.arms:
                        is_elsewhere = all(map(_OTHER_PLATFORM.search, patterns))
                        yield from self.block(
                            body, _excused(at, _FOR_ANOTHER_PLATFORM) if is_elsewhere else at
                        )
                case For():
                    self._variables.pop(node.name, None)
                    yield from self._command(Command([":", *node.words], 0), at)
                    yield from self.block(node.body, at)
                case Group():
                    yield from self.block(node.body, at)
                case Function():
                    yield from self.block([node.body], at)

    def _command(self, node: Command, at: Need) -> Iterator[Need]:
        inner: list[Need] = []
        words = [part for word in node.words for part in self._expanded(word, inner, at)]
        yield from inner
        for word in words[1:] if words[:1] in (["export"], ["local"], ["readonly"]) else words[:1]:
            if is_assignment(word):
                name, _, value = word.partition("=")
                # Of a program that is chosen in steps, the first choice stands for it.
                is_an_array = value.startswith("(") and value.endswith(")")
                self._variables.setdefault(
                    name, "".join(value[1:-1].split()[:1]) or UNKNOWN if is_an_array else value
                )
        runs_its_arguments = (
            node.words[-1:] == ['"$@"'] and len(node.words) <= 2 and UNKNOWN in words[0] + words[-1]
        )
        if (
            words
            and not _SETS_AN_ARRAY.match(words[0])
            and words[0] not in self._functions
            and not (self._is_advice and words[1:2] == ["="])  # a line of another language
            and not (runs_its_arguments and words[0] in ("exec", UNKNOWN))
        ):
            yield from needs_of_command(words, at, self._is_advice)

    def _expanded(self, word: str, inner: list[Need], at: Need) -> list[str]:
        if is_literal(word):
            return [word]

        def output(script: str) -> str:
            if script.startswith("("):  # arithmetic
                return UNKNOWN
            inner.extend(each._replace(line=at.line) for each in self.block(parse(script), at))
            if looked_for := re.match(r"\s*(?:command -v|which)\s+([\w.+-]+)", script):
                return looked_for[1]
            return (
                posixpath.dirname(at.file) if re.search(r"dirname.*(?:\$0|BASH_SOURCE)", script) else UNKNOWN
            )

        # With `${PYTHON:-python3}`, the default is what runs.
        text = expanded(
            re.sub(r"\$\{\w+:[-=]([\w./-]+)\}", r"\1", word),
            lambda name: self._variables.get(name, UNKNOWN),
            output,
        )
        return text.split() if word.startswith("$") else [text]

    def _branch(self, node: Branch, at: Need) -> Iterator[Need]:
        condition, success, failure = node.condition, node.then, node.otherwise
        match condition:
            case [
                Branch(
                    condition=negated, then=[Command(words=["false"])], otherwise=[Command(words=["true"])]
                )
            ]:
                condition, success, failure = negated, failure, success
        asked = list(self.block(condition, at))
        match condition:
            case [
                Command(words=["command", "-v", name, *_] | ["which" | "type" | "hash", name, *_], line=line)
            ]:
                asked = list(self._command(Command([name], line), at._replace(line=line)))
                asked = [each for each in asked if each.kind == "program" and each.name]
            case [Command(words=["[" | "[[" | "test", *words])] if (
                _OTHER_PLATFORM.search(" ".join(words)) and "!=" not in words
            ):
                yield from self.block(success, _excused(at, _FOR_ANOTHER_PLATFORM))
                yield from self.block(failure, at)
                return
            case _ if node.is_a_question or not failure:
                yield from (*asked, *self.block(success, at), *self.block(failure, at))
                return
        # It tries one thing, and has a plan for when that fails.
        instead = list(self.block(failure, at))
        is_needed = self._gives_up(failure) and not any(each.is_installed_by_it for each in instead)
        names = {each.name for each in asked}
        yield from asked if is_needed else (_excused(each, "optional") for each in asked)
        for each in self.block(success, at):
            yield _excused(each, "looked for first") if each.name in names and not is_needed else each
        yield from (each._replace(fallback_for=each.fallback_for or tuple(asked)) for each in instead)

    def _gives_up(self, nodes: Sequence[Node]) -> bool:
        match nodes[-1] if nodes else None:
            case Command(words=[name, *rest]):
                return name in self._giving_up and rest != ["0"]
            case Group(body=body):
                return self._gives_up(body)
            case Branch(is_a_question=True, then=then, otherwise=otherwise):
                return self._gives_up(then) and self._gives_up(otherwise)
        return False


def _excused(need: Need, excuse: str) -> Need:
    return need._replace(excuse=need.excuse or excuse)
