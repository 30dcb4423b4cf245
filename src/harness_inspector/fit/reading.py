"""Reads a project's files into needs, and finds the files that each of them uses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from harness_inspector.errors import InputError
from harness_inspector.fit.judging import LOCAL
from harness_inspector.fit.local_modules import LocalModules
from harness_inspector.fit.need import Need
from harness_inspector.fit.readers import fences, other_languages
from harness_inspector.fit.readers.command import needs_of_command
from harness_inspector.fit.readers.markdown import needs_of_markdown
from harness_inspector.fit.readers.python import needs_of_python
from harness_inspector.fit.readers.python_files import needs_of_declarations, needs_of_python_file
from harness_inspector.fit.readers.shell import needs_of_shell
from harness_inspector.fit.sources import Project
from harness_inspector.requirements.verdict import Verdict
from harness_probes.agent.skill_text import declared_name, split_frontmatter
from harness_probes.encoding import decode_file
from harness_probes.hosts.files import MIB
from harness_probes.shell.words import UNKNOWN

_DEEPEST_CODE_IN_CODE = 8
_SCRIPTS = (
    ".py",
    ".pyw",
    ".ipynb",
    ".sh",
    ".bash",
    ".zsh",
    ".ps1",
    *other_languages.JAVASCRIPT,
    *other_languages.RUNTIMES,
)
_IN_A_SKILL = re.compile(r"(?:^|/)(?:scripts?|references?|assets|skills)/")
_SOMEONES_FILE = re.compile(
    rb"""(?m)^[ \t]*\w+ = (?:Path\()?r?["']((?:/mnt/c|[Cc]:)?[/\\]+(?:Users|home)[/\\]+\w+[/\\])"""
)
_LARGEST_TEXT = MIB
_INSTALLED_ELSEWHERE = re.compile(r"(?:~|/(?!tmp/|path/))[\w./-]*/[\w-]+")
_ANOTHERS = "It is another skill's, which may be installed too."
_IN_NO_PACKAGE = Verdict(
    "fail",
    "a relative import",
    "The script is run by its path, and so is in no package. Run it with python -m.",
)


class Source(NamedTuple):
    needs: list[Need]
    uses: list[tuple[str, Need]]  # other files of the project, each with the need that leads to it
    is_script: bool


class Reading(NamedTuple):
    project: Project
    sources: dict[str, Source]  # by file

    @property
    def needs(self) -> list[Need]:
        return [need for each in self.sources.values() for need in each.needs]


def read(project: Project, on_file: Callable[[], None] = lambda: None) -> Reading:
    if project.damage:
        unread = Need("unread", "the zip", project.name, 0, project.damage)
        return Reading(project, {project.name: Source([unread], [], is_script=False)})
    try:
        return Reading(project, _Reader(project).sources(on_file))
    except InputError as error:
        if not project.is_found_zip:
            raise
        return read(project._replace(skill_file="", damage=str(error)))


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project, self._local = project, LocalModules(project)
        self._functions: set[str] = set()  # those of its shell scripts, which others may source
        self._relative: dict[str, list[Need]] = {}  # by file: the relative imports that it starts with
        self._by_name: dict[str, list[str]] = {}
        for file in project.files:
            self._by_name.setdefault(posixpath.basename(file).lower(), []).append(file)

    def sources(self, on_file: Callable[[], None]) -> dict[str, Source]:
        """Of the Markdown, only what SKILL.md leads to is read."""
        project, found = self._project, {}
        pending = [
            each
            for each in project.starts
            if each == project.skill_file or project.is_one_file or not is_markdown(each)
        ]
        queued = set(pending)
        for file in pending:  # it grows as files name others
            source = self._source(file)
            on_file()
            if source:
                found[file] = source
                fresh = dict.fromkeys(each for each, _ in source.uses if each not in queued)
                pending += fresh
                queued.update(fresh)
        for source in found.values():
            source.needs[:] = [
                each for each in source.needs if each.kind != "program" or each.name not in self._functions
            ]
        self._refuse_relative_imports(found)
        _doubt_alternatives(found, project.skill_file)
        return found

    def _refuse_relative_imports(self, found: dict[str, Source]) -> None:
        run = {
            file
            for each in found.values()
            for file, need in each.uses
            if need.kind == "file" and need.subject
        }
        for file in run & self._relative.keys():
            # A script that reads or sets __package__ has allowed for both ways of being run.
            if b"__package__" not in self._project.read(file):
                found[file].needs.extend(
                    each._replace(subject=_IN_NO_PACKAGE) for each in self._relative[file]
                )

    def _source(self, file: str) -> Source | None:
        is_script, found = self._needs_of(file)
        if found is None:
            return None
        source, is_advice = Source([], [], is_script), is_markdown(file)
        try:
            for need in self._expanded(found):
                self._add(source, fences.as_advice(need) if is_advice else need)
        except (ValueError, RecursionError) as error:
            source.needs.append(
                Need("unread", posixpath.basename(file), file, 1, f"{str(error).rstrip('.')}.")
            )
        return source

    def _needs_of(self, file: str) -> tuple[bool, Iterable[Need] | None]:
        """Whether it is a script, and its needs. No file is read before they are asked for."""
        extension = posixpath.splitext(file)[1].lower()
        if is_markdown(file):
            return False, self._of_text(file, "markdown")
        declared = needs_of_declarations(self._project, file)
        if declared is not None:
            return False, declared
        language = extension if extension in _SCRIPTS else self._by_first_line(file, extension)
        return True, self._of_text(file, language) if language else None

    def _by_first_line(self, file: str, extension: str) -> str | None:
        if (extension and not self._project.is_one_file) or not 2 < self._project.size(file) <= _LARGEST_TEXT:
            return None
        named = re.match(
            rb"#!.{0,100}?\b(python|uv run|(?:ba|z|da)?sh|node|pwsh|ruby|perl|Rscript)",
            self._project.read(file),
        )
        languages = {
            b"python": ".py",
            b"uv run": ".py",
            b"node": ".js",
            b"pwsh": ".ps1",
            b"ruby": ".rb",
            b"perl": ".pl",
            b"Rscript": ".r",
        }
        return languages.get(named[1], ".sh") if named else None

    def _of_text(self, file: str, language: str) -> Iterator[Need]:
        if language in (".py", ".pyw", ".ipynb"):
            source = self._project.read(file)
            yield from needs_of_python_file(source, file)
            yield from _paths_of_its_author(source, file)
            return
        if self._project.size(file) > _LARGEST_TEXT:
            raise ValueError(f"It is larger than the limit of {_LARGEST_TEXT // MIB} MiB")
        text = decode_file(self._project.read(file))
        if language == "markdown":
            yield from needs_of_markdown(text, file)
        elif language in other_languages.JAVASCRIPT:
            yield from other_languages.needs_of_javascript(text, file)
        elif language == ".ps1":
            yield from other_languages.needs_of_powershell(text, file)
        elif language in other_languages.RUNTIMES:
            yield from other_languages.needs_of_other_script(other_languages.RUNTIMES[language], file)
        else:
            self._functions.update(re.findall(r"(?m)^(?:function )?([\w-]+) ?\(\) ?\{", text))
            shell = re.match(r"#!.*\b(bash|zsh)\b", text)
            yield Need("program", shell[1] if shell else "sh", file, 1)
            yield from needs_of_shell(text, file)

    def _expanded(self, needs: Iterable[Need], depth: int = 0) -> Iterator[Need]:
        for need in needs:
            if need.kind not in ("command", "inline python", "inline shell", "inline js"):
                yield need
            elif depth == _DEEPEST_CODE_IN_CODE:
                yield need._replace(
                    kind="unread", name="code", subject="It is nested too deeply in other code."
                )
            else:
                yield from self._expanded(_inside(need), depth + 1)

    def _add(self, source: Source, need: Need) -> None:
        files: list[str] = []
        if need.kind == "import" and self._local.may_have(need.name):
            # The code of a fence is run from the skill's folder, or from that of its scripts.
            usual: tuple[str, ...] = (
                (self._project.name, f"{self._project.name}/scripts") if not need.file.endswith(".py") else ()
            )
            # A page may show an import of any module that the skill bundles.
            bundled = (
                self._by_name.get(f"{need.name.partition('.')[0].lower()}.py", ())
                if is_markdown(need.file)
                else ()
            )
            usual = (*usual, *map(posixpath.dirname, bundled))
            files = self._local.find(need._replace(folders=(*need.folders, *map(posixpath.normpath, usual))))
            if files and need.name.startswith(".") and not need.function:
                self._relative.setdefault(need.file, []).append(need)
        elif need.kind == "program" and is_markdown(need.file) and (command := self._own_command(need.name)):
            source.uses.append((command, need._replace(kind="file", subject=True)))
            return
        elif need.kind == "file":
            is_anothers = self._is_anothers(need.name)
            files = [] if is_anothers else self._files_named(need.name)
            if files and need.subject and self._differs_in_case(need.name, files[0]):
                hint = f"The skill holds {self._project.path_of(files[0])}, and case matters."
                verdict = Verdict("fail", "not bundled", hint)
                source.needs.append(need._replace(subject=verdict, only_if=(*need.only_if, _minds_case)))
            if not files:
                source.needs.extend(_not_bundled(need._replace(doubt=_ANOTHERS) if is_anothers else need))
                return
        if not files:
            source.needs.append(need)
            return
        source.uses.extend((each, need) for each in files)
        if need.kind != "file":
            source.needs.append(need._replace(subject=LOCAL, name=need.name.partition(".")[0]))

    def _is_anothers(self, path: str) -> bool:
        """Two skills may each have a scripts/generate.py."""
        owner = re.match(r"[/~](?:.*?/)?skills/(?:public/|user/|examples/)?([\w-]+)/", path)
        if path.startswith(f"{self._project.name}/"):  # as from __file__
            return False
        return bool(owner and not any(owner[1] in each or each in owner[1] for each in self._own_names))

    @cached_property
    def _own_names(self) -> list[str]:
        project = self._project
        text = decode_file(project.read(project.skill_file)) if project.skill_file else ""
        declared = declared_name(split_frontmatter(text)[0] or "")
        return [*filter(None, (posixpath.basename(posixpath.abspath(project.name)), declared))]

    def _own_command(self, name: str) -> str | None:
        """The bundled script that a page calls by its bare name."""
        named = (each for each in self._by_name.get(name, ()) if posixpath.basename(each) == name)
        return next((each for each in named if self._by_first_line(each, "")), None)

    def _differs_in_case(self, written: str, file: str) -> bool:
        parts = written.replace("\\", "/").split("/")[::-1]

        def differs(candidate: str) -> bool:
            held = self._project.path_of(candidate).split("/")[::-1]
            return any(a != b and a.lower() == b.lower() for a, b in zip(parts, held, strict=False))

        return all(map(differs, self._by_name[posixpath.basename(file).lower()]))

    def _files_named(self, written: str) -> list[str]:
        """A path is written from the skill's folder, from a folder inside it, or from wherever it may be installed."""
        path = (
            "/" + posixpath.normpath(written.replace("\\", "/").rpartition(UNKNOWN)[2]).lstrip("./").lower()
        )
        name = posixpath.basename(path)
        for end in ("", ".js", ".ts", ".mjs", "/index.js"):
            candidates = self._by_name.get((name + end).rpartition("/")[2], ())
            found = [
                each
                for each in candidates
                if f"/{each}".lower().endswith(path + end)
                or (path + end).endswith("/" + self._project.path_of(each).lower())
            ]
            if found:
                return sorted(found, key=len)[:1]
        return []


def _doubt_alternatives(found: dict[str, Source], skill_file: str) -> None:
    """A side page may show how to use a module that the scripts themselves can do without."""
    imports = [
        need for each in found.values() if each.is_script for need in each.needs if need.kind == "import"
    ]
    spared = {each.name for each in imports if each.doubt or each.excuse == "optional"}
    spared -= {each.name for each in imports if not (each.doubt or each.excuse)}
    doubt = "The skill's scripts may be able to do without it."
    for file, source in found.items() if spared else ():
        if is_markdown(file) and file != skill_file:
            source.needs[:] = [
                each._replace(doubt=doubt) if each.kind == "import" and each.name in spared else each
                for each in source.needs
            ]


def _minds_case(facts: Mapping[str, Any]) -> bool:
    return facts.get("sys.platform") not in ("darwin", "win32")


def _paths_of_its_author(source: bytes, file: str) -> Iterator[Need]:
    found = _SOMEONES_FILE.search(source) if b"Users" in source or b"/home/" in source else None
    if found:
        line = source.count(b"\n", 0, found.start(1)) + 1
        yield Need(
            "unread", "a path on its author's machine", file, line, "It will not be there in the sandbox."
        )


def _inside(need: Need) -> Iterator[Need]:
    is_advice = is_markdown(need.file)
    if need.kind == "command":
        yield from needs_of_command(list(need.subject), need, is_advice)
    elif need.kind == "inline js":
        yield from (
            each.within(need) for each in other_languages.needs_of_javascript(need.subject, need.file)
        )
    elif need.kind == "inline shell":
        try:
            yield from (each.within(need) for each in needs_of_shell(need.subject, need.file, is_advice))
        except ValueError as error:
            yield need._replace(kind="unread", name="a command", subject=f"It does not parse: {error}.")
    else:
        for each in needs_of_python(need.subject, ""):
            if each.kind == "unread":
                yield from fences.imports_in(need.subject, need) if "\n" in need.subject.strip() else ()
            if each.kind != "syntax":
                yield each._replace(file=need.file).within(need)


def _not_bundled(need: Need) -> Iterator[Need]:
    shown = need.name.rpartition(UNKNOWN)[2].lstrip("/") if UNKNOWN in need.name else need.name
    if not is_markdown(need.file):
        is_known = (
            shown and UNKNOWN not in posixpath.basename(need.name) and not need.name.startswith(UNKNOWN)
        )
        yield (
            need
            if is_known
            else need._replace(kind="unread", name="a script", subject="It is named only at run time.")
        )
    # Any other script that a page names is one that the agent or the user is to write.
    elif _IN_A_SKILL.search(shown) and UNKNOWN not in posixpath.basename(need.name):
        yield need._replace(
            name=shown, subject=need.subject and not fences.is_made_up(posixpath.basename(shown))
        )
    elif need.subject and _INSTALLED_ELSEWHERE.fullmatch(need.name):
        yield need._replace(kind="program", subject=None)


@lru_cache(maxsize=64)  # asked for each need of a file
def is_markdown(file: str) -> bool:
    return file.lower().endswith((".md", ".mdx", ".markdown"))
