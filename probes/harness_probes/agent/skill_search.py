"""Every SKILL.md in an image or root, whether or not a known harness would look there."""

from __future__ import annotations

import posixpath

from harness_probes import families
from harness_probes.agent.places import Location
from harness_probes.agent.skill_folder import Skill
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings, observed
from harness_probes.redact import scrub
from harness_probes.survey import survey


def probe(host: Host) -> Findings:
    yield from survey(host).gaps
    folders: dict[str, list[str]] = {}
    for path in host.in_reading_order(survey(host).skill_files):
        try:
            if not host.is_file(path):
                continue
            skill = Skill(host, Location(path, path, "disk"))
            skill.digest()  # it raises if the file, and so the skill's name, could not be read
        except OSError as error:
            yield host.unreadable(error)
            continue
        folders.setdefault(skill.name, []).append(scrub(posixpath.dirname(path)))
    for name, found in folders.items():
        yield observed(families.SKILL_PLACES + name, sorted(found))
