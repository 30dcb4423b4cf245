"""The types of the details that reports and verdicts read. No fingerprint guards them, so loading does."""

from __future__ import annotations

from typing import Any

from harness_inspector.snapshot.fields import Malformed
from harness_probes import families
from harness_probes.model import Finding

_TEXTS = [str]
_OF_ANY = {"seenIn": _TEXTS, "withheld": _TEXTS, "since": int}
_TOOL = {"annotations": dict}
# A list of one shape is a list of those, and a dictionary of shapes is an object that has those keys.
_SHAPES: dict[str, dict[str, Any]] = {
    families.PYTHON: {"executable": str, "chosenBy": str, "doubt": str, "launch": _TEXTS},
    families.PYTHON_STARTS: {"cause": str},
    families.PYTHON_ENVIRONMENT: {"imports": dict, "unpackaged": _TEXTS},
    families.PROGRAM_PROBLEM: {"notes": _TEXTS},
    families.NPM_PACKAGE: {"shadowed": [{"version": str}]},
    families.SKILL_FILES: {"links": _TEXTS, "exactDigests": dict},
    families.MCP_CONFIG: {"filesSince2": _TEXTS},
    families.PYTHON_MODULES: {"unpackaged": _TEXTS, "leftOut": _TEXTS},
    families.PYTHON_PACKAGE: {
        **dict.fromkeys(("name", "summary", "url"), str),
        **dict.fromkeys(("imports", "requires", "extras", "duplicated"), _TEXTS),
        "shadowed": [{"version": str}],
    },
    families.PYTHON_PROBLEM: {"notes": _TEXTS},
    families.PYTHON_PROOF: {"cause": str},
    families.TOOL: _TOOL,
    families.MCP_TOOL: _TOOL,
    families.MCP_SERVER: {"state": str, "rejectedByStrictClients": _TEXTS},
    families.SKILL: {"frontmatter": dict, "problems": _TEXTS, "characters": int, "location": str},
    families.SKILL_INSTRUCTIONS: {
        "text": str,
        "lossyDigest": str,
        "sections": [{"heading": str, "level": int, "characters": int, "digest": str}],
    },
    families.SYSTEM_PACKAGE: {
        "manager": str,
        "architecture": str,
        "sourcePackage": str,
        "sourceVersion": str,
        "alsoInstalled": _TEXTS,
    },
}


def check_details(by_family: dict[str, list[Finding]]) -> None:
    for prefix, findings in by_family.items():
        for key, shape in (*_OF_ANY.items(), *_SHAPES.get(prefix, {}).items()):
            for finding in [each for each in findings if key in each.details]:
                if type(finding.details[key]) is not shape and not _fits(finding.details[key], shape):
                    raise Malformed(f'the detail "{key}" of {finding.id} has the wrong type')


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return type(value) is list and all(_fits(each, shape[0]) for each in value)
    if isinstance(shape, dict):
        return type(value) is dict and all(_fits(value.get(key), each) for key, each in shape.items())
    return type(value) is shape
