"""Parses a POSIX or bash script into its commands. Text that does not parse raises ValueError."""

from __future__ import annotations

from typing import NamedTuple, Sequence, Union

from harness_probes.shell.words import Token, tokens


class Command(NamedTuple):
    words: Sequence[str]  # as written, with their quotes
    line: int


class Branch(NamedTuple):
    """An `if`. `a && b`, `a || b` and `while` are written as one too."""

    condition: Sequence[Node]
    then: Sequence[Node]
    otherwise: Sequence[Node]
    is_a_question: bool = True  # and not a step that is expected to work


class Case(NamedTuple):
    word: str
    arms: Sequence[tuple[Sequence[str], Sequence[Node]]]  # patterns, and what they run


class For(NamedTuple):
    name: str
    words: Sequence[str]
    body: Sequence[Node]


class Group(NamedTuple):
    body: Sequence[Node]
    is_subshell: bool = False


class Function(NamedTuple):
    name: str
    body: Node
    has_keyword: bool = False


Node = Union[Command, Branch, Case, For, Group, Function]

_END = Token("", False, 0)


def parse(script: str) -> list[Node]:
    try:
        return _Parser(tokens(script)).block("")
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


class _Parser:
    def __init__(self, found: list[Token]) -> None:
        self._pending = found[::-1]

    @property
    def _next(self) -> Token:
        return self._pending[-1] if self._pending else _END

    def _take(self, *texts: str) -> bool:
        if self._pending and self._next.text in texts:
            self._pending.pop()
            return True
        return False

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise ValueError(f"{text!r} is missing")

    def _word(self) -> str:
        if not self._next.is_word:
            raise ValueError("a word is missing")
        return self._pending.pop().text

    def _skip(self, *texts: str) -> None:
        while self._take(*texts):
            pass

    def block(self, *ends: str) -> list[Node]:
        nodes = []
        self._skip("\n", ";", "&")
        while self._next.text not in ends:
            node = self._chain()
            nodes.append(
                Group([node, Command([":"], 0)], is_subshell=True) if self._next.text == "&" else node
            )
            self._skip("\n", ";", "&")
        return nodes

    def _closed_block(self, end: str) -> list[Node]:
        nodes = self.block(end)
        self._expect(end)
        return nodes

    def _chain(self) -> Node:
        node = self._pipeline()
        while self._next.text in ("&&", "||"):
            on_success = self._pending.pop().text == "&&"
            self._skip("\n")
            after = [self._pipeline()]
            node = Branch([node], after, [], False) if on_success else Branch([node], [], after, False)
        return node

    def _pipeline(self) -> Node:
        is_negated = self._take("!")
        nodes = [self._command()]
        while self._take("|", "|&"):
            self._skip("\n")
            nodes.append(self._command())
        node = nodes[0] if len(nodes) == 1 else Group(nodes, is_subshell=True)
        return Branch([node], [Command(["false"], 0)], [Command(["true"], 0)]) if is_negated else node

    def _command(self) -> Node:
        if self._take("if"):
            return self._if()
        if self._take("while", "until"):
            return Branch(self._closed_block("do"), self._closed_block("done"), [])
        if self._take("for", "select"):
            return self._for()
        if self._take("case"):
            return self._case()
        if self._take("{"):
            return Group(self._closed_block("}"))
        if self._take("("):
            return Group(self._closed_block(")"), is_subshell=True)
        line, is_function = self._next.line, self._take("function")
        words = [self._word()]
        if self._take("("):
            self._expect(")")
        elif not is_function:
            return Command([*words, *self._rest(words[0] == "[[")], line)
        self._skip("\n")
        return Function(words[0], self._command(), is_function)

    def _rest(self, is_bash_test: bool) -> list[str]:
        """Between [[ and ]], operators are words."""
        words: list[str] = []
        while self._next.is_word or (is_bash_test and self._pending and "]]" not in words):
            words.append(self._pending.pop().text)
        return words

    def _if(self) -> Branch:
        condition, then = self._closed_block("then"), self.block("elif", "else", "fi")
        if self._take("elif"):
            return Branch(condition, then, [self._if()])
        self._take("else")
        return Branch(condition, then, self._closed_block("fi"))

    def _for(self) -> For:
        name, words = self._next.text, []
        while self._pending and self._next.text != "do":
            token = self._pending.pop()
            words += [token.text] if token.is_word else []
        self._expect("do")
        return For(name, words[2:] if words[1:2] == ["in"] else ['"$@"'], self._closed_block("done"))

    def _case(self) -> Case:
        word, arms = self._word(), []
        self._skip("\n")
        self._expect("in")
        self._skip("\n")
        while not self._take("esac"):
            self._take("(")
            patterns = [self._word()]
            while self._take("|"):
                patterns.append(self._word())
            self._expect(")")
            arms.append((patterns, self.block(";;", ";&", ";;&", "esac")))
            self._skip(";;", ";&", ";;&", "\n")
        return Case(word, arms)
