"""What the user asked of a capture. It is plain data, so that it can travel to a remote target."""

from __future__ import annotations

from typing import Any, Literal, Mapping, NamedTuple, Sequence

DEFAULT_HTTPS_TARGET = "https://example.com/"
EVERY_PACKAGE = "*"


class Question(NamedTuple):
    """What a policy or `fit` asks beyond a snapshot. Its answer may betray a secret, so it is never saved."""

    about: Literal[
        "file", "variable", "label", "setting", "import", "program", "command", "module", "installed module"
    ]
    name: str
    test: str = ""  # as JSON, so that a question can be a key


class Request(NamedTuple):
    skipped: Sequence[str] = ()
    active_safe: bool = False
    https_target: str = DEFAULT_HTTPS_TARGET
    prove: bool = False
    # An interpreter whose environment is read from disk, in place of the one that runs the probes.
    python_on_disk: str | None = None
    # Programs whose shared libraries are looked for even in a running sandbox, where that is not the default.
    programs: Sequence[str] = ()
    # Python packages of which every installed file is looked at, in an image. One may be EVERY_PACKAGE.
    packages: Sequence[str] = ()
    # An image's configuration. With it, the probes read the container's files as if from outside.
    image: Mapping[str, Any] | None = None
    # How the running Python was picked from an image's files: the fields of `python.installation.Choice`.
    choice: Sequence[Any] = ()
    files: Sequence[str] = ()  # the paths and globs to record
    questions: Sequence[Sequence[Any]] = ()  # the fields of each `Question`
    skills_dirs: Sequence[str] = ()
    skill_text: bool = False
    # By kind (tools, skills, mcpServers, mcpTools): {"items": {name: fields}, "listed": bool, "paged": bool}.
    agent_report: Mapping[str, Any] = {}

    def asks(self, *about: str) -> dict[int, Question]:
        """The questions of these kinds, by the number that their answers carry."""
        return {number: Question(*each) for number, each in enumerate(self.questions) if each[0] in about}
