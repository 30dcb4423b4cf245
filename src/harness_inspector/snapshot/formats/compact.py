"""The compact record: a snapshot cut down to what fits in an agent's memory.

Findings are words, grouped by family. `name` is true, `name!` false, `name?` not observed, `name=text`
a short text, `name$` the digest of an empty object and `name#digest` any other value. A cover under `searched` that ends
in `!` is complete too. In `tool.schema:` and the like, `^2` is the third `tool:` name.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from harness_inspector.snapshot.fields import Mangled, expect, timestamp
from harness_inspector.snapshot.fingerprint import require_intact, seal, short
from harness_inspector.snapshot.model import COMPACT_FORMAT, Snapshot, is_digest
from harness_inspector.snapshot.values import digest, is_host
from harness_probes import families
from harness_probes.details import Details
from harness_probes.families import Family
from harness_probes.model import Finding, ProbeRecord, family, is_prefix, observed, unverified

NOT_EXACT = "fails its checksum, so it was not copied exactly. Copy it again, whole"
_LEFT_OUT = "details and host facts"
_FOLDED = [row for row in families.TABLE.values() if row.long]
_LONGEST_TEXT = 24
_EMPTY = f"#{digest({})[:8]}"
_NOT_SEEN = "The compact record did not see it. Keep a record of a fuller capture."


def dump(snapshot: Snapshot) -> str:
    require_intact(snapshot, "made into a compact record")
    return json.dumps(_record(snapshot), separators=(",", ":")) + "\n"


def reduced(snapshot: Snapshot) -> Snapshot:
    """What a compact record would remember of the snapshot, so that like is compared with like."""
    if snapshot.is_compact:
        return snapshot
    record = parse(_record(snapshot))
    # A record keeps neither why something was not seen, nor which probe version first saw it.
    for finding in _kept(snapshot):
        kept = record.by_id.get(finding.id)
        if kept:
            kept.reason = finding.reason
            kept.details |= vars(Details(since=since)) if (since := finding.read(Details).since) else {}
    record.probes = [probe for probe in record.probes if probe.outcome == "complete"] + [
        replace(probe, covers=[cover], outcome="partial" if probe.outcome == "complete" else probe.outcome)
        for probe in snapshot.probes
        for cover in probe.covers
        if not is_host(cover) and (probe.outcome != "complete" or cover in _FOLDED)
    ]
    return replace(record)


def _record(snapshot: Snapshot) -> dict[str, Any]:
    groups: dict[str, list[str]] = {}
    kept = list(_kept(snapshot))
    numbers = {id: f"^{number}" for ids in _owners(kept).values() for number, id in enumerate(ids)}
    for finding in kept:
        prefix = family(finding.id) if ":" in finding.id[:-1] else ""
        name = finding.id[len(prefix) :]
        number = numbers.get(f"{prefix.partition('.')[0]}:{name}")
        if name == "*":  # a whole list's digest needs no group of its own
            prefix, name = "", finding.id
        group = " ".join(map(_escaped, [prefix, *finding.read(Details).seenIn]))
        groups.setdefault(group, []).append((number or _escaped(name)) + _value_word(finding))
    covers = [cover for probe in snapshot.probes for cover in probe.covers if not is_host(cover)]
    complete = [cover for cover in covers if cover not in _FOLDED and snapshot.lookup(cover) is None]
    searched: dict[str, list[str]] = {}
    version = max((probe.version for probe in snapshot.probes), default=1)
    for probe in snapshot.probes:
        if probe.searched is not None:
            words = searched.setdefault(" ".join(map(_escaped, probe.searched)), [])
            implied = [part for cover in probe.covers for part in _implied(cover, version)]
            words += [
                _escaped(each) + ("!" if each in complete else "")
                for each in probe.covers
                if each not in implied
            ]
            complete = [cover for cover in complete if cover not in probe.covers]
    withheld = [_escaped(each.id) for each in kept if each.read(Details).withheld]
    record = {
        "format": COMPACT_FORMAT,
        "capturedAt": snapshot.captured_at,
        "of": short(snapshot.known_as),
        "tool": snapshot.tool,
        "probes": version,
        "leftOut": _LEFT_OUT,
        "complete": " ".join(map(_escaped, complete)),
        "searched": {places: " ".join(words) for places, words in searched.items()},
        "findings": {group: " ".join(words) for group, words in groups.items()},
    }
    kind = snapshot.imported.get("target") or snapshot.target.get("kind")
    if kind in ("python", "via", "image", "root"):
        record["target"] = kind
    if withheld:
        record["withheld"] = " ".join(withheld)
    return {**record, "check": _checksum(record)}


def _implied(cover: str, version: int) -> list[Family]:
    """To save room, where tools were searched it goes unsaid that their schemas were. Release 0.1.0 said it."""
    row = families.of(cover)
    return [each for each in row.parts if not each.long] if version > 1 and not row.long else []


def _kept(snapshot: Snapshot) -> Iterator[Finding]:
    thorough = [probe for probe in snapshot.probes if probe.outcome == "complete" or probe.searched]
    provable = {cover for probe in thorough for cover in probe.covers if is_prefix(cover)}
    for prefix, findings in snapshot.families.items():
        if not is_host(prefix) and (prefix not in _FOLDED or snapshot.is_compact):
            # Where no absence can be proven, an id that is left out reads as not observed anyway.
            yield from (each for each in findings if each.status == "observed" or prefix in provable)
    for prefix in _FOLDED:
        members = snapshot.members(prefix)
        values = {name: _beyond_the_main_list(prefix, each, snapshot) for name, each in members.items()}
        since = max((each.read(Details).since or 0 for each in members.values()), default=0)
        is_whole = snapshot.gap(prefix) is None
        # Part of a list has a name of its own, so that it is never held against the whole.
        if (is_whole or values) and not snapshot.is_compact:
            details = Details(
                since=since or None,
                withheld=[
                    name for name, each in members.items() if each.details and each.read(Details).withheld
                ],
            )
            yield observed(f"{prefix}*" if is_whole else f"{prefix}*part", values, details=details)


def _beyond_the_main_list(row: Family, finding: Finding, snapshot: Snapshot) -> Any:
    """An upgrade in the main environment is one change, and not a second one in this digest."""
    if not (row.lists and finding.read(Details).main and isinstance(finding.value, dict)):
        return finding.value
    return {name: each for name, each in finding.value.items() if snapshot.value(row.lists + name) != each}


def _owners(findings: Iterable[Finding]) -> dict[str, list[str]]:
    """The sorted ids of the families whose names other families repeat."""
    ids = sorted(each.id for each in findings)
    return {owner: [id for id in ids if id.startswith(f"{owner}:")] for owner in ("tool", "skill")}


def _value_word(finding: Finding) -> str:
    value = finding.value
    if finding.status != "observed":
        return "?"
    if isinstance(value, bool):
        return "" if value else "!"
    if value in ({}, _EMPTY):
        return "$"
    if is_digest(value) and re.fullmatch("#[0-9a-f]+", value):
        return str(value)
    if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
        return f"={_escaped(value)}"
    return f"#{digest(value)[:8]}"


def _escaped(text: str) -> str:
    return quote(text, safe=":/@*,+", errors="surrogatepass")


def _unescaped(words: str) -> list[str]:
    return [unquote(word, errors="surrogatepass") for word in words.split()]


def _checksum(record: dict[str, Any]) -> str:
    """It ignores white space, since a faithful copy may still change that."""
    contents = {key: value for key, value in record.items() if key != "check"}
    return digest(re.sub(r"(?:\s|\\[nrt])+", " ", json.dumps(contents, sort_keys=True)))[:8]


def is_exact(data: dict[str, Any]) -> bool:
    return data.get("check") == _checksum(data)


def parse(data: dict[str, Any]) -> Snapshot:
    if not is_exact(data):
        raise Mangled(NOT_EXACT)
    complete, version = set(_unescaped(expect(data, "complete", str))), expect(data, "probes", int, 1)
    searched = {}
    for places, covers in expect(data, "searched", dict, of=str).items():
        for word in covers.split():
            cover = "".join(_unescaped(word.removesuffix("!")))
            for each in (cover, *_implied(cover, version)):
                searched[each] = _unescaped(places)
                if word.endswith("!"):
                    complete.add(each)
    probes = [
        ProbeRecord(cover, version, "passive", "complete", [cover], None, searched.get(cover))
        if cover in complete
        else ProbeRecord(cover, version, "passive", "partial", [cover], _NOT_SEEN, searched[cover])
        for cover in sorted({*complete, *searched})
    ]
    groups = expect(data, "findings", dict, of=str).items()
    owners = _owners(
        each
        for group, words in groups
        if "." not in group.partition(" ")[0]
        for each in _findings(group, words, {})
    )
    findings = {each.id: each for group, words in groups for each in _findings(group, words, owners)}
    for id in findings.keys() & _unescaped(expect(data, "withheld", str, "")):
        findings[id].details |= vars(Details(withheld=["a part of it"]))
    # A record lists no probe for a single fact or a folded list, so its one version stands for them all.
    imported = {
        "format": COMPACT_FORMAT,
        "fingerprint": expect(data, "of", str),
        "intact": True,
        "probes": version,
    }
    imported["target"] = expect(data, "target", str, None)
    captured_at, tool = timestamp(expect(data, "capturedAt", str)), expect(data, "tool", dict, of=str)
    return seal(captured_at, tool, {"kind": "a compact record"}, probes, findings.values(), imported=imported)


def _findings(group: str, words: str, owners: dict[str, list[str]]) -> Iterator[Finding]:
    prefix, _, places = group.partition(" ")
    names = {
        f"^{n}": _escaped(id.partition(":")[2])
        for n, id in enumerate(owners.get(prefix.partition(".")[0], ()))
    }
    for word in words.split():
        name, sign, text = [*re.split("([=#!?$])", word, maxsplit=1), "", ""][:3]
        id = "".join(_unescaped(prefix + names.get(name, name)))
        value = {"": True, "!": False, "$": _EMPTY, "#": f"#{text}"}.get(sign, "".join(_unescaped(text)))
        if sign == "?":
            yield unverified(id, _NOT_SEEN, "imported")
        else:
            yield observed(id, value, "imported", details=Details(seenIn=_unescaped(places)))
