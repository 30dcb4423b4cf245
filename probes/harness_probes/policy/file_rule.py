"""Holds paths against one rule about files. It works as well on the facts that a snapshot recorded."""

from __future__ import annotations

import posixpath
from typing import Any, Iterable, Iterator, Mapping

from harness_probes import globs
from harness_probes.details import Details
from harness_probes.model import Finding, observed, unverified
from harness_probes.redact import scrub
from harness_probes.system.files import ACCESS, NO_MODES

CONTENT_TESTS = ("contains", "not_contains", "matches", "not_matches", "sha256")
_NEED_MODES = {"mode", "executable_by", "owner", "group"}
_EXECUTE_BITS = {"owner": 0o100, "group": 0o010, "other": 0o001, "any": 0o111}
_MOST_NAMED = 3
_MADE_AT_START = ("/dev/", "/proc/", "/sys/")
_ONLY_A_VOLUME = (
    "Only VOLUME declares it, so its owner depends on the engine. Make the folder in the image, with the owner"
    " that it should have."
)


class FileRule:
    def __init__(self, pattern: str, traits: Mapping[str, Any], volumes: Iterable[str] = ()) -> None:
        self.traits, self._is_glob = traits, globs.is_glob(pattern)
        self.reads_content = any(map(traits.__contains__, CONTENT_TESTS))
        self._must_exist = traits.get("exists", True)
        self.must_run = self._must_exist and traits.get("executable", False)
        self._is_a_volume = any(posixpath.normpath(f"/{each.lstrip('/')}") == pattern for each in volumes)
        self._excepted = globs.matcher(traits.get("except", ()))
        self._matches = 0
        self._offenders: list[str] = []
        self._doubt = ""

    def covers(self, path: str) -> bool:
        return not self._excepted(path)

    def cannot_tell(self, reason: str) -> None:
        self._doubt = self._doubt or reason

    def consider(self, path: str, facts: Mapping[str, Any]) -> bool:
        """Whether it now takes the file's contents, and a call of `settle`, to judge it."""
        if self.reads_content and self._is_glob and facts.get("type") != "file":
            return False
        is_about_the_link = self.traits.get("type") == "link" or "link" in self.traits
        leads_to = _leads_to(path, facts["link"]) if "link" in facts and "type" not in facts else ""
        if self._must_exist and not is_about_the_link and leads_to.startswith(_MADE_AT_START):
            self.cannot_tell(f"{path} is a link to {leads_to}, which only a running container has.")
            return False
        differences = list(self._differences(path, facts, is_about_the_link))
        is_unsettled = "type" in facts and not differences
        if is_unsettled and "mode" not in facts and _NEED_MODES & self.traits.keys():
            self.cannot_tell(NO_MODES)
        elif is_unsettled and ACCESS.keys() & self.traits.keys() - facts.keys():
            self.cannot_tell(
                f"{path} may not be read, so it runs only if it is no script. Use --image or --root."
                if "readable" in facts
                else "Nothing here says who would run. Use an image archive, or --image."
            )
        elif self.reads_content and not differences:
            return True
        else:
            self.settle(path, differences)
        return False

    def settle(self, path: str, differences: list[str]) -> None:
        self._matches += 1
        if self._must_exist and differences:
            self._offenders.append((f"{path}: " if self._is_glob else "") + ", ".join(differences))
        elif not self._must_exist and not differences:
            self._offenders.append(path if self._is_glob else "present")

    def answer(self, id: str) -> Finding:
        if self._offenders:
            more = len(self._offenders) - _MOST_NAMED
            found = "; ".join(sorted(self._offenders)[:_MOST_NAMED]) + (
                f"; and {more:,} more" if more > 0 else ""
            )
            return observed(id, False, details=Details(cause=scrub(found)))
        if self._doubt:
            return unverified(id, self._doubt)
        if not self._matches:
            if self._is_a_volume and self._must_exist and self.traits.keys() & {*ACCESS, *_NEED_MODES}:
                return unverified(id, _ONLY_A_VOLUME)
            cause = "absent, and only declared as a volume" if self._is_a_volume else "absent"
            return observed(id, not self._must_exist, details=Details(cause=cause))
        count = f"{self._matches:,}"
        as_wanted, unlike = (
            (f"{count} found", f"none of {count}") if self._is_glob else ("present", "another kind")
        )
        return observed(id, True, details=Details(cause=as_wanted if self._must_exist else unlike))

    def _differences(self, path: str, facts: Mapping[str, Any], is_about_the_link: bool) -> Iterator[str]:
        traits, link = self.traits, facts.get("link")
        if is_about_the_link and link is None:
            yield f"a {facts.get('type')}, and no link"
        elif "link" in traits and _leads_to(path, traits["link"]) not in (
            _leads_to(path, str(link)),
            facts.get("resolved"),
        ):
            yield f"a link to {link}"
        asks_more = traits.keys() - {"exists", "except", "link", *(["type"] if is_about_the_link else [])}
        if "type" not in facts:
            if asks_more or (self._must_exist and not is_about_the_link):
                yield f"a link to {link}, which is not there"
            return
        wanted = traits.get("type", "file" if self.reads_content else None)
        if wanted not in (None, "link", facts["type"]) or (self.reads_content and facts["type"] != "file"):
            yield f"a {facts['type']}"
        if "mode" not in facts:
            return
        mode = facts["mode"]
        lacks_a_bit = "executable_by" in traits and not int(mode, 8) & _EXECUTE_BITS[traits["executable_by"]]
        if traits.get("mode", mode) != mode or lacks_a_bit:
            yield f"mode {mode}"
        for key, number in (("owner", "uid"), ("group", "gid")):
            if traits.get(key) not in (None, facts[key], str(facts[number])):
                yield f"{key} {facts[key]}"
        for word in ACCESS:
            if word in facts and traits.get(word, facts[word]) != facts[word]:
                yield word if facts[word] else f"not {word}"


def _leads_to(link: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
