"""Skills on disk, merged with those that the agent reports."""

from __future__ import annotations

import posixpath
from typing import Iterator

from harness_probes import families
from harness_probes.agent import reported
from harness_probes.agent.details import SkillDetails
from harness_probes.agent.places import MANAGED_CLAUDE, MANAGED_OPENCODE, Location, expand, locate
from harness_probes.agent.skill_folder import NOT_CONTENT, Skill, files_finding
from harness_probes.agent.skill_switches import is_denied, is_switched_off
from harness_probes.agent.tools import part_finding
from harness_probes.details import Details
from harness_probes.encoding import well_formed
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, Gap, not_visible, observed, unverified
from harness_probes.redact import scrub

_IN_PROJECT_AND_HOME = (".agents", ".claude", ".codex", ".cursor", ".gemini")
_FOLDERS = (
    "/app/skills",
    "/mnt/skills",
    "/mnt/user-config/skills",
    "/mnt/user-config/.claude/skills",
    "/opt/workspace-config/.claude/skills",
    "/etc/codex/skills",
    *(f"{start}{name}/skills" for start in ("~/", "") for name in _IN_PROJECT_AND_HOME),
    "~/.copilot/skills",
    "~/.config/opencode/skills",
    "~/.config/opencode/skill",
    ".github/skills",
    ".opencode/skills",
    ".opencode/skill",
)
_FOLDERS_SINCE_2 = (
    "/opt/workspace-config/.github/skills",
    *(f"{folder}/.claude/skills" for folder in MANAGED_CLAUDE),
    *(f"{folder}/skills" for folder in MANAGED_OPENCODE),
    "~/.gemini/extensions/*/skills",
)
_NAMED = "folder "  # starts the place of a --skills-dir
_DEEPEST = 40
_DEEPEST_IN_VERSION_1 = 6
_MOST_FOLDERS = 10_000
_NOT_LOADED = "It is on disk, but the agent does not list it."
_SWITCHED_OFF = "Its harness's settings switch it off."
_NOT_ON_DISK = "The agent named this skill, and its folder was not found. Name where it is with --skills-dir."


def probe(host: Host) -> Findings:
    named = [Location(each, each, _NAMED + host.tilde(each)) for each in host.request.skills_dirs]
    documented = [*locate(host, _FOLDERS), *locate(host, _FOLDERS_SINCE_2, since=2)]
    unread = {each.place for each in named if not host.is_visible(each.path)}
    yield from (Gap(f"There is no {place}. Check --skills-dir.") for place in sorted(unread))

    roots = []
    for location in documented:
        try:
            roots += expand(host, location)
        except OSError as error:
            unread.add(location.place)
            yield host.unreadable(error)
    found = []
    for root in [*roots, *named]:
        for each in _search(host, root):
            if isinstance(each, Gap):
                unread.add(root.place)
                yield each
            else:
                found.append(each)

    skills: dict[str, Skill] = {}  # by real path, since harnesses link to each other's folders
    places: dict[str, set[str]] = {}
    folders: dict[str, set[str]] = {}
    locations: dict[str, list[Location]] = {}
    # The first copy of a skill stands for it, so searching more places must not put another first.
    for file in sorted(found, key=lambda each: each.since or 1):
        real = host.realpath(posixpath.dirname(file.path))
        skills[real] = skills.get(real) or Skill(host, file)
        places.setdefault(skills[real].name, set()).add(file.place)
        folders.setdefault(skills[real].name, set()).add(scrub(file.path.split("/")[-2]))
        locations.setdefault(skills[real].name, []).append(file)

    by_name: dict[str, list[Skill]] = {}
    for skill in skills.values():
        by_name.setdefault(skill.name, []).append(skill)
    told = reported.items(host, "skills")
    for name, (skill, *copies) in by_name.items():
        on_disk = sorted(places[name])
        skill.problems += [
            f"{each.details.location} has the same name. It is copy {number}."
            for number, each in enumerate(copies, start=2)
        ]
        details = SkillDetails(
            seenIn=[*on_disk, reported.AGENT] if name in told else on_disk,
            since=None if name in told else skill.since,
            problems=skill.problems,
            otherFolders=sorted(folders[name] - {skill.folder_name}),
            **vars(skill.details),
        )
        yield observed(families.SKILL + name, True, details=details)
        yield skill.instructions(on_disk)
        yield files_finding(host, skill, copies, on_disk)
        yield from _location(name, [each for each in locations[name] if not each.place.startswith(_NAMED)])
        id = families.SKILL_PROBLEM + name
        if all(each.details.characters == 0 for each in (skill, *copies)):
            yield reported.problem(id, on_disk, "empty", "Its SKILL.md is empty.", False)
        elif name not in told and all(is_switched_off(host, name, each.path) for each in (skill, *copies)):
            yield reported.problem(id, on_disk, "disabled", _SWITCHED_OFF, False)
        # An agent may not think of counting the skill that it is following.
        elif not skill.details.self and reported.leaves_out(host, "skills", name, skill.folder_name):
            yield reported.problem(id, on_disk, "not-loaded", _NOT_LOADED, True)
        elif name not in told and all(
            is_switched_off(host, name, each.path) or is_denied(host, name, each.written)
            for each in locations[name]
        ):
            yield reported.problem(id, on_disk, "disabled", _SWITCHED_OFF, False, since=3)
        elif name not in told and all(doubts := [*map(_doubt_of_loading, locations[name])]):
            yield unverified(id, doubts[0])
    for name in (each for each in told if "failure" in told[each]):
        note = f"The agent says: {told[name]['failure']}."
        yield reported.problem(families.SKILL_PROBLEM + name, [], "not-loaded", note, True)
    for name in (each for each in told if "description" in told[each]):
        yield part_finding(families.SKILL_DESCRIPTION + name, "description", told[name])
    for name in told.keys() - by_name.keys():
        details = SkillDetails(
            seenIn=[reported.AGENT], **{key: each for key, each in told[name].items() if key != "failure"}
        )
        yield observed(families.SKILL + name, True, "agent-reported", details=details)
        for part in (families.SKILL_INSTRUCTIONS, families.SKILL_FILES):
            yield not_visible(part + name, _NOT_ON_DISK)
    searched = {each.place for each in [*documented, *named]} - unread
    yield from reported.conclude(host, "skills", sorted(searched))


def _location(name: str, files: list[Location]) -> Findings:
    """The folder decides which harnesses load a skill."""
    if files:
        details = Details(seenIn=sorted({each.place for each in files}))
        written = sorted({scrub(well_formed(each.written)) for each in files})
        yield observed(families.SKILL_LOCATION + name, written, details=details)


def _doubt_of_loading(file: Location) -> str:
    if not file.path.endswith("/SKILL.md"):
        return "Its file is not named SKILL.md in capitals, so a harness may not load it. Rename the file."
    if not file.place.startswith(_NAMED) and file.written.partition(".claude/skills/")[2].count("/") > 1:
        return "It lies deeper than .claude/skills/NAME, where Claude Code does not look. Move it up."
    return ""


def _search(host: Host, root: Location) -> Iterator[Location | Gap]:
    """Each SKILL.md. A skill's own folders hold no further skills."""
    level, seen = [root.path], set()
    for depth in range(_DEEPEST + 1):
        since = 2 if depth > _DEEPEST_IN_VERSION_1 else root.since
        below = []
        for folder in level:
            try:
                names = host.names(folder)
            except OSError as error:
                yield host.unreadable(error)
                continue
            file_name = next((name for name in names if name.lower() == "skill.md"), None)
            if file_name:
                path = f"{folder}/{file_name}"
                yield Location(path, root.written + path[len(root.path) :], root.place, since)
            # A stray SKILL.md at the top must not hide the skills beside it.
            if (depth == 0 or not file_name) and names and host.realpath(folder) not in seen:
                seen.add(host.realpath(folder))
                below += [f"{folder}/{name}" for name in names if name not in NOT_CONTENT]
            if len(seen) > _MOST_FOLDERS:
                yield Gap(
                    f"{root.path} has more than the limit of {_MOST_FOLDERS} folders. Name a narrower one."
                )
                return
        if not below:
            return
        level = below
    yield Gap(
        f"{root.path} goes deeper than the limit of {_DEEPEST} folders. Name a deeper one with --skills-dir."
    )
