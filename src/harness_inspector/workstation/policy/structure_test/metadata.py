"""metadataTest."""

import re
from collections.abc import Callable

from harness_inspector.workstation.policy.structure_test import go_syntax
from harness_inspector.workstation.policy.structure_test.draft import Draft
from harness_inspector.workstation.policy.structure_test.reading import Part


def pair(entry: Part) -> tuple[str, str, bool]:
    """A variable's or label's key, its value, and whether that is a pattern."""
    fields = entry.fields("key", "value", "isRegex")
    if not fields["key"].given:
        raise ValueError("has no key")
    return fields["key"].text(), fields["value"].text(), fields["isRegex"].flag()


def variable(entry: Part) -> tuple[str, str, bool]:
    name, value, is_pattern = pair(entry)
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError("has a key that is not the name of one variable")
    return name, value, is_pattern


def metadata_test(test: Part, draft: Draft) -> None:
    def image(**rules: object) -> None:
        draft.add({"image": rules})

    def bound(entry: Part) -> None:
        name, value, is_pattern = variable(entry)
        rule = (
            {"matches": {name: go_syntax.pattern(value)}} if is_pattern else {"require": [f"{name}={value}"]}
        )
        draft.add({"env": rule})

    def label(entry: Part) -> None:
        name, value, is_pattern = pair(entry)
        image(labels={name: {"matches": go_syntax.pattern(value)} if is_pattern else {"equals": value}})

    def unexposed(port: Part) -> None:
        # The tool compares numbers alone.
        protocols = [""] if "/" in port.text() else ["/tcp", "/udp", "/sctp"]
        image(ports={"forbid": [port.text() + each for each in protocols]})

    lists: dict[str, Callable[[Part], None]] = {
        "envVars": bound,
        "unboundEnvVars": lambda each: draft.add({"env": {"forbid": [variable(each)[0]]}}),
        "labels": label,
        "exposedPorts": lambda each: image(ports={"require": [each.text()]}),
        "unexposedPorts": unexposed,
        "volumes": lambda each: image(volumes={"require": [each.text()]}),
        "unmountedVolumes": lambda each: image(volumes={"forbid": [each.text()]}),
    }
    settings = {"entrypoint": Part.texts, "cmd": Part.texts, "workdir": Part.text, "user": Part.text}
    fields = test.fields(*settings, *lists)
    for key, read in settings.items():
        with fields[key].or_lost():
            if fields[key].given:
                image(**{key: read(fields[key])})
    for key, convert in lists.items():
        fields[key].each(convert)
