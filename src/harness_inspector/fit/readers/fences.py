"""The needs of a block of code in Markdown. People write these to be read, so they are tidied first."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache

from harness_inspector.fit.need import Need
from harness_inspector.fit.readers import other_languages, prose
from harness_inspector.fit.readers.shell import needs_of_shell

_PYTHON = ("python", "python3", "py", "pycon", "ipython")
_SHELL = ("bash", "sh", "shell", "zsh", "console", "terminal", "shell-session")
_UNMARKED = ("", "text", "txt", "plaintext")
_RUNTIMES = {
    "r": "Rscript",
    "ruby": "ruby",
    "julia": "julia",
    "matlab": "octave",
    "powershell": "pwsh",
    "ps1": "pwsh",
    "pwsh": "pwsh",
}
# It is for text after a line feed, which is found twice as fast as the start of a line.
_IMPORT = re.compile(
    r"(?m)\n[ \t]*(?:import [\w.]+(?: as \w+)?(?:, ?[\w.]+(?: as \w+)?)*|from [\w.]+ import (?:\([^()]{0,2000}\)|[\w*]+(?: as \w+)?(?:, ?\w+(?: as \w+)?)*))(?=[ \t]*(?:[#;]|$))"
)
# Without one of these, a fence needs nothing but its imports, and the rest of it need not be parsed.
# A plain word, or a pattern with a fixed start, is found much faster than one of many alternatives.
_DOES_MORE = (
    "subprocess httpx urllib aiohttp import_module clustermap download trendline EmailStr renderPM usetex woff2"
).split()
_DOES_MORE_PATTERNS = (
    re.compile(r"except\b"),
    re.compile(r"kde\b"),
    re.compile(r"s\.(?:(?<=os\.)(?:system|popen|environ|getenv)|(?<=sys\.)p|(?<=requests\.))"),
    re.compile(r"\((?<=[tIcp]\()(?:(?<=Client\()|(?<=OpenAI\()|(?<=Anthropic\()|(?<=BeautifulSoup\())"),
    re.compile(
        r"\.(?:(?:to|read|write)_(?:markdown|parquet|excel|feather|image|html|xml)|xls\b|density\(|corr\()"
    ),
)
_PLACEHOLDER = re.compile(
    r"<[A-Za-z][\w ./|:,'-]{0,80}>(?:\.\.\.)?|\{\{[^{}\n]{0,80}\}\}|\{(?<!\$\{)[A-Za-z_]{1,40}\}"
)
_IN_BRACKETS = re.compile(r"\[(?<=\s\[)(?:-|<|[\w-]+(?=[]|]))[^\n]{0,500}?\](?=\s|$)")
_CHOICES = re.compile(r"(--[a-z-]{1,40}[ =][\w-]{1,40})((?:\|[\w-]{1,40}){1,20})(?= *(?:--|\$\{|$|\n))")
_AFTER_A_BACKSLASH = re.compile(r"(?m)\\[ \t]+(?:#.*)?$")
_ASSIGNED = re.compile(r"""(?m)^(?:export )?(\w+)=["']?([\w$~./{} -]{1,200}?)["']?[ \t]*(?:#.*)?$""")
_IN_A_VARIABLE = re.compile(r"""(?m)(^[ \t]{0,40}|\$ |[|;&] |\$\()"?\$\{?([A-Z][A-Z\d_]*)\}?"?(?= +\S)""")
_NOT_A_NAME = re.compile(r"#.*| as \w+|[(),]")
_HELP = re.compile(r"(?i)(?:usage|options|arguments|output):")
# A bullet starts prose, and ImageMagick's `import` takes neither of these forms.
_IS_NO_COMMAND = re.compile(r"""- |import (?:['"{]|\w+ from )""")
_MAY_BE_TEXT = "The fence does not parse, so this may be no command."
_MADE_UP = re.compile(
    r"(?i)(?:my|your|some|example|custom)(?:[_.-]|\b|app|module|package|project|lib)|(?:app|src|utils|models|config|foo|package|module)(?:\.|$)"
)


def needs_of_fence(language: str, code: str, at: Need) -> Iterator[Need]:
    if language in _PYTHON or (language in _UNMARKED and _IMPORT.match(f"\n{code}")):
        yield from _of_python(code, at)
    elif language in _SHELL:
        yield from _of_shell(code, at)
    elif language in ("js", "javascript", "node", "ts", "typescript"):
        for need in (
            other_languages.needs_of_javascript(code, at.file)
            if re.search(r"\b(?:require\(|import )", code)
            else ()
        ):
            if need.kind != "file":
                yield need.within(at._replace(doubt=prose.MAY_BE_THE_USERS))
    elif language in _RUNTIMES and not any(
        each.split()[0] in prose.PROGRAMS for each in code.splitlines() if each.strip()
    ):
        yield at._replace(
            kind="program", name=_RUNTIMES[language], subject=None, doubt=prose.MAY_BE_THE_USERS
        )
    elif language in (*_UNMARKED, *_RUNTIMES, "http", "cmd", "bat"):
        for number, line in enumerate(code.replace("\\\n", " ").split("\n")):
            first, *rest = line.removeprefix("$ ").split() or [""]
            if first in prose.PROGRAMS and rest:
                said = prose.as_said(at._replace(line=at.line + number), line.partition(" # ")[2][:200])
                yield from needs_of_line(line.removeprefix("$ ").rstrip("`^"), said)
            elif re.match(
                r"(?:(?:GET|POST|PUT|DELETE) +https?://(?!localhost)|https://\S*(?:api|rest)\b)", line
            ):
                yield at._replace(kind="network", name="a web request", line=at.line + number, subject=None)


def with_programs_named(language: str, code: str, held: dict[str, str]) -> str:
    """A page's fences are typed into one shell, so one may run what an earlier one put in a variable."""
    if language not in _SHELL:
        return code
    held.update(_ASSIGNED.findall(code) if "=" in code else ())
    if not held or "$" not in code:
        return code
    return _IN_A_VARIABLE.sub(lambda found: found[1] + held[found[2]] if found[2] in held else found[0], code)


def _of_python(code: str, at: Need) -> Iterator[Need]:
    if ">>>" in code:
        code = "\n".join(each[4:] if each.startswith((">>>", "...")) else "" for each in code.split("\n"))
    for found in (
        re.finditer(r"(?m)^[ \t]*(?:!|%(?=pip|conda))(\w.*)", code) if "!" in code or "%" in code else ()
    ):
        yield from needs_of_line(found[1], at._replace(line=at.line + code.count("\n", 0, found.start())))
    if _does_more_than_import(code):
        source = re.sub(r"(?m)^([ \t]*)[!%].*", r"\1pass", code)
        yield at._replace(kind="inline python", name="a fence", subject=textwrap.dedent(source))
        return
    yield from imports_in(code, at)


def _does_more_than_import(code: str) -> bool:
    # A call is known by the module that it comes from. Without one, only a variable or an address can be a need.
    if not ("import" in code or "environ" in code or "://" in code):
        return False
    return bool(
        [each for each in _DOES_MORE if each in code]
        or [each for each in _DOES_MORE_PATTERNS if each.search(code)]
    )


def imports_in(code: str, at: Need) -> Iterator[Need]:
    for found in _IMPORT.finditer(f"\n{code}") if "import" in code else ():
        line = at.line + code.count("\n", 0, found.start())
        for name in _imported_by(found[0]):
            yield at._replace(kind="import", name=name, line=line, subject=None)


@lru_cache(maxsize=4096)  # pages repeat their imports
def _imported_by(statement: str) -> list[str]:
    _, *words = _NOT_A_NAME.sub(" ", statement).split()
    # The first name stands for the others, which are most often classes and functions.
    return [f"{words[0]}.{each}".removesuffix(".*") for each in words[2:3]] if "import" in words else words


def is_made_up(name: str) -> bool:
    return bool(_MADE_UP.match(name))


def as_advice(need: Need) -> Need:
    """What an example calls `my_module` or `your_script.py` stands for something of the user's."""
    if need.kind in ("import", "program", "requirement") and is_made_up(need.name):
        return need._replace(doubt=need.doubt or prose.MAY_BE_THE_USERS)
    if need.kind == "program" and re.fullmatch(r"(?:read|write|view|edit|list|web|str)_[a-z_]+", need.name):
        return need._replace(doubt=need.doubt or "It may be a tool of the agent's.")
    if (not need.name and need.kind in ("program", "import")) or (
        need.kind == "unread" and need.is_installed_by_it
    ):
        return need._replace(excuse=need.excuse or "a placeholder")
    return need


def _of_shell(code: str, at: Need) -> Iterator[Need]:
    lines = code.split("\n")
    if any(each.startswith("$ ") for each in lines):
        # The lines without a prompt are output.
        goes_on = [False, *(each.endswith("\\") for each in lines)]
        lines = [
            line.removeprefix("$ ") if line.startswith("$ ") or more else ""
            for line, more in zip(lines, goes_on, strict=False)
        ]
    usage = next(
        (at for at, each in enumerate(lines) if _HELP.match(each)),
        None,
    )
    lines = ["" if _IS_NO_COMMAND.match(each) else each for each in lines[:usage]] or [""]
    comments, comment = [], ""
    for line in lines:
        comment = line.lstrip("# ") if line.startswith("#") else comment if line.strip() else ""
        comments.append((comment[:200], line.partition(" # ")[2][:200]))
    try:
        needs = list(needs_of_shell(_tidied("\n".join(lines)), at.file, is_advice=True))
    except ValueError:
        joined = re.sub(
            r"\\\n((?:.*\\\n)*.*)",
            lambda found: " " + found[1].replace("\\\n", " ") + "\n" * (found[0].count("\n")),
            "\n".join(lines),
        )
        line_by_line = enumerate(joined.split("\n"), 1)
        needs = [
            need
            for number, line in line_by_line
            for need in needs_of_line(line, Need("file", "", at.file, number))
        ]
        needs = [
            each
            if each.kind != "program" or each.name in prose.PROGRAMS
            else each._replace(doubt=_MAY_BE_TEXT)
            for each in needs
        ]
    for need in filter(_is_a_command, needs):
        index = min(need.line, len(lines)) - 1
        if need.kind == "program" and not need.name and (variable := _IN_A_VARIABLE.search(lines[index])):
            need = need._replace(
                kind="unread", name=f"${variable[2]}", subject="It is named only at run time."
            )
        yield prose.as_said(need.within(at), *comments[index])


def needs_of_line(line: str, at: Need) -> Iterator[Need]:
    try:
        yield from (
            each.within(at)
            for each in needs_of_shell(_tidied(line), at.file, is_advice=True)
            if _is_a_command(each)
        )
    except ValueError as error:
        first = line.split()[0]
        # Among commands there is often a line of prose or of output.
        if first in prose.PROGRAMS or re.match(r"\.?/|scripts/", first):
            yield at._replace(kind="unread", name="a command", subject=f"It does not parse: {error}.")


def _tidied(script: str) -> str:
    script = _PLACEHOLDER.sub("${placeholder}", _IN_BRACKETS.sub("", script))
    return _AFTER_A_BACKSLASH.sub(r"\\", _CHOICES.sub(_first_choice, script))


def _first_choice(found: re.Match[str]) -> str:
    """`--dir up|down` gives choices, and `--format json|jq` is a pipe."""
    return found[1] if prose.PROGRAMS.isdisjoint(found[2].split("|")) else found[0]


def _is_a_command(need: Need) -> bool:
    """Not a word of prose, a stray option, or a slash command for the agent."""
    if need.kind == "program":
        return need.name not in ("or", "and", "the", "to", "with", "see") and bool(
            re.fullmatch(r"(?:/(?:usr|bin|opt)/.*|[a-z][\w.+-]*\w|Rscript)?", need.name)
        )
    return need.kind != "file" or not re.fullmatch(r"/[\w:-]+|https?:.*", need.name)
