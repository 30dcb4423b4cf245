"""Answers every rule about files in one walk, and reads each file at most once."""

from __future__ import annotations

import codecs
import hashlib
import json
from typing import Any, Iterator, Mapping

from harness_probes import families, patterns
from harness_probes.encoding import decode_file
from harness_probes.executables.finding import interpreter_line, obstacle, started_by_env
from harness_probes.hosts.files import FILE_LIMIT, MIB
from harness_probes.hosts.passive import Host
from harness_probes.model import Findings
from harness_probes.policy.file_rule import FileRule
from harness_probes.system.file_search import search, tree_of
from harness_probes.system.files import facts_of

_CHUNK = 4 * MIB


def probe(host: Host) -> Findings:
    tree, questions = tree_of(host), host.request.asks("file")
    volumes = (host.config or {}).get("Volumes") or ()
    rules = {
        number: FileRule(each.name, json.loads(each.test), volumes) for number, each in questions.items()
    }
    by_pattern: dict[str, list[FileRule]] = {}
    for number, question in questions.items():
        by_pattern.setdefault(question.name, []).append(rules[number])
    to_read: dict[str, list[FileRule]] = {}
    for pattern, found in search(tree, by_pattern):
        path = found if isinstance(found, str) else str(found.filename)
        for rule in (each for each in by_pattern[pattern] if each.covers(path)):
            try:
                facts = facts_of(host, tree, found)
                lacks = (
                    _lacks_its_interpreter(host, path) if rule.must_run and facts.get("executable") else False
                )
                if lacks is None:
                    rule.cannot_tell(
                        f"The #! line of {path} needs a PATH that only the entrypoint could give."
                    )
                if lacks:
                    rule.settle(path, ["its #! line names nothing that the user may run"])
                elif rule.consider(path, facts):
                    to_read.setdefault(path, []).append(rule)
            except OSError as error:
                rule.cannot_tell(host.unreadable(error).reason)
    for path in tree.in_reading_order(to_read):
        _judge_contents(tree, path, to_read[path])
    yield from (rule.answer(f"{families.FILE_ANSWER}{number}") for number, rule in rules.items())


def _lacks_its_interpreter(host: Host, path: str) -> bool | None:
    if not host.is_file(path):
        return False
    words = interpreter_line(host, path)
    if not words:
        return host.head(path, 5) == codecs.BOM_UTF8 + b"#!"
    from harness_probes.python.entrypoint import launch

    # What env finds depends on the PATH that the image's command leaves. No PATH has a name with a CR.
    if not obstacle(host, path, False, tuple(launch(host).path)):
        return False
    return None if launch(host).doubt and started_by_env(words) and not words[-1].endswith("\r") else True


def _judge_contents(tree: Host, path: str, rules: list[FileRule]) -> None:
    try:
        contents = _Contents(tree, path, [each.traits for each in rules])
    except OSError as error:
        for rule in rules:
            rule.cannot_tell(tree.unreadable(error).reason)
        return
    for rule in rules:
        differences = list(contents.differences(rule.traits))
        if contents.text is None and not differences and rule.traits.keys() & {"matches", "not_matches"}:
            limit = f"the limit of {FILE_LIMIT // MIB} MiB for a pattern"
            rule.cannot_tell(f"{path} is larger than {limit}. Use `contains`, or leave it out with `except`.")
        else:
            rule.settle(path, differences)


class _Contents:
    def __init__(self, tree: Host, path: str, asked: list[Mapping[str, Any]]) -> None:
        texts = {text for each in asked for key in ("contains", "not_contains") for text in each.get(key, ())}
        digest = hashlib.sha256() if any("sha256" in each for each in asked) else None
        spellings = {each: _spellings(each) for each in texts}
        overlap = max((len(each) for text in texts for each in spellings[text]), default=0)
        self._has: set[str] = set()
        kept, tail, size = [], b"", 0
        while size % _CHUNK == 0 and (chunk := tree.read_at(path, size, _CHUNK)):
            size += len(chunk)
            kept += [chunk] if size <= FILE_LIMIT else []
            window = tail + chunk
            self._has.update(each for each in texts if any(map(window.__contains__, spellings[each])))
            tail = window[len(window) - overlap :]
            if digest:
                digest.update(chunk)
        self._digest = digest and digest.hexdigest()
        wants_text = any(key in each for each in asked for key in ("matches", "not_matches"))
        self.text = decode_file(b"".join(kept)) if wants_text and size <= FILE_LIMIT else None

    def differences(self, traits: Mapping[str, Any]) -> Iterator[str]:
        """Entries are named by number, since a message holds nothing of a file."""
        for key, is_wanted in (
            ("contains", True),
            ("not_contains", False),
            ("matches", True),
            ("not_matches", False),
        ):
            is_text = key.endswith("contains")
            for number, each in enumerate(traits.get(key, ()) if is_text or self.text is not None else (), 1):
                if (
                    each in self._has if is_text else patterns.compiled(each).search(self.text or "")
                ) != is_wanted:
                    yield f"{'lacks' if is_wanted else 'has'} entry {number} of `{key}`"
        if traits.get("sha256", self._digest or "").lower() != (self._digest or ""):
            yield "another digest"


def _spellings(text: str) -> set[bytes]:
    """With either kind of line ending, in UTF-8 and in UTF-16."""
    return {
        each.encode(encoding, "backslashreplace")
        for each in (text, text.replace("\n", "\r\n"))
        for encoding in ("utf-8", "utf-16-le", "utf-16-be")
    }
