"""Makes the function that typer wants out of a verb's declaration."""

from __future__ import annotations

import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from harness_inspector.commands import verbs
from harness_inspector.commands.console import Result, finish, show_plainly
from harness_inspector.commands.destinations import guarded
from harness_inspector.document.model import Document


def typer_function(verb: verbs.Verb) -> Callable[..., None]:
    declared = list(verbs.declared_by(verb.function))
    # A verb that can capture gets the options for targets, which the bundle lacks.
    if any(each.name == "active_safe" for each in declared):
        from harness_inspector.workstation.targets.choice import choose_target

        declared[:0] = verbs.declared_by(choose_target)

    def run(**given: Any) -> None:
        finish(lambda: _call(verb, given), _show)

    parameters = [_parameter(each) for each in declared]
    run.__doc__ = verb.function.__doc__
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run


def _parameter(declared: verbs.Declared) -> Parameter:
    option = declared.option
    if option.flags:
        usage = typer.Option(
            *option.flags, metavar=option.placeholder, help=option.description, rich_help_panel=option.heading
        )
    else:
        shape = "{}..." if declared.repeats else "{}" if declared.is_required else "[{}]"
        usage = typer.Argument(metavar=shape.format(option.placeholder), help=option.description)
    kind: Any = list[str] if declared.repeats else declared.type
    default = None if declared.default == () else declared.default
    return Parameter(
        declared.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, usage]
    )


def _call(verb: verbs.Verb, given: dict[str, Any]) -> Result:
    try:
        with guarded(given):
            if "image" in given:
                from harness_inspector.workstation.targets.choice import choose_target

                given["target"] = verbs.call(choose_target, given)
                given["open_root"] = choose_target
            result: Result = verbs.call(verb.function, given)
            return result
    except (Exception, KeyboardInterrupt) as error:
        if "junit" in given:
            from harness_inspector.workstation.policy import no_verdict

            no_verdict.record(given, error)
        raise


def _show(document: Document) -> None:
    if sys.stdout.isatty():
        from harness_inspector.workstation.cli.terminal import show

        show(document)
    else:
        show_plainly(document)
