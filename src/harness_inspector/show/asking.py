"""What a name may mean, before anything is looked at."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from harness_inspector.catalog import programs, search, stand_ins, tasks
from harness_inspector.catalog.libraries import Catalog
from harness_inspector.errors import InputError, shown
from harness_inspector.show import releases
from harness_probes import families, names, registry
from harness_probes.families import Family
from harness_probes.model import is_prefix

SOFTWARE = (
    families.PYTHON_PACKAGE,
    families.PROGRAM,
    families.SYSTEM_PACKAGE,
    families.CONDA_PACKAGE,
    families.NPM_PACKAGE,
    families.FONT,
)
AGENTS = (families.TOOL, families.MCP_TOOL, families.SKILL, families.MCP_SERVER)
_KINDS = {
    "package library module lib": (families.PYTHON_PACKAGE,),
    "program command binary": (families.PROGRAM,),
    "tool": (families.TOOL, families.MCP_TOOL),
    "skill": (families.SKILL,),
    "server mcp": (families.MCP_SERVER,),
    "font": (families.FONT,),
    "npm": (families.NPM_PACKAGE,),
}
_BY_WORD = {word: kinds for words, kinds in _KINDS.items() for word in words.split()}
_FACTS = {
    "limits": (families.MEMORY_LIMIT, families.CPU_LIMIT, families.PROCESS_LIMIT, families.DISK),
    "os platform linux": (families.OS, families.DISTRIBUTION, families.ARCHITECTURE),
    "internet network web": (families.HTTPS,),
    "memory ram": (families.MEMORY, families.MEMORY_LIMIT),
    "cpu cpus cores processor": (families.CORES, families.CPU_LIMIT),
    "diskspace storage": (families.DISK,),
    "root": (families.ROOT_USER,),
    "libraries packages modules": (families.PYTHON_PACKAGE,),
    "tools": (families.TOOL, families.MCP_TOOL),
    "servers mcp": (families.MCP_SERVER,),
    "fonts": (families.FONT,),
}
# Projects that are known by another name than that of their package or module.
_KNOWN_AS = {
    "opencv": "cv2",
    "beautifulsoup": "bs4",
    "pytorch": "torch",
    "jinja": "jinja2",
    "node.js": "node",
    "javascript": "node",
    "database": "sqlite3",  # Python's own
    "sql": "sqlite3",
    "sqlite": "sqlite3",
    "google cloud sdk": "gcloud",
    "jdk": "java",
    "jre": "java",
    "google chrome": "chrome",
}
# Asked for as programs, these are not the tasks of reading and writing their files.
_OFFICE_PROGRAMS = {"excel": "excel", "word": "winword", "powerpoint": "powerpnt"}
_FONT_STYLE = re.compile(r"(?:bold|italic|oblique|regular)+$")


class Ask(NamedTuple):
    text: str  # as it was given
    name: str = ""
    kinds: Sequence[Family] = ()  # where to look for the name
    is_of_any_kind: bool = False
    ids: Sequence[str] = ()  # single facts, and the prefixes of whole lists
    tasks: Sequence[tasks.Task] = ()  # what it means if nothing has that name
    packages: Sequence[str] = ()  # the catalog's, of that name
    providers: Sequence[str] = ()  # the catalog's, with that import name
    programs: Sequence[str] = ()  # well-known ones that it stands for
    shells: Sequence[str] = ()  # those that have it built in
    is_known_font: bool = False
    stand_ins: Sequence[stand_ins.StandIn] = ()
    extras: Sequence[str] = ()  # of a Python package
    versions: str = ""  # a range, such as >=2
    whole: Ask | None = None  # if the number may be a part of the name, as in `Source Sans 3`

    @property
    def is_an_id(self) -> bool:
        return not self.is_of_any_kind and ":" in self.text

    @property
    def is_known_software(self) -> bool:
        return bool(self.packages or self.providers or self.programs or self.shells)


def key(name: str) -> str:
    """The same for `Scikit Learn` and `scikit_learn`."""
    return re.sub(r"[-_. ]", "", name.casefold())


def understand(text: str, catalog: Catalog) -> Ask:
    text = re.sub(r"(?i)^is (.+ (?:installed|available))\??$", r"\1", text.strip())
    text, is_software = re.subn(r"(?i) installed$|^installed ", "", text)
    text = re.sub(r"(?i) available$", "", text)
    name, versions = releases.split(text)
    # `Jinja 2` is a name.
    if not versions or key(text) in map(key, catalog):
        return _of_a_name(text, catalog, bool(is_software))
    is_in_words = "=" not in text and text.startswith(f"{name} ") and not re.search("[<>]", text)
    ask = _of_a_name(name, catalog, bool(is_software) or not is_in_words)
    whole = _of_a_name(text, catalog, bool(is_software)) if is_in_words else None
    if whole and whole.is_known_software and not ask.ids:
        return whole
    return ask._replace(text=text, versions=versions, tasks=(), whole=None if ask.ids else whole)


def _of_a_name(text: str, catalog: Catalog, is_software: bool) -> Ask:
    try:
        names.any_text(text)
    except ValueError as error:
        start = re.match(r"[\w.-]{0,40}", text)
        raise InputError(f"The name that starts with {shown(start[0] if start else '')!r} {error}.") from None
    if with_extras := re.fullmatch(r"([\w.-]+) ?\[([\w, .-]+)\]", text):
        ask = _of_a_name(f"package:{with_extras[1]}", catalog, is_software)
        return ask._replace(text=text, extras=with_extras[2].replace(",", " ").split())
    if text.lower() == "python":
        return Ask(text, ids=[families.PYTHON])
    if facts := _facts(text):
        return Ask(text, ids=facts)
    kinds: Sequence[Family]
    name, kinds = (text, ()) if key(text) in map(key, catalog) else _name_and_kinds(text)
    if kinds and kinds[0] not in (*SOFTWARE, *AGENTS):
        return Ask(text, ids=[kinds[0] + name])
    name = {key(each): usual for each, usual in _KNOWN_AS.items()}.get(key(name), name)
    if is_software and name.lower() in sys.stdlib_module_names:  # such as JSON
        name = name.lower()
    # Tools and skills are not installed.
    any_kind = SOFTWARE if is_software else (*SOFTWARE, *AGENTS)
    ask = Ask(text, name, kinds or any_kind, is_of_any_kind=not kinds)
    if families.PYTHON_PACKAGE in ask.kinds:
        ask = ask._replace(
            packages=[each for each in catalog if key(each) == key(name)],
            providers=[each for each, library in catalog.items() if key(name) in map(key, library.imports)],
        )
    if families.PROGRAM in ask.kinds:
        shells = () if ask.is_an_id else programs.BUILT_INTO.get(name.lower(), ())
        ask = ask._replace(programs=programs.meant_by(name.lower()), shells=shells)
    plain = _FONT_STYLE.sub("", key(name))
    ask = ask._replace(
        is_known_font=families.FONT in ask.kinds and plain in map(key, stand_ins.WELL_KNOWN_FONTS),
        stand_ins=[
            each
            for each in stand_ins.TABLE
            if each.wanted in ask.kinds and plain in map(key, each.names) and not ask.is_an_id
        ],
    )
    # "An Excel library" is any that does the task.
    may_be_a_task = ask.kinds[0] in (families.PYTHON_PACKAGE, families.PROGRAM) and not ask.is_an_id
    ask = ask._replace(tasks=_tasks(name, ask.is_known_software)) if may_be_a_task else ask
    office = _OFFICE_PROGRAMS.get(re.sub("^(?:microsoft|ms)", "", key(name)))
    return (
        ask._replace(programs=[office]) if office and (is_software or kinds == (families.PROGRAM,)) else ask
    )


def _facts(text: str) -> Sequence[str]:
    if text.lower() in families.TABLE:
        return [text.lower()]
    for words, ids in _FACTS.items():
        if key(text) in words.split():
            return ids
    rows = families.TABLE.values()
    return [row for row in rows if key(text) == key(f"{row.noun}s" if is_prefix(row) else row.noun)][:1]


def _name_and_kinds(text: str) -> tuple[str, Sequence[Family]]:
    """From `skill:pdf`, `program:git` or `the pdf skill`."""
    prefix, colon, rest = text.partition(":")
    if colon and rest.strip():
        if prefix.lower() in _BY_WORD:
            return rest.strip(), _BY_WORD[prefix.lower()]
        if row := families.TABLE.get(prefix.lower() + colon):
            return rest.strip(), (row,)
    words = text.removeprefix("the ").split()
    for end in (-1, 0):
        if len(words) > 1 and words[end].lower() in _BY_WORD and words[0] != "command":
            others = [word for word in words if word.lower() not in (*_BY_WORD, "python")]
            others = others or [word for word in words if word.lower() == "python"]
            if others:
                return " ".join(others), _BY_WORD[words[end].lower()]
    return text, ()


def _tasks(text: str, is_software: bool) -> list[tasks.Task]:
    named = [task for task in tasks.load() if key(text) in (key(task.id), key(task.title))]
    # `pdf-magic` is a package's name, whatever words it is made of.
    is_in_words = " " in text or text.isalpha()
    if named or is_software or not is_in_words:
        return named
    for words in (text, text.replace(" ", "")):  # Power Point
        named = named or [
            task for task in search.matching_tasks(words, tasks.load()) if not search.left_over(words, task)
        ]
    return named


def probes_for(asks: Sequence[Ask]) -> list[str]:
    """Those that can have something to say."""
    # The last two tell who will read the advice, an agent's user or someone at a shell.
    wanted: set[str] = {families.PYTHON, families.OS, families.SKILL, families.HARNESS}
    for ask in asks:
        wanted.update(map(families.of, ask.ids))
        wanted.update(each for each in ask.kinds if not (each is families.FONT and ask.is_known_software))
        if ask.tasks:
            wanted.update((*tasks.FAMILIES, families.TEMP_FOLDER))
        if ask.versions and ask.ids:
            wanted.add(families.PROGRAM)  # another Python may be on PATH
        if ask.packages or ask.providers or ask.programs:
            wanted.update((families.PROGRAM, families.SYSTEM_PACKAGE))  # a library may need either
    if families.FONT in wanted:
        wanted.add(families.PYTHON_PACKAGE)  # some carry fonts
    for row in map(families.of, list(wanted)):
        wanted.update([*row.parts, row.listed_in or row, row.owner or row, families.ON_DISK.get(row, row)])
    wanted.add(families.COMMAND_STARTS)
    return [probe.id for probe in registry.PROBES if wanted.intersection(map(families.of, probe.covers))]
