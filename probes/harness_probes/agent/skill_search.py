"""Every SKILL.md in an image or root, whether or not a known harness would look there."""

from __future__ import annotations

import posixpath
from typing import Any

from harness_probes import families
from harness_probes.agent.places import Location
from harness_probes.agent.skill_files import DIGEST_LENGTH
from harness_probes.agent.skill_folder import Skill
from harness_probes.details import Details
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, observed
from harness_probes.redact import scrub
from harness_probes.survey import survey


def probe(host: Host) -> Findings:
    yield from survey(host).gaps
    folders: dict[str, dict[str, Any]] = {}
    withheld: dict[str, list[str]] = {}
    commands, skills = set(survey(host).command_files), set()
    for path in host.in_reading_order(sorted(commands.union(survey(host).skill_files))):
        try:
            if not host.is_file(path):
                continue
            skill = Skill(host, Location(path, path, "disk"))
            digest = skill.digest()  # it raises if the file, and so the skill's name, could not be read
        except OSError as error:
            yield host.unreadable(error)
            continue
        folder, file = posixpath.split(scrub(path))
        if path in commands and file.lower() != "skill.md":
            name, bundled = file.removesuffix(".md"), {}
        else:
            name, bundled, file = skill.name, _bundled(skill), "SKILL.md"
            skills.add(name)
        files = {**bundled, file: digest[:DIGEST_LENGTH]}
        folders.setdefault(name, {})[folder] = dict(sorted(files.items()))
        unread = withheld.setdefault(name, [])
        unread += [f"{folder}/{each}" for each in files if files[each] is None]
        if skill.has_credentials:
            unread.append(f"credentials in {folder}/{file}")
    for name, found in folders.items():
        details = Details(withheld=sorted(withheld[name]), since=None if name in skills else 2)
        yield observed(families.SKILL_PLACES + name, dict(sorted(found.items())), details=details)


def _bundled(skill: Skill) -> dict[str, str | None]:
    try:
        return skill.files().digests
    except OSError:  # the skill is there all the same
        return {"*": None}
