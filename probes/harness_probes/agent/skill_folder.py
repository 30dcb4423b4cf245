"""Reads one skill's folder. Nothing in it is run."""

from __future__ import annotations

import codecs
import posixpath
from typing import Any

from harness_probes import families
from harness_probes.agent import skill_text
from harness_probes.agent.details import SkillDetails, SkillPartDetails
from harness_probes.agent.places import Location
from harness_probes.agent.skill_files import DEPENDENCIES, DIGEST_LENGTH, LITTER, BundledFiles
from harness_probes.hosts.passive import Host
from harness_probes.model import Finding, observed, unverified
from harness_probes.redact import scrub, without_random_words

NOT_CONTENT = (*LITTER, *DEPENDENCIES)
# Starts the path of a file in which a further skill of the same name differs from the first.
COPY = "(copy "

_OWN_NAME = "harness-inspector"
_CREDENTIALS = "credentials in SKILL.md"


class Skill:
    def __init__(self, host: Host, file: Location) -> None:
        self._host, self.since, self.path = host, file.since, file.path
        self._folder, self._file_name = posixpath.split(file.path)
        self._text = self._digested = self._lossy = ""
        self._unreadable: OSError | None = None
        self.name = self.folder_name = posixpath.basename(self._folder)
        self.problems = []
        if self._file_name != "SKILL.md":
            self.problems.append(f"The file is named {self._file_name}, not SKILL.md.")
        self.details = SkillDetails(location=host.tilde(file.path))
        try:
            self._read(host.read(file.path) or b"")
        except OSError as error:
            self._unreadable = error
            self.problems.append(host.tilde(host.unreadable(error).reason))

    def _read(self, data: bytes) -> None:
        if data.startswith(codecs.BOM_UTF8):
            self.problems.append("It starts with a byte order mark, for which Copilot Studio skips a skill.")
        # Bytes that are not UTF-8 stay apart as escapes, so that a change from one to another shows.
        self._text = skill_text.with_line_feeds(data.decode("utf-8-sig", "backslashreplace"))
        self._lossy = skill_text.with_line_feeds(data.decode("utf-8-sig", "replace"))
        if self._lossy != self._text:
            self.problems.append("It is not UTF-8.")
        self._digested = skill_text.without_credentials(self._text)
        frontmatter, _ = skill_text.split_frontmatter(self._text)
        self.name = scrub(skill_text.declared_name(frontmatter or "") or self.name)
        if frontmatter is None:
            self.problems.append("line 1: There is no frontmatter between two lines of ---.")
        self.details.characters, self.details.lines = len(self._lossy), len(self._text.splitlines())
        self.details.rawFrontmatter = "" if frontmatter is None else scrub(frontmatter or "\n")
        self.details.self = self.name == _OWN_NAME and self._host.is_visible(f"{self._folder}/scripts/run.py")

    @property
    def has_credentials(self) -> bool:
        return self._digested != self._text

    def digest(self) -> str:
        if self._unreadable:
            raise self._unreadable
        return skill_text.text_digest(self._digested)

    def instructions(self, seen_in: list[str]) -> Finding:
        id = families.SKILL_INSTRUCTIONS + self.name
        if self._unreadable:
            return unverified(id, self._host.unreadable(self._unreadable).reason)
        is_lossy = self._lossy != self._text and not self.has_credentials
        details = SkillPartDetails(
            seenIn=seen_in,
            since=self.since,
            withheld=[_CREDENTIALS] if self.has_credentials else (),
            sections=skill_text.outline(*skill_text.split_frontmatter(self._text), self.has_credentials),
            lossyDigest=f"sha256:{skill_text.text_digest(self._lossy)}" if is_lossy else None,
            text=without_random_words(scrub(self._text)) if self._host.request.skill_text else None,
        )
        return observed(id, f"sha256:{self.digest()}", details=details)

    def files(self) -> BundledFiles:
        return BundledFiles(self._host, self._folder, self._file_name)


def files_finding(host: Host, skill: Skill, copies: list[Skill], seen_in: list[str]) -> Finding:
    id = families.SKILL_FILES + skill.name
    try:
        files = skill.files()
        value: dict[str, Any] = dict(files.digests)
        withheld = []
        for number, copy in enumerate(copies, start=2):
            prefix = f"{COPY}{number})/"
            value.update({prefix + path: each for path, each in _differences(skill, files, copy).items()})
            if copy.has_credentials:
                withheld.append(f"{_CREDENTIALS} of copy {number}")
    except OSError as error:
        return unverified(id, host.unreadable(error).reason)
    details = SkillPartDetails(
        seenIn=seen_in,
        since=skill.since,
        withheld=sorted(path for path in value if value[path] is None) + withheld,
        links=sorted(files.links),
        exactDigests=files.exact,
    )
    return observed(id, dict(sorted(value.items())), details=details)


def _differences(skill: Skill, files: BundledFiles, copy: Skill) -> dict[str, Any]:
    """A harness may load either copy, so a change to either counts. False is a file that the copy lacks."""
    first = {**files.digests, "SKILL.md": skill.digest()[:DIGEST_LENGTH]}
    other = {**copy.files().digests, "SKILL.md": copy.digest()[:DIGEST_LENGTH]}
    return {
        path: other.get(path, False)
        for path in {*first, *other}
        if first.get(path, False) != other.get(path, False)
    }
