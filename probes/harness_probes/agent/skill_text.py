"""Pure parsers for a SKILL.md."""

from __future__ import annotations

import hashlib
import re

from harness_probes.agent.details import Section
from harness_probes.redact import REDACTED, scrub


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_credentials(text: str) -> str:
    """The text to take a digest of. Whoever knows the rest could test guesses at a password against it."""
    return "\n\n".join(map(_paragraph_without_credentials, text.split("\n\n")))


def _paragraph_without_credentials(text: str) -> str:
    """Scrubbing also cuts harmless queries off URLs, so a paragraph with no credential is kept whole."""
    scrubbed = scrub(text)
    lost_a_login = scrubbed.count("@") < text.count("@")
    return scrubbed if lost_a_login or scrubbed.count(REDACTED) > text.count(REDACTED) else text


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def split_frontmatter(text: str) -> tuple[str | None, str]:
    match = re.match(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", text, re.DOTALL | re.MULTILINE)
    return (match[1], text[match.end() :]) if match else (None, text)


def declared_name(frontmatter: str) -> str | None:
    """Read by line, so that a skill whose YAML is broken keeps its name."""
    match = re.search(
        r"""^["']?name["']?:\s+(?:[>|]-?\s+)?["']?([\w][\w .-]{0,200})["']?[ \t]*(?:#.*)?$""",
        frontmatter,
        re.MULTILINE,
    )
    return match[1].strip() if match else None


def outline(frontmatter: str | None, body: str, has_credentials: bool) -> list[Section]:
    """Each section's heading, length and digest."""
    return [_section(*each, has_credentials) for each in sections(frontmatter, body)]


def sections(frontmatter: str | None, body: str) -> list[tuple[int, str, str]]:
    """Each section's level, heading and text. A `#` inside a code fence starts none."""
    starts = [(0, 0, "(start)")]
    fence = ""
    for match in re.finditer(r"^ {0,3}(?:(`{3,}|~{3,})(.*)|(#{1,6})[ \t](.*))", body, re.MULTILINE):
        marks, rest, hashes, heading = match.groups()
        if marks and not fence:
            fence = "" if marks[0] in rest and marks[0] == "`" else marks
        elif marks and marks.startswith(fence) and not rest.strip():
            fence = ""
        elif hashes and not fence:
            starts.append((match.start(), len(hashes), heading.strip()))
    ends = [start for start, _, _ in starts[1:]] + [len(body)]
    found = [(0, "(frontmatter)", frontmatter or "")]
    found += [(level, heading, body[start:end]) for (start, level, heading), end in zip(starts, ends)]
    return [each for each in found if each[2].strip()]


class _WithheldSection(Section):
    withheld: bool


def _section(level: int, heading: str, text: str, may_have_credentials: bool) -> Section:
    digested = without_credentials(text) if may_have_credentials else text
    section: Section = {
        "heading": scrub(heading)[:200],
        "level": level,
        "characters": len(text),
        "digest": text_digest(digested.strip())[:12],
    }
    return section if digested == text else _WithheldSection(**section, withheld=True)
