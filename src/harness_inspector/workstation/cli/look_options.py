"""The options of the commands that take a new snapshot: where to look, and at what."""

from typing import Annotated, Any

from typer import Option

from harness_inspector.capture.taking import CaptureOptions
from harness_inspector.workstation.targets.choice import DEFAULT_SECONDS, choose_target


def _where(name: str, metavar: str, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, rich_help_panel="Where to look (default: here)")


def _what(name: str, metavar: str | None, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, rich_help_panel="What to look at")


def look_from(
    python: Annotated[
        str | None,
        _where("--python", "EXE", "Another interpreter: on this machine, or inside --image or --root."),
    ] = None,
    via: Annotated[
        str | None,
        _where("--via", "COMMAND", "A command that ends in a Python, such as 'docker exec -i NAME python3'."),
    ] = None,
    image: Annotated[str | None, _where("--image", "NAME", "A container image that the engine has.")] = None,
    engine: Annotated[
        str | None, _where("--engine", "COMMAND", "For --image. Default: docker, else podman.")
    ] = None,
    root: Annotated[
        str | None,
        _where("--root", "PATH", "A root folder, its tarball, or an image archive. Nothing is run."),
    ] = None,
    timeout: Annotated[
        float, _where("--timeout", "SECONDS", "How long to wait for a target.")
    ] = DEFAULT_SECONDS,
    only: Annotated[
        list[str] | None, _what("--only", "PROBES", "Probe ids or groups, separated by commas.")
    ] = None,
    skip: Annotated[
        list[str] | None, _what("--skip", "PROBES", "Probe ids or groups to leave unverified.")
    ] = None,
    tools: Annotated[
        list[str] | None,
        _what("--tools", "FILE", "The agent's tools, skills and servers, as JSON or YAML. - is stdin."),
    ] = None,
    skills_dir: Annotated[
        list[str] | None, _what("--skills-dir", "DIR", "One more folder of skills.")
    ] = None,
    skill_text: Annotated[bool, _what("--skill-text", None, "Keep each skill's full instructions.")] = False,
    active_safe: Annotated[
        bool, _what("--active-safe", None, "Also write a temp file, start processes and try HTTPS.")
    ] = False,
    https_target: Annotated[
        str | None, _what("--https-target", "URL", "What to try. Default: https://example.com/")
    ] = None,
    prove: Annotated[
        bool, _what("--prove", None, "With --active-safe: really make documents and charts.")
    ] = False,
) -> CaptureOptions:
    return CaptureOptions(
        target=choose_target(python=python, via=via, image=image, root=root, engine=engine, seconds=timeout),
        only=only or (),
        skip=skip or (),
        tools=tools or (),
        skills_dir=skills_dir or (),
        skill_text=skill_text,
        active_safe=active_safe,
        https_target=https_target,
        prove=prove,
    )
