"""Reads one skill's folder. Nothing in it is run."""

from __future__ import annotations

import codecs
import hashlib
import posixpath
from stat import S_ISDIR, S_ISREG
from typing import Any

from harness_probes import families
from harness_probes.agent import skill_text
from harness_probes.host import FILE_LIMIT, Host
from harness_probes.model import Finding, observed, unverified
from harness_probes.redact import scrub, well_formed

NOT_CONTENT = ("__pycache__", ".git", "node_modules", ".venv", ".DS_Store")

_OWN_NAME = "harness-inspector"
_MOST_FILES = 5000
_CREDENTIAL_HINTS = (
    ".env",
    "credential",
    "secret",
    "token.",
    "tokens.",
    "auth.json",
    ".pem",
    ".key",
    "id_rsa",
    ".netrc",
    ".npmrc",
)


class Skill:
    def __init__(self, host: Host, folder: str, file_name: str) -> None:
        self._host, self._folder, self._file_name = host, folder, file_name
        self._text: str | None = None
        self._unreadable = ""
        self.name = posixpath.basename(folder)
        self.problems = [f"The file is named {file_name}, not SKILL.md."] * (file_name != "SKILL.md")
        self.details: dict[str, Any] = {"location": host.tilde(f"{folder}/{file_name}")}
        try:
            self._read(host.read(f"{folder}/{file_name}") or b"")
        except OSError as error:
            self._unreadable = host.unreadable(error).reason
            self.problems.append(host.tilde(self._unreadable))

    def _read(self, data: bytes) -> None:
        if data.startswith(codecs.BOM_UTF8):
            self.problems.append("It starts with a byte order mark, for which Copilot Studio skips a skill.")
        self._text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
        if "\ufffd" in self._text and "\ufffd".encode() not in data:
            self.problems.append("It is not UTF-8.")
        self._frontmatter, self._body = skill_text.split_frontmatter(self._text)
        self.name = scrub(skill_text.declared_name(self._frontmatter or "") or self.name)
        if self._frontmatter is None:
            self.problems.append("line 1: There is no frontmatter between two lines of ---.")
        self.details.update(
            characters=len(self._text),
            lines=len(self._text.splitlines()),
            # The probes have no YAML parser. Whoever receives this reads it, and takes it out.
            rawFrontmatter=self._frontmatter is not None and scrub(self._frontmatter or "\n"),
            self=self.name == _OWN_NAME and self._host.shows(f"{self._folder}/scripts/run.py"),
        )

    def instructions(self, seen_in: list[str]) -> Finding:
        id = families.SKILL_INSTRUCTIONS + self.name
        if self._text is None:
            return unverified(id, self._unreadable)
        return observed(
            id,
            f"sha256:{skill_text.text_digest(self._text)}",
            seenIn=seen_in,
            sections=skill_text.outline(self._frontmatter, self._body),
            text=self._host.request.skill_text and scrub(self._text),
        )

    def files(self, seen_in: list[str]) -> Finding:
        id = families.SKILL_FILES + self.name
        try:
            return observed(id, self._file_digests(), seenIn=seen_in)
        except OSError as error:
            return unverified(id, self._host.unreadable(error).reason)

    def _file_digests(self) -> dict[str, str]:
        host, digests, pending, count = self._host, {}, [""], 0
        real = host.realpath(self._folder)
        while pending:
            folder = pending.pop()
            for name in host.names(f"{real}/{folder}"):
                relative, path = folder + name, f"{real}/{folder}{name}"
                count += 1
                if count > _MOST_FILES:
                    raise OSError(0, f"it holds more than the limit of {_MOST_FILES} files", self._folder)
                if name in NOT_CONTENT or relative == self._file_name:
                    continue
                mode = host.mode(path)
                # A link could lead to anything on the machine, or round in a circle.
                if host.is_link(path):
                    digests[relative] = "a link"
                elif S_ISDIR(mode):
                    pending.append(f"{relative}/")
                elif not S_ISREG(mode) or (
                    any(hint in name.lower() for hint in _CREDENTIAL_HINTS)
                    and not name.endswith((".md", ".py"))
                ):
                    digests[relative] = "not read"
                else:
                    data = host.head(path, FILE_LIMIT + 1) or b""
                    digests[relative] = (
                        hashlib.sha256(data).hexdigest()[:12]
                        if len(data) <= FILE_LIMIT
                        else "too large to read"
                    )
        return {well_formed(name): digests[name] for name in sorted(digests)}
