"""What a platform would refuse, or silently skip, when the skill is uploaded."""

from __future__ import annotations

import codecs
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from harness_inspector.capture.agent import skill_spec
from harness_inspector.errors import InputError
from harness_inspector.fit.access import is_reference
from harness_inspector.fit.judging import WARNING
from harness_inspector.fit.need import Need
from harness_inspector.fit.sources import Project
from harness_inspector.requirements.verdict import Verdict
from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.agent.skill_text import split_frontmatter, with_line_feeds
from harness_probes.hosts.files import MIB

PLATFORMS = {"copilot-studio": "Copilot Studio", "cowork": "Copilot Cowork", "claude": "Claude"}
_BY_SIGN = {"copilot-studio": "copilot-studio", "copilot-cowork": "cowork", "claude-ai": "claude"}
_EVERYWHERE = {"empty", "encoding", "frontmatter", "YAML", "required field", "field type", "name"}
# The rules whose breach keeps a skill out. Any other gives a warning. Some harnesses load any text at all.
_REFUSED = {
    None: {"empty"},
    "copilot-studio": {*_EVERYWHERE, "byte order mark", "wrapper folder"},
    "cowork": {*_EVERYWHERE, "length", "file count", "size", "path"},
    "claude": {*_EVERYWHERE, "length", "keys", "angle brackets"},
}
_COWORK_PART = re.compile(r"(?!\.|(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[A-Za-z0-9 _.!-]+")

_Breaches = Iterator[tuple[str, str]]  # each a rule, and a sentence


def upload_needs(project: Project, snapshot: Snapshot, platform: str | None) -> Iterator[Need]:
    if not project.skill_file:
        return
    platform = platform or _platform_of(snapshot)
    host = PLATFORMS[platform] if platform else "the specification"
    breaches = [*_of_skill_file(project, platform), *_of_files(project, platform)]
    for rule, sentence in breaches:
        is_refused = rule in _REFUSED[platform]
        found = f"not loaded by {host if platform else 'any harness'}" if is_refused else "may not load"
        verdict = Verdict("fail", found, sentence)
        yield Need("upload", rule, project.skill_file, 0, verdict, "" if is_refused else WARNING)
    if not breaches:
        yield Need("upload", "SKILL.md", project.skill_file, 0, Verdict("pass", f"sound for {host}"))


def _platform_of(snapshot: Snapshot) -> str | None:
    if is_reference(snapshot):
        return "copilot-studio"
    return next((each for sign, each in _BY_SIGN.items() if snapshot.value(families.HARNESS + sign)), None)


def _of_skill_file(project: Project, platform: str | None) -> _Breaches:
    folder, name = posixpath.split(project.skill_file)
    if name != "SKILL.md":
        yield "file name", f"The file is named {name}, not SKILL.md."
    try:
        data = project.read(project.skill_file)
        text = with_line_feeds(data.decode("utf-8-sig"))
    except InputError as error:
        yield "size", str(error)
        return
    except UnicodeDecodeError:
        yield "encoding", "It is not UTF-8. Save it as UTF-8 without a byte order mark."
        return
    if data.startswith(codecs.BOM_UTF8):
        yield "byte order mark", "It starts with a byte order mark. Save it as UTF-8 without one."
    frontmatter, _ = split_frontmatter(text)
    if not text.strip():
        yield "empty", "The file is empty."
    elif frontmatter is None:
        yield "frontmatter", "There is no frontmatter between two lines of ---."
    else:
        try:
            fields = skill_spec.fields_of(frontmatter)
        except InputError as error:
            yield "YAML", skill_spec.yaml_problem(error)
            return
        # At a zip's root, or in the working folder, the path does not name the skill.
        is_unnamed = folder in (project.archive, "", "..")
        own = str(fields.get("name") or "").strip() if is_unnamed else posixpath.basename(folder)
        yield from skill_spec.breaches(fields, own)
        yield from _of_fields(fields, platform)


def _of_fields(fields: dict[str, Any], platform: str | None) -> _Breaches:
    name, description = (str(fields.get(key) or "").strip() for key in ("name", "description"))
    if platform == "copilot-studio" and "\n" in description:
        # Skills in Microsoft's own gallery have such descriptions, so this only warns.
        yield (
            "description lines",
            "A description of several lines is reported to be skipped. Write it on one.",
        )
    if platform == "claude":
        if re.search("[<>]", description):
            yield "angle brackets", "The description has < or >."
        if len(description) > 200:
            yield (
                "long description",
                f"The description has {len(description):,} characters. A limit of 200 is reported.",
            )
        if re.search("claude|anthropic", name):
            yield "reserved name", "A name with claude or anthropic in it is reported to be refused."


def _of_files(project: Project, platform: str | None) -> _Breaches:
    folder = posixpath.dirname(project.skill_file)
    others = [each for each in project.files if each != project.skill_file]
    is_at_root = folder == project.archive
    is_wrapped = platform == "copilot-studio" and project.archive and not is_at_root
    if is_wrapped and posixpath.dirname(folder).endswith("/skills"):
        yield "collection", "The zip is a plugin or a collection. Upload this skill in a zip of its own."
    elif is_wrapped:
        yield (
            "wrapper folder",
            "SKILL.md is not at the root of the zip. Zip the folder's contents, not the folder.",
        )
    elif platform == "cowork":
        sizes = [_size(project, each) for each in others]
        if len(others) > 20:
            yield "file count", f"It has {len(others):,} files beside SKILL.md, over the limit of 20."
        if max(sizes, default=0) > 5 * MIB or sum(sizes) > 10 * MIB:
            yield "size", "Its files are over the limit of 5 MB each, or of 10 MB in all."
        paths = (each[len(folder) :].lstrip("/") for each in others)
        odd = next((each for each in paths if not all(map(_COWORK_PART.fullmatch, each.split("/")))), None)
        if odd:
            yield (
                "path",
                f"{odd} is a dotfile, has a reserved name, or has a sign other than _.!- in its path.",
            )
    elif platform == "claude":
        if project.archive and is_at_root:
            yield (
                "no top folder",
                "SKILL.md is at the root of the zip. Claude asks for one folder that holds it.",
            )
        if len(project.files) > 200:
            yield "file count", f"It has {len(project.files):,} files. A limit of 200 is reported."
        if sum(_size(project, each) for each in others) > 30 * MIB:
            yield "size", "Its files are over the reported limit of 30 MB."
        if any(each.lower().endswith(".zip") for each in others):
            yield "nested zip", "It holds a zip, which is reported to be refused."


def _size(project: Project, file: str) -> int:
    try:
        return project.size(file)
    except OSError:  # a link that leads nowhere
        return 0
