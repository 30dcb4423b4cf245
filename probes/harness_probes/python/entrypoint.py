"""Follows a command through wrappers, scripts and shims to the Python that it would start. Nothing is run."""

from __future__ import annotations

import posixpath
import re
import shlex
from typing import Iterator, Sequence

from harness_probes.executables import interpreter_line, which
from harness_probes.host import MIB, Host
from harness_probes.python import managers
from harness_probes.python.installation import Choice

_PYTHON = re.compile(r"(?:platform-)?(?:python|pypy)[\d.]*[tdm]?(?:\.exe)?", re.IGNORECASE)
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
# Each starts the command that follows its own arguments.
_WRAPPERS = (
    "env",
    "tini",
    "tini-static",
    "dumb-init",
    "catatonit",
    "gosu",
    "su-exec",
    "setpriv",
    "nohup",
    "nice",
)
_LEADING_WORDS = ("exec", "export", "then", "else", "do", "{", "command")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-=]([^{}]*)|:\+([^{}]*))?\})")
_MOST_STEPS = 2000
_DEEPEST = 10


class Shell:
    """Reads a script from top to bottom, heeding what changes the Python, and takes every branch."""

    def __init__(self, host: Host, path: Sequence[str]) -> None:
        self._host = host
        self.variables = {**host.env, "PATH": ":".join(path), "HOME": host.home or "/"}
        self.folder = host.working_folder or "/"
        self.path = list(path)
        self._steps = 0

    def which(self, name: str) -> str | None:
        if "/" in name:
            return self._absolute(name)
        # The Microsoft Store's python.exe is no Python, and macOS has a stub for its developer tools.
        folders = [each for each in self.path if not each.endswith("/WindowsApps")]
        return managers.behind_apples_stub(self._host, which(self._host, name, folders))

    def follow(self, words: list[str], must_be_python: bool = False, depth: int = 0) -> Choice | None:
        """With `must_be_python`, a program that cannot be followed is itself the answer."""
        self._steps += 1
        while words and (words[0] in _LEADING_WORDS or self._assign(words[0])):
            words = words[1:]
        if not words or depth > _DEEPEST or self._steps > _MOST_STEPS:
            return None
        name, arguments = posixpath.basename(words[0]), words[1:]
        is_python = must_be_python or bool(_PYTHON.fullmatch(name))
        path = self.which(words[0])
        try:
            found = self._through(name, path, arguments, depth + 1)
        except OSError:
            found = None
        if found is None and is_python:
            return Choice(path or words[0], "", self._added_folders(arguments))
        return found

    def _through(self, name: str, path: str | None, arguments: list[str], depth: int) -> Choice | None:
        host = self._host
        if name == "cd" and arguments:
            self.folder = self._absolute(arguments[0])
            return None
        if name in (".", "source") and arguments:
            return self._source(arguments, depth)
        if name in _SHELLS:
            return self._shell(arguments, depth)
        if name in _WRAPPERS:
            return self.follow(self._from_the_program_on(arguments), depth=depth)
        prefix = managers.environment_of(host, name, arguments, self.variables, self.folder)
        if prefix:
            self._activate(prefix)
            if "run" not in arguments:
                return None
            command = self._from_the_program_on(arguments[arguments.index("run") + 1 :])
            return self.follow(command, depth=depth) or self.follow([f"{prefix}/bin/python"], depth=depth)
        interpreter = interpreter_line(host, path) if path and host.is_file(path) else []
        if not path or not interpreter:
            return None
        shimmed = managers.behind_pyenvs_shim(host, path, self.variables, self.folder, self.path)
        return self.follow(
            [shimmed, *arguments] if shimmed else [*interpreter, path, *arguments], depth=depth
        )

    def _from_the_program_on(self, words: list[str]) -> list[str]:
        """Less the options, user names and assignments that come before it."""
        for index, word in enumerate(words):
            path = None if self._assign(word) else self.which(word)
            if _PYTHON.fullmatch(posixpath.basename(word)) or (path and self._host.is_executable(path)):
                return words[index:]
        return []

    def _shell(self, arguments: list[str], depth: int) -> Choice | None:
        for index, word in enumerate(arguments):
            if re.fullmatch("-[a-z]*c[a-z]*", word):
                return self._script("".join(arguments[index + 1 : index + 2]), arguments[index + 2 :], depth)
            if not word.startswith("-") and arguments[index - 1 : index] not in (["-o"], ["-eo"], ["-euo"]):
                return self._script(self._text(word), [self._absolute(word), *arguments[index + 1 :]], depth)
        return None

    def _source(self, arguments: list[str], depth: int) -> Choice | None:
        script, *rest = arguments
        if posixpath.basename(script) != "activate":
            return self._script(self._text(script), arguments, depth)
        # conda's takes the name of an environment.
        named = managers.conda_prefix(self._host, rest[0], self.variables) if rest else None
        self._activate(named or posixpath.dirname(posixpath.dirname(self._absolute(script))))
        return None

    def _script(self, text: str, arguments: list[str], depth: int) -> Choice | None:
        """The last Python that it starts. The first argument is the script's own name."""
        found = None
        for command in _commands(text):
            words = []
            for word in command:
                words += arguments[1:] if word in ("$@", "${@}", "$*") else [self._expanded(word)]
            found = self.follow(words, depth=depth) or found
        return found

    def _text(self, path: str) -> str:
        return (self._host.head(self._absolute(path), MIB // 8) or b"").decode(errors="replace")

    def _assign(self, word: str) -> bool:
        name, equals, value = word.partition("=")
        if not equals or not name.isidentifier():
            return False
        self.variables[name] = value
        if name == "PATH":
            self.path = [self._absolute(each) for each in value.split(":") if each]
        return True

    def _activate(self, prefix: str) -> None:
        self._assign(f"VIRTUAL_ENV={prefix}")
        self._assign(f"PATH={prefix}/bin:{self.variables['PATH']}")

    def _expanded(self, word: str) -> str:
        def value(match: re.Match[str]) -> str:
            current = self.variables.get(match[1] or match[2], "")
            if match[4] is not None:
                return self._expanded(match[4]) if current else ""
            return current or self._expanded(match[3] or "")

        return _VARIABLE.sub(value, re.sub("^~(?=/)", "$HOME", word))[: MIB // 64]

    def _absolute(self, path: str) -> str:
        return path if path[1:2] == ":" else posixpath.normpath(posixpath.join(self.folder, path))

    def _added_folders(self, arguments: list[str]) -> list[str]:
        """The script's folder, if packages were installed into it, and what a script adds to PYTHONPATH."""
        host, folders = self._host, []
        script = next((word for word in arguments if not word.startswith("-") or word in ("-m", "-c")), None)
        if script and not {"-I", "-P"} & set(arguments[: arguments.index(script)]):
            folder = (
                self.folder if script[0] == "-" else posixpath.dirname(host.realpath(self._absolute(script)))
            )
            if any(name.endswith(".dist-info") for name in host.names(folder)):
                folders.append(folder)
        if self.variables.get("PYTHONPATH") != host.env.get("PYTHONPATH"):
            folders += [self._absolute(each) for each in self.variables["PYTHONPATH"].split(":") if each]
        return folders


def _commands(script: str) -> Iterator[list[str]]:
    # pip starts a script with this line when the path of its Python is long or has a space.
    text = script.replace("\\\n", "").replace("'''exec' ", "exec ")
    for line in text.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|")
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:  # a quotation that goes on over several lines
            continue
        command: list[str] = []
        for token in [*tokens, ";"]:
            if token and not token.strip(";&|"):
                yield command
                command = []
            else:
                command.append(token)
