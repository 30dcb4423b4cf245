"""Finds the tasks and libraries that a few words ask for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from harness_inspector.catalog.libraries import Library, Origin
from harness_inspector.catalog.tasks import Task
from harness_probes.names import normalise

_VERBS = {
    "write": "create write make generate build produce export save draw new author",
    "read": "read open parse extract load get import analyse analyze",
    "edit": "edit change modify update resize crop fill",
    "convert": "convert turn transform print",
}
_FILLER = "a an and are as best can do for from how i in into is it library me my need of on or package python should some that the to use using want what which with work file document"
# Formats that the libraries for their better-known relatives cannot open. People say "doc" and "ppt" loosely.
_OTHER_FORMAT = re.compile(r"(?i)\.(?:doc|ppt)\b|\b(?:xlsb?|od[stp]|rtf|hei[cf]|svg)\b")
_MOST_LIBRARIES = 8
_SHORTEST_CORRECTED, _MOST_CORRECTED = 3, 12


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    return {re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word).rstrip("s") or word for word in words}


def _subject(query: str) -> set[str]:
    return _stems(query) - _stems(" ".join([_FILLER, *_VERBS.values()]))


def matching_tasks(query: str, tasks: Sequence[Task]) -> list[Task]:
    """The most specific match wins, and the verb breaks a tie."""
    asked, subject = _stems(query), _subject(query)
    if by_title := [task for task in tasks if _stems(task.title) == asked]:
        return by_title

    def score(task: Task) -> tuple[int, bool]:
        forms = [[_stems(group) for group in form.split(" + ")] for form in task.asked_as]
        depth = max((len(groups) for groups in forms if all(asked & group for group in groups)), default=0)
        # "Word" needs "document" beside it, unless it is all that was asked about.
        depth = depth or int(subject == {"word"} and any(subject in groups for groups in forms))
        depth = 0 if _is_reversed(query, task) or _is_of_another_format(query, task) else depth
        return depth, any(asked & _stems(_VERBS[verb]) for verb in task.verbs)

    scores = [score(task) for task in tasks]
    best = max(scores)
    return [task for task, each in zip(tasks, scores, strict=True) if each[0] and each == best]


def _is_reversed(query: str, task: Task) -> bool:
    """Turning PDF into Word is not turning Word into PDF."""
    source, into, result = task.title.partition(" into ")
    asked = re.split(r"(?i) (?:in)?to ", query)
    if not into or len(asked) < 2:
        return False
    given, wanted = _subject(asked[-2]), _subject(asked[-1])
    return bool(given & _subject(result)) and not wanted & _subject(result) and not given & _subject(source)


def _is_of_another_format(query: str, task: Task) -> bool:
    words = " ".join(task.asked_as).split()
    # LibreOffice opens them all.
    return "office" not in words and any(each.lower() not in words for each in _OTHER_FORMAT.findall(query))


def left_over(query: str, task: Task) -> list[str]:
    """The words that the task does not speak of. It may well not do what they ask."""
    verbs = [_VERBS[verb] for verb in task.verbs or _VERBS]
    covered = _stems(" ".join([_FILLER, task.title, *task.asked_as, *verbs]))
    return [word for word in re.findall(r"[^\W_]+", query) if not _stems(word) <= covered]


def corrected(query: str, tasks: Sequence[Task], libraries: Iterable[tuple[str, Library]]) -> str:
    """With each word that the catalog does not know replaced by a very like one that it does."""
    from difflib import get_close_matches

    prose = [_FILLER, *_VERBS.values(), *(form for task in tasks for form in task.asked_as)]
    known = set(" ".join(prose).split()) | {
        each for name, library in libraries for each in (name, *library.tags)
    }
    stems = _stems(" ".join(known))

    def nearest(word: str) -> str:
        if len(word) < _SHORTEST_CORRECTED or _stems(word) <= stems or _OTHER_FORMAT.search(word):
            return word
        same_letters = [each for each in sorted(known) if sorted(each) == sorted(word) and each[0] == word[0]]
        return (same_letters or get_close_matches(word, known, n=1, cutoff=0.82) or [word])[0]

    words = query.lower().split()
    return " ".join([*map(nearest, words[:_MOST_CORRECTED]), *words[_MOST_CORRECTED:]])


def matching_libraries(
    query: str, libraries: Iterable[tuple[str, Library]], by_description: bool
) -> list[str]:
    """Those that are named, and those whose description has most of the words that carry meaning."""
    asked, as_name = _subject(query), normalise(query.strip())
    scores = {}
    for name, library in libraries:
        prose = [name, library.description] if by_description or library.origin is Origin.USER else []
        hits = len(asked & _stems(" ".join([*library.tags, *prose])))
        if as_name in (name, *map(normalise, library.imports)):
            scores[name] = len(asked) + 1
        elif hits * 2 > len(asked):
            scores[name] = hits
    return sorted(scores, key=lambda name: -scores[name])[:_MOST_LIBRARIES]
