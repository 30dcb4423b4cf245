"""Why something is not known, and what to say to the agent or to run in order to find out."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from harness_inspector.document.model import Code
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.agent.details import SkillDetails
from harness_probes.model import family
from harness_probes.registry import PROBES, Probe

_BY_ID = {id: probe for probe in PROBES for id in (probe.id, *probe.covers)}
_AGENTS_LISTS = (families.TOOL, families.SKILL, families.MCP_SERVER, families.MCP_TOOL)
ONLY_IN_IMAGES = (
    families.PYTHON_ENVIRONMENT,
    families.CONDA_ENVIRONMENT,
    families.NPM_FOLDER,
    families.SKILL_PLACES,
    families.MCP_PLACES,
    families.COMMAND_STARTS,
    families.IMAGE_USER,
)
_CHAT_HARNESSES = ("copilot-studio", "copilot-cowork", "claude-ai", "chatgpt")
# What to ask an agent for, by the last option that a command would need.
_REQUESTS = {
    "": "Inspect the harness.",
    "--tools": "Inspect the harness, and include all your tools with their parameters, your skills and MCP servers.",
    "--active-safe": "Inspect the harness with the active checks.",
    "--prove": "Inspect the harness with the active checks, and prove that the libraries work.",
    "--skill-text": "Inspect the harness, and keep the full text of each skill.",
}
_ANY_IMAGE = Code("harness-inspector capture --image NAME")


def how_to_find_out(snapshot: Snapshot, id: str) -> str:
    """For an id or a family's prefix. It is empty if the snapshot does know."""
    return "".join(explained(snapshot, id))


def explained(snapshot: Snapshot, id: str) -> list[str]:
    """The same as a line of a document, with the part to copy marked."""
    finding = snapshot.lookup(id)
    if finding is None or finding.status == "observed":
        return []
    # A probe that did not finish leaves a finding under its own id.
    records = snapshot.covers(id) or [each for each in snapshot.probes if each.id == id]
    covered = [cover for each in records if each.id == id for cover in each.covers]
    probe = next((_BY_ID[each] for each in (id, family(id), *covered) if each in _BY_ID), None)
    options, reason = _options(probe), finding.reason or "It was not seen."
    is_whole_probe = id not in snapshot.by_id or bool(covered)
    is_live = snapshot.target.get("kind") not in ("image", "root")
    if probe and probe.covers[0] in ONLY_IN_IMAGES and is_live:
        return ["Only the sandbox's image shows this. Whoever has that image can run: ", _ANY_IMAGE]
    if probe and probe.safety == "active-safe" and snapshot.target.get("kind") == "root":
        return ["It has to be tried, and files alone cannot be run. ", *next_step(snapshot, options)]
    if snapshot.is_package_list:
        return [f"{reason} To find out, run this in that environment: ", Code("harness-inspector capture")]
    if snapshot.is_compact:
        why = "A compact record leaves this out."
    elif not records or snapshot.imported:
        why = "This snapshot did not look."
    elif probe and probe.id in snapshot.options.get("skip", ()):
        why = "This capture was told to leave it out."
    elif probe and probe.safety == "active-safe" and any(each.outcome == "skipped" for each in records):
        why = "That has to be tried, and this capture did not try."
    elif "--tools" in options and is_whole_probe and any(each.outcome == "not-visible" for each in records):
        why = "Only the agent knows its full list, and did not give it."
    elif finding.status == "not-visible":
        return [reason]  # the same capture would see no more
    else:
        return [f"{reason} ", *next_step(snapshot, options, "To look again")]
    return [f"{why} ", *next_step(snapshot, options)]


def next_step(snapshot: Snapshot, options: Sequence[str], purpose: str = "To find out") -> list[str]:
    """How to capture the same target with these options."""
    if is_from_an_agent(snapshot):
        return [f"{purpose}, say to the agent: ", Code(_REQUESTS[options[-1] if options else ""])]
    if "--active-safe" in options and snapshot.target.get("kind") == "root":
        return [f"{purpose}, load it as an image and run: ", Code(" ".join([_ANY_IMAGE, *options]))]
    words = ["harness-inspector capture", *_target_options(snapshot), *options]
    if "--tools" in options:
        return [
            f"{purpose}, save the agent's list as tools.json and run: ",
            Code(" ".join([*words, "tools.json"])),
        ]
    return [f"{purpose}, run: ", Code(" ".join(words))]


def is_from_an_agent(snapshot: Snapshot) -> bool:
    """Whether its reader reaches the sandbox by chat, and not by a shell."""
    kind = snapshot.imported.get("target") or snapshot.target.get("kind")
    if kind in ("python", "via", "image", "root"):
        return False
    return (
        bool(snapshot.imported)
        or any(each.read(SkillDetails).self for each in snapshot.families.get(families.SKILL, ()))
        or any(snapshot.value(families.HARNESS + name) for name in _CHAT_HARNESSES)
    )


def _options(probe: Probe | None) -> list[str]:
    if probe and probe.safety == "active-safe":
        return ["--active-safe", "--prove"] if probe.needs_prove else ["--active-safe"]
    return ["--tools"] if probe and probe.covers[0] in _AGENTS_LISTS else []


def _target_options(snapshot: Snapshot) -> list[str]:
    target = snapshot.target
    kind = snapshot.imported.get("target") or target.get("kind")
    words = []
    if kind == "via":  # only the command's first word is recorded
        words.append(f"--via {shlex.quote(target.get('name', 'COMMAND') + ' ...')}")
    elif kind in ("python", "image", "root"):
        words.append(f"--{kind} {_quoted(target.get('name', 'NAME' if kind == 'image' else 'PATH'))}")
    words += [f"--{key} {_quoted(target[key])}" for key in ("python", "platform", "tag") if key in target]
    return words + [f"--skills-dir {_quoted(each)}" for each in snapshot.options.get("skillsDirs", ())]


def _quoted(path: str) -> str:
    """A shell expands `~` only outside quotes."""
    return "~/" + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)
