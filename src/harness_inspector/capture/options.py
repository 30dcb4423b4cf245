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
    only: Annotated[Sequence[str], _what("--only PROBES", "Probe ids or groups, separated by commas.")] = ()
    skip: Annotated[Sequence[str], _what("--skip PROBES", "Probe ids or groups to leave unverified.")] = ()
    tools: Annotated[Sequence[str], _what("--tools FILE", "The agent's tools, skills and servers, as JSON or YAML. - is standard input.")] = ()
    skills_dir: Annotated[Sequence[str], _what("--skills-dir DIR", "One more folder of skills.")] = ()
    skill_text: Annotated[bool, _what("--skill-text", "Keep each skill's full instructions.")] = False
    file: Annotated[Sequence[str], _what("--file GLOB", "Also record the type, mode and owner of these files.")] = ()
    active_safe: Annotated[bool, _what("--active-safe", "Also write a temp file, start processes and try HTTPS.")] = False
    https_target: Annotated[str | None, _what("--https-target URL", f"The address that --active-safe tries. Default: {DEFAULT_HTTPS_TARGET}")] = None
    prove: Annotated[bool, _what("--prove", "With --active-safe, really make documents and charts.")] = False
    # fmt: on
    target: Target | None = None  # None is the sandbox that this runs in
    # Opens a root by the options that name it. The skill bundle has no code for that.
    open_root: Callable[..., Target | None] | None = None
    programs: Sequence[str] = ()  # those that a policy requires
    packages: Sequence[str] = ()  # likewise
    questions: Sequence[Question] = ()

    def refuse_with(self, instead: str) -> None:
        if any(self._replace(open_root=None)):
            raise InputError(f"With {instead} nothing is captured, so leave out the options that say how.")
