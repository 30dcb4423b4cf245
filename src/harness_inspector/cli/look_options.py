"""The options of the commands that take a new snapshot: where to look, and at what."""

from typing import Annotated, Any

from typer import Option

from harness_inspector.commands.looking import Look, Target
from harness_inspector.targets.choice import choose_target


def _where(name: str, metavar: str, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, rich_help_panel="Where to look (default: here)")


def _what(name: str, metavar: str | None, help: str) -> Any:
    return Option(name, metavar=metavar, help=help, rich_help_panel="What to look at")


Python = Annotated[str | None, _where("--python", "EXE", "Another interpreter on this machine.")]
Timeout = Annotated[float, _where("--timeout", "SECONDS", "How long to wait for a target.")]

Only = Annotated[list[str] | None, _what("--only", "PROBES", "Probe ids or groups, separated by commas.")]
Skip = Annotated[list[str] | None, _what("--skip", "PROBES", "Probe ids or groups to leave unverified.")]
ActiveSafe = Annotated[
    bool, _what("--active-safe", None, "Also write a temp file, start a process and try HTTPS.")
]
HttpsTarget = Annotated[
    str | None, _what("--https-target", "URL", "What to try. Default: https://example.com/")
]


def look_from(options: dict[str, Any]) -> Look:
    return Look(**{name: options[name] for name in Look._fields if options.get(name) is not None})


def target_from(options: dict[str, Any]) -> Target:
    return choose_target(options["python"], options["timeout"])
