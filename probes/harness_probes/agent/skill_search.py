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
    for path in host.in_reading_order(survey(host).skill_files):
        try:
            if not host.is_file(path):
                continue
            skill = Skill(host, Location(path, path, "disk"))
            digest = skill.digest()  # it raises if the file, and so the skill's name, could not be read
        except OSError as error:
            yield host.unreadable(error)
            continue
        folder = scrub(posixpath.dirname(path))
        files = {**_bundled(skill), "SKILL.md": digest[:DIGEST_LENGTH]}
        folders.setdefault(skill.name, {})[folder] = dict(sorted(files.items()))
        unread = withheld.setdefault(skill.name, [])
        unread += [f"{folder}/{name}" for name, each in files.items() if each is None]
        if skill.has_credentials:
            unread.append(f"credentials in {folder}/SKILL.md")
    for name, found in folders.items():
        yield observed(
            families.SKILL_PLACES + name,
            dict(sorted(found.items())),
            details=Details(withheld=sorted(withheld[name])),
        )


def _bundled(skill: Skill) -> dict[str, str | None]:
    try:
        return skill.files().digests
    except OSError:  # the skill is there all the same
        return {"*": None}
