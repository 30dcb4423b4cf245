"""Takes what could be a secret out of the agent's lists, before they go to any probe or target."""

from __future__ import annotations

from collections import Counter
from typing import Any

from harness_inspector.capture.agent import allowlist
from harness_probes.redact import scrub


def published(items: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Names that read the same once scrubbed are numbered, so that two things never share an id."""
    shown = {name: scrub(name) for name in sorted(items)}
    found = {name: _fields(fields) for name, fields in items.items() if shown[name] == name}
    uses: Counter[str] = Counter()
    for name, scrubbed in shown.items():
        if scrubbed != name:
            free = scrubbed
            while free in found:
                uses[scrubbed] += 1
                free = f"{scrubbed} ({uses[scrubbed] + 1})"
            found[free] = {**_fields(items[name]), "withheld": ["name"]}
    return found


def _fields(fields: dict[str, Any]) -> dict[str, Any]:
    kept = {key: scrub(each) if key in ("description", "title") else each for key, each in fields.items()}
    withheld = {}
    if kept.get("description") != fields.get("description"):
        withheld["description"] = ["part of the text"]
    for part in ("schema", "output", "annotations"):
        if part in fields:
            kept[part], paths = allowlist.of_schema(fields[part])
            if paths:
                withheld[part] = paths
    if "settings" in fields:
        from harness_inspector.capture.agent import settings

        kept["settings"], names = settings.recorded(fields["settings"])
        if names:
            withheld["settings"] = names
    return {**kept, "withheldFrom": withheld} if withheld else kept
