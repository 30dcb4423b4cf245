"""Skills on disk, merged with those that the agent reports."""

from __future__ import annotations

from typing import Iterator

from harness_probes import families
from harness_probes.agent import reported
from harness_probes.agent.places import Location, locate
from harness_probes.agent.skill_folder import NOT_CONTENT, Skill
from harness_probes.host import Host
from harness_probes.model import Findings, Gap, not_visible, observed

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
_DEEPEST = 6
_MOST_FOLDERS = 10_000
_NOT_ON_DISK = "The agent named this skill, and its folder was not found. Name where it is with --skills-dir."


def probe(host: Host) -> Findings:
    named = [Location(each, each, f"folder {host.tilde(each)}") for each in host.request.skills_dirs]
    locations = [*locate(host, _FOLDERS), *named]
    unread = {each.place for each in named if not host.shows(each.path)}
    yield from (Gap(f"There is no {place}. Check --skills-dir.") for place in sorted(unread))

    skills: dict[str, Skill] = {}  # by real path, since harnesses link to each other's folders
    places: dict[str, set[str]] = {}
    for location in locations:
        for found in _search(host, location.path):
            if isinstance(found, Gap):
                unread.add(location.place)
                yield found
                continue
            real = host.realpath(found[0])
            skills[real] = skills.get(real) or Skill(host, *found)
            places.setdefault(skills[real].name, set()).add(location.place)

    by_name: dict[str, list[Skill]] = {}
    for skill in skills.values():
        by_name.setdefault(skill.name, []).append(skill)
    told = reported.items(host, "skills")
    for name, (skill, *copies) in by_name.items():
        on_disk = sorted(places[name])
        skill.problems += [f"{each.details['location']} has the same name." for each in copies]
        seen_in = on_disk + [reported.AGENT] * (name in told)
        yield observed(families.SKILL + name, True, seenIn=seen_in, problems=skill.problems, **skill.details)
        yield skill.instructions(on_disk)
        yield skill.files(on_disk)
    for name in told.keys() - by_name.keys():
        yield observed(families.SKILL + name, True, "agent-reported", seenIn=[reported.AGENT], **told[name])
        yield from (not_visible(f"skill.{part}:{name}", _NOT_ON_DISK) for part in ("instructions", "files"))
    yield from reported.conclude(host, "skills", sorted({each.place for each in locations} - unread))


def _search(host: Host, root: str) -> Iterator[tuple[str, str] | Gap]:
    """Each folder with a SKILL.md, and that file's name. A skill's own folders hold no further skills."""
    level, seen = [root], set()
    for _ in range(_DEEPEST + 1):
        below = []
        for folder in level:
            try:
                names = host.names(folder)
            except OSError as error:
                yield host.unreadable(error)
                continue
            file_name = next((name for name in names if name.lower() == "skill.md"), None)
            if file_name:
                yield folder, file_name
            # A stray SKILL.md at the top must not hide the skills beside it.
            if (folder == root or not file_name) and names and host.realpath(folder) not in seen:
                seen.add(host.realpath(folder))
                below += [f"{folder}/{name}" for name in names if name not in NOT_CONTENT]
            if len(seen) > _MOST_FOLDERS:
                yield Gap(f"{root} has more than the limit of {_MOST_FOLDERS} folders. Name a narrower one.")
                return
        level = below
