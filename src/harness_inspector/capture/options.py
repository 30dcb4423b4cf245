"""The options that decide what a capture sees."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, NamedTuple

from harness_inspector.capture.target import Target
from harness_inspector.declaration import Option
from harness_inspector.errors import InputError
from harness_probes.request import DEFAULT_HTTPS_TARGET, Question

_what = partial(Option, heading="What to look at")


class CaptureOptions(NamedTuple):
    # fmt: off
    only: Annotated[Sequence[str], _what("--only PROBES", "Run only these probes or groups of probes, separated by commas. `probes` lists them.")] = ()
    skip: Annotated[Sequence[str], _what("--skip PROBES", "Do not run these probes or groups of probes. What they would see is unverified.")] = ()
    tools: Annotated[Sequence[str], _what("--tools FILE", "A JSON or YAML file in which the agent lists its tools, skills and MCP servers. Give - for standard input.")] = ()
    skills_dir: Annotated[Sequence[str], _what("--skills-dir DIR", "Also search this folder for skills.")] = ()
    skill_text: Annotated[bool, _what("--skill-text", "Keep each skill's full text in the snapshot, so that a diff can show the lines that changed.")] = False
    file: Annotated[Sequence[str], _what("--file GLOB", "Also record the type, mode and owner of the files that match. Their contents are never recorded.")] = ()
    active_safe: Annotated[bool, _what("--active-safe", "Also run the active checks, which write a temp file, start programs and make one HTTPS request.")] = False
    https_target: Annotated[str | None, _what("--https-target URL", f"The address that --active-safe tries. Default: {DEFAULT_HTTPS_TARGET}")] = None
    prove: Annotated[bool, _what("--prove", "Prove that the installed libraries work, by making small documents and charts. It needs --active-safe.")] = False
    # fmt: on
    target: Target | None = None  # None is the sandbox that this runs in
    # Opens a root by the options that name it. The skill bundle has no code for that.
    open_root: Callable[..., Target | None] | None = None
    programs: Sequence[str] = ()  # those that a policy requires
    packages: Sequence[str] = ()  # likewise
    questions: Sequence[Question] = ()

    def refuse_with(self, instead: str) -> None:
        if any(self._replace(open_root=None)):
            raise InputError(
                f"With {instead} nothing is captured, so leave out the options of a capture, such as --only and --tools."
            )
