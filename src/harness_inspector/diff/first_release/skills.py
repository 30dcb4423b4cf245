"""How release 0.1.0 recorded skills and MCP servers.

A compact record has only a digest of a value, so a new finding is turned back into what 0.1.0 would have written.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from harness_inspector.snapshot.model import Snapshot, is_digest
from harness_inspector.snapshot.values import digest
from harness_probes import families
from harness_probes.agent.details import ServerDetails, SkillPartDetails
from harness_probes.agent.mcp_files import CLAUDE_STATE, FILES
from harness_probes.agent.skill_folder import COPY
from harness_probes.details import Details
from harness_probes.model import Finding
from harness_probes.redact import REDACTED

_CREDENTIAL_HINTS = ".env credential secret token. tokens. auth.json .pem .key id_rsa .netrc .npmrc"
_SERVER_FIELDS = ("transport", "program", "host", "variables", "headers", "disabled")
# Far more than the files that 0.1.0 read can give. Only an edited snapshot has more.
_MOST_READINGS = 4096


def explains(earlier: Finding | None, later: Finding | None, earlier_snapshot: Snapshot) -> bool:
    if earlier is None:
        return later is not None and _may_have_been_redacted(later.id, earlier_snapshot)
    if later is None:
        return REDACTED in earlier.id or _was_an_opencode_setting(earlier.id, earlier_snapshot)
    row = families.of(later.id)
    if row is families.SKILL_INSTRUCTIONS:
        return _same_instructions(earlier, later)
    if not isinstance(later.value, dict):
        return False
    if row is families.SKILL_FILES:
        return _same_files(earlier, later)
    return row is families.MCP_CONFIG and any(_is(earlier, each) for each in _configurations(later))


def _is(earlier: Finding | None, value: Any) -> bool:
    return earlier is not None and earlier.value in (value, f"#{digest(value)[:8]}")


def _may_have_been_redacted(id: str, snapshot: Snapshot) -> bool:
    """It took a name such as sk-learn-model-trainer for a key."""
    start, key, _ = id.partition("sk-")
    return bool(key) and start + REDACTED in snapshot.by_id


def _was_an_opencode_setting(id: str, snapshot: Snapshot) -> bool:
    """It took each key under OpenCode 2's `mcp`, such as `servers`, for a server."""
    row = families.of(id)
    config = snapshot.by_id.get(families.MCP_CONFIG + id[len(row) :])
    return (row.owner or row) is families.MCP_SERVER and any(
        _is(config, {file: {"transport": "unknown"}}) for file, key in FILES.items() if key == "mcp"
    )


def _same_instructions(earlier: Finding, later: Finding) -> bool:
    if not later.read(Details).withheld:
        return _is(earlier, later.read(SkillPartDetails).lossyDigest)
    # Its digest took in the credentials, so only the other sections can be compared.
    before, after = earlier.read(SkillPartDetails).sections, later.read(SkillPartDetails).sections or ()
    if before is None:
        return True
    return len(before) == len(after) and all(
        new.get("withheld") or old["digest"] == new["digest"] for old, new in zip(before, after, strict=True)
    )


def _same_files(earlier: Finding, later: Finding) -> bool:
    # It ignored further copies of a skill, and folders of dependencies.
    files = {
        path: each
        for path, each in later.value.items()
        if not path.startswith(COPY) and not path.endswith("/")
    }
    stand_ins = {path: "not read" for path in files if _had_a_secret_name(path)}
    stand_ins |= dict.fromkeys(later.read(SkillPartDetails).links, "a link")
    readings = [files | stand_ins, {**files, **later.read(SkillPartDetails).exactDigests, **stand_ins}]
    if is_digest(earlier.value):
        # It may have read a file that is now withheld, and that file's digest is in the record's.
        return any(None in each.values() or _is(earlier, each) for each in readings)
    return (
        isinstance(earlier.value, dict)
        and earlier.value.keys() == files.keys()
        and all(any(each[path] in (None, was) for each in readings) for path, was in earlier.value.items())
    )


def _had_a_secret_name(path: str) -> bool:
    name = posixpath.basename(path)
    return any(hint in name.lower() for hint in _CREDENTIAL_HINTS.split()) and not name.endswith(
        (".md", ".py")
    )


def _configurations(later: Finding) -> Iterator[dict[str, Any]]:
    newly_read = later.read(ServerDetails).filesSince2
    files = {
        file: each for file, each in later.value.items() if file not in newly_read and isinstance(each, dict)
    }
    for choice in islice(product(*(_entries(file, each) for file, each in files.items())), _MOST_READINGS):
        yield dict(zip(files, choice, strict=True))


def _entries(file: str, fields: dict[str, Any]) -> list[dict[str, Any]]:
    """It took a Gemini `url` for SSE, and read no list of servers that are switched off."""
    entries = [{key: fields[key] for key in _SERVER_FIELDS if fields.get(key)}]
    if "gemini" in file and fields.get("transport") == "http":
        entries.append(entries[0] | {"transport": "sse"})
    if fields.get("disabled") and ("gemini" in file or file in (CLAUDE_STATE, ".mcp.json")):
        entries += [{key: value for key, value in each.items() if key != "disabled"} for each in entries]
    return entries
