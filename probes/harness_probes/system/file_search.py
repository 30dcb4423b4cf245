"""Finds what many paths and globs match, in one walk that enters only the folders where a match could be."""

from __future__ import annotations

import re
from fnmatch import translate
from typing import FrozenSet, Iterable, Iterator, NamedTuple, Tuple

from harness_probes import globs
from harness_probes.hosts.directory import DirectoryHost, FileTreeHost
from harness_probes.hosts.passive import Host
from harness_probes.model import NotVisible
from harness_probes.survey import KERNEL_FOLDERS
from harness_probes.system.container_files import ImageInContainer

# A pattern, and the parts of it that are still to be matched.
_Rest = Tuple[str, Tuple[str, ...]]
_Rests = FrozenSet[_Rest]


def tree_of(host: Host) -> FileTreeHost:
    if host.windows:
        raise NotVisible("Rules about files are for Linux and macOS, whose paths start with /.")
    if host.request.image is not None:
        return ImageInContainer(host)
    return host if isinstance(host, FileTreeHost) else DirectoryHost(host.request, "/")


def search(tree: FileTreeHost, patterns: Iterable[str]) -> Iterator[tuple[str, str | OSError]]:
    """Each pattern with each path that it matches, or with the error of a folder where one could be."""
    start = frozenset((each, globs.parts(each)) for each in patterns)
    yield from ((pattern, "/") for pattern, parts in start if not parts)
    plans: dict[_Rests, _Plan] = {}
    pending = [("", "", frozenset(each for each in start if each[1]))]
    while pending:
        shown, real, rests = pending.pop()
        plan = plans.get(rests) or plans.setdefault(rests, _plan(rests))
        try:
            folders, others = _entries(tree, real, plan)
        except OSError as error:
            yield from ((pattern, error) for pattern, _ in rests)
            continue
        for name in [*folders, *filter(plan.may_match, others)]:
            if not real and name in KERNEL_FOLDERS and name not in plan.by_name:
                continue
            matched = plan.after(name)
            yield from ((pattern, f"{shown}/{name}") for pattern, parts in matched if not parts)
            deeper = frozenset(each for each in matched if each[1])
            path = f"{real}/{name}"
            if name in folders and (deeper or plan.anywhere):
                pending.append((f"{shown}/{name}", path, deeper | plan.anywhere if deeper else plan.anywhere))
            # `**` follows no link, so it cannot go round in circles.
            elif deeper and tree.is_link(path):
                try:
                    pending += (
                        [(f"{shown}/{name}", tree.resolve(path).rstrip("/"), deeper)]
                        if tree.is_dir(path)
                        else []
                    )
                except OSError as error:
                    yield from ((pattern, error) for pattern, _ in deeper)


class _Plan(NamedTuple):
    """What to do with the names in a folder."""

    anywhere: _Rests  # those that start with `**`, and so go on into every folder
    by_name: dict[str, set[_Rest]]
    by_wildcard: list[tuple[re.Pattern[str], set[_Rest]]]
    any_wildcard: re.Pattern[str] | None

    def may_match(self, name: str) -> bool:
        return name in self.by_name or bool(self.any_wildcard and self.any_wildcard.match(name))

    def after(self, name: str) -> set[_Rest]:
        matching = (rests for wildcard, rests in self.by_wildcard if wildcard.match(name))
        return self.by_name.get(name, set()).union(*matching) if self.may_match(name) else set()


def _plan(rests: _Rests) -> _Plan:
    by_name: dict[str, set[_Rest]] = {}
    for pattern, parts in rests:
        first, *rest = parts[1:] if parts[0] == "**" else parts
        by_name.setdefault(first, set()).add((pattern, tuple(rest)))
    wildcards = [(re.compile(translate(name)), each) for name, each in by_name.items() if globs.is_glob(name)]
    either = re.compile("|".join(each.pattern for each, _ in wildcards)) if wildcards else None
    return _Plan(frozenset(each for each in rests if each[1][0] == "**"), by_name, wildcards, either)


def _entries(tree: FileTreeHost, folder: str, plan: _Plan) -> tuple[dict[str, None], list[str]]:
    """A folder that may not be listed may still show what is asked for by name."""
    if plan.anywhere or plan.any_wildcard:
        _, folders, others = tree.listing(folder)
        return dict.fromkeys(sorted(folders)), sorted(others)
    links = [name for name in plan.by_name if tree.is_link(f"{folder}/{name}")]
    rest = [name for name in plan.by_name if name not in links and tree.exists(f"{folder}/{name}")]
    inner = dict.fromkeys(name for name in rest if tree.is_dir(f"{folder}/{name}"))
    return inner, [*links, *(name for name in rest if name not in inner)]
