"""commandTests, and the options that they run with."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from harness_inspector.files.yaml_reading import SIZE_LIMIT
from harness_inspector.workstation.policy.structure_test import go_syntax
from harness_inspector.workstation.policy.structure_test.draft import Draft
from harness_inspector.workstation.policy.structure_test.go_syntax import Variable, Word, literal
from harness_inspector.workstation.policy.structure_test.metadata import variable
from harness_inspector.workstation.policy.structure_test.reading import Part

_OUTPUTS = {
    "expectedOutput": "stdout",
    "excludedOutput": "not_stdout",
    "expectedError": "stderr",
    "excludedError": "not_stderr",
}
_HOST_OPTIONS = ("privileged", "allocateTty", "envVars", "envFile", "capabilities", "bindMounts")


def run_user(options: Part) -> str:
    fields = options.fields("user", *_HOST_OPTIONS)
    for key in _HOST_OPTIONS:
        if fields[key].value not in (None, "", [], False, "false"):
            fields[key].lose(
                "has no equal: commands get no terminal, no privileges and nothing from the host"
            )
    return fields["user"].text()


def command_test(test: Part, draft: Draft, global_variables: Mapping[str, Word], user: str) -> None:
    fields = test.fields("name", "command", "args", "envVars", "setup", "teardown", "exitCode", *_OUTPUTS)
    program = fields["command"]
    if not program.value:
        raise ValueError("has no command")
    # Schema 1.0.0 has the arguments in the same list.
    typed = (program.texts() if isinstance(program.value, list) else [program.text()]) + fields[
        "args"
    ].texts()
    own = {name: value for name, value, _ in map(variable, fields["envVars"].items())}
    setup = [each.texts() for each in fields["setup"].items()]
    if not all(setup):
        raise ValueError("has an empty setup command")

    # A test's own variables are expanded for its setup, which saves them in the image. Only then do its
    # arguments see them. The command itself gets them as they were typed.
    saved = dict(global_variables)
    if setup:
        saved |= zip(own, go_syntax.expanded(own.values(), global_variables), strict=True)
        test.differs(
            "Setup now runs in its command's container, and a setup program that is missing is ignored."
        )
    words = go_syntax.expanded(typed, saved)
    if any(re.search(r"\$[{*#$@!?\w-]", each) for each in typed):
        test.differs(
            "That tool replaces $NAME in arguments with the image's value, and $? or $1 with nothing. So does"
            " this, but a variable that the engine or sh sets, such as HOME, is no longer empty."
        )
    if any(literal(each) != value for value in own.values() for each in go_syntax.expanded([value], {})):
        test.differs(
            "A $NAME in a test's own envVars reaches its command as typed, as it does with that tool's docker"
            " driver. To have it replaced, move the variable to globalEnvVars and convert again."
        )
    variables: dict[str, Word] = {**global_variables, **{name: [value] for name, value in own.items()}}

    command: dict[str, Any] = {"name": fields["name"].text(), "user": user}
    command |= _run(words, variables, setup, saved)
    command["exit"] = fields["exitCode"].number(0)
    for field, key in _OUTPUTS.items():
        command[key] = _patterns(fields[field])
    draft.add({"commands": [{key: value for key, value in command.items() if value}]})
    if fields["teardown"].value:
        fields["teardown"].lose("is not needed, since each command's container is thrown away")
    test.differs("Commands now have no network, and 30 seconds unless you give them a `timeout`.")


def _patterns(field: Part) -> list[str]:
    found: list[str] = []
    field.each(lambda each: found.append(each.pattern()))
    return found


def _run(
    words: list[Word], variables: dict[str, Word], setup: list[list[str]], saved: dict[str, Word]
) -> dict[str, Any]:
    """The keys `run` and `env`. Setup, and the image's own variables, take a line for sh."""
    every = [*words, *variables.values(), *saved.values()]
    from_image = {piece.name for word in every for piece in word if isinstance(piece, Variable)}
    # What `env` sets would hide the image's value from sh.
    env = {
        name: text
        for name, word in variables.items()
        if (text := literal(word)) is not None
        and name not in from_image
        and (not setup or saved[name] == word)
    }
    if not setup and not from_image:
        return {"run": [*map(literal, words)], "env": env}

    def start(arguments: list[Word], values: dict[str, Word]) -> str:
        assignments = [f"{name}={_quoted(word)}" for name, word in values.items() if name not in env]
        return " ".join(["exec env" if assignments else "exec", *assignments, *map(_quoted, arguments)])

    # The tool looks at neither the output nor the exit code of setup.
    steps = []
    size = 0
    for step in setup:
        steps.append(f"({start([[each] for each in step], saved)}) >/dev/null 2>&1")
        size += len(steps[-1]) + len(saved)
        if size > SIZE_LIMIT:
            raise OverflowError
    return {"run": "; ".join([*steps, start(words, variables)]), "env": env}


def _quoted(word: Word) -> str:
    return (
        "".join(f'"${each.name}"' if isinstance(each, Variable) else shlex.quote(each) for each in word)
        or "''"
    )
