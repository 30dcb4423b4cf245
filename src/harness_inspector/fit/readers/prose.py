"""What the sentences of a skill say that it needs, and what they say of the code beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from harness_inspector.fit.need import CALLED_AN_EXAMPLE, CALLED_OPTIONAL, Need, is_not_linux

# In a sentence or a fence with no language, only a word that surely names a program starts a command.
PROGRAMS = frozenset(
    "python python3 pip pip3 uv uvx pipx poetry conda mamba apt apt-get brew sudo bash sh pwsh node npm npx pnpm yarn bun deno"
    " tsx git gh curl wget ssh jq yq rg docker podman kubectl helm terraform az aws gcloud gsutil pac m365 dotnet java mvn"
    " gradle cargo rustc gcc g++ cmake Rscript julia ruby perl php matlab octave soffice libreoffice unoconv pandoc pdflatex"
    " xelatex lualatex latexmk bibtex biber tectonic typst quarto pdftotext pdftoppm pdfimages pdfinfo pdffonts qpdf pdftk"
    " ghostscript mutool ocrmypdf tesseract wkhtmltopdf weasyprint ffmpeg ffprobe sox espeak yt-dlp magick imagemagick inkscape"
    " rsvg-convert exiftool mmdc plantuml graphviz chromium google-chrome playwright jupyter pytest sqlite3 psql mysql"
    " redis-cli mongosh unzip 7z osascript xcodebuild xcrun adb vercel netlify wrangler markitdown samtools bcftools".split()
)
# Capitalised names in a list of what is needed, and the program that each stands for.
_PRODUCTS = {
    "node.js": "node",
    "nodejs": "node",
    "libreoffice": "soffice",
    "poppler": "pdftotext",
    "latex": "pdflatex",
    "powershell": "pwsh",
    "graphviz": "dot",
    "imagemagick": "convert",
    "ghostscript": "gs",
}

_NOT_THE_CODE = r"(?! (?:param|arg|flag|field|input|setting|option|config|colum|section|metadata))"
# These are for text in lower case, which is searched several times as fast as with (?i). Each starts a word.
_PHRASES = {
    "optional": rf"optional(?:ly)?\b{_NOT_THE_CODE}|alternative(?:ly|s)?\b|fall ?back|cross-check|maintainers?\b"
    r"|(?:if|when|where) (?:[\w`.+-]+ ){0,3}(?:available|installed|present|preferred|detected)\b"
    r"|not required|proceed without|continue without|works? without|if you (?:have|prefer)",
    "wrong": r"(?:do not|don't|never|avoid|instead of|rather than)\b(?! (?:forget|skip|omit|miss|hesitate))[^.;:]{0,40}[:`]?\W*$"
    r"|(?:e\.g\.|for example|such as),? (?:via |with )?$",
    "output": r"(?:(?:example|expected|sample|typical) (?:output|result|response|error)s?|prints|you(?:'ll| will| should) see)\b",
    "elsewhere": r"(?:macos|mac|os x|homebrew|windows)\b",
    "users": r"(?:(?:your|user's|their) (?:own )?(?:project|app|application|codebase|repo|repository|machine|computer|pipeline)"
    r"|add (?:this|these|the following)\b.{0,40}\bto|(?:tell|ask|instruct) the user to)\b",
}
# One pass finds them all. A set of characters, where \b might stand, lets it skip to the next word.
_ANY_PHRASE = re.compile(
    "[^a-z0-9_](?=[a-z])(?=" + "|".join(f"(?:{each})(?P<{name}>)" for name, each in _PHRASES.items()) + ")"
)
_ANYWHERE = (("\u274c", "wrong"), ("troubleshoot", "optional"))
_HERE_TOO = re.compile(r"linux|ubuntu|debian|unix|all platforms")
_OPENING = re.compile(
    r"\W*(?:(?P<optional>or\b)|(?P<wrong>(?:wrong|bad|incorrect)\b)|(?P<output>(?:output|result|error)s?\W*$)"
    # One entry of a list by language is for a project in that language.
    r"|(?P<users>(?:rust|go|java|jvm|ruby|php|elixir|swift|js/ts|c\+\+|\.net)\W*$))"
)
MAY_BE_THE_USERS = "It may be for the user's own project, and not for the sandbox to run."
_SERVER = re.compile(
    r"\bmcp__([\w-]+?)__|\b(?!(?:The|An?|This|Your|Use|Using|Each|Any|No|With|If|Claude|Code)\b)([A-Z][\w.-]{1,30}) MCP\b"
)
_TOOL = re.compile(
    r"\b(Web(?:Fetch|Search)|web_(?:fetch|search))\b|\b[Cc]all `?([a-z]+(?:_[a-z]+){2,6})\b(?![(.]\w)"
)
_KEY = re.compile(r"\b[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){0,4}_(?:KEY|TOKEN|SECRET)\b")
_NAMED_IN_WORDS = ("Playwright", "LibreOffice", "FFmpeg", "Pandoc", "Docker", "ImageMagick")
_SIGNS_IN_WORDS = (*_NAMED_IN_WORDS, "eb(?:hook| search)", "generation", "the web", "https://")
_IN_WORDS = re.compile(
    rf"\b(?:(?:with|using|via|[Uu]se) (?P<program>{'|'.join(_NAMED_IN_WORDS)})"
    r"|(?:[Pp]osts?|[Ss]ends?|POST) [^.\n]{0,60}?(?P<hook>[Ww]ebhook)|(?P<images>[Ii]mage[- ]generation)"
    r"|(?P<web>[Ww]eb search|[Ss]earch the web|(?:[Ss]ubmit|[Ff]etch|[Dd]ownload|[Ss]elect|[Nn]avigate|[Aa]ccess|[Gg]o to) [^.\n]{0,50}https://))"
)
TO_WORK_WITH = re.compile(r" (?:[Uu]se|[Uu]sing|with|via) (?:the )?\**(`?)([A-Za-z][\w-]*)")
_NO_NETWORK = r"(?i)\b(?:no|without|not|never|offline)\b"


def as_said(need: Need, *texts: str) -> Need:
    """The need, with whatever excuse or doubt these headings, sentences or comments give it."""
    for text in texts:
        if text and not need.excuse and (said := _said_by(text)):
            need = need._replace(**said)
    return need


@lru_cache(maxsize=4096)  # a heading stands over many needs
def _said_by(text: str) -> dict[str, Any]:
    signs = _signs_in(text)
    if "optional" in signs:
        return {"excuse": CALLED_OPTIONAL}
    if "wrong" in signs or "output" in signs:
        return {"excuse": CALLED_AN_EXAMPLE}
    if "elsewhere" in signs and len(text) < 80 and not _HERE_TOO.search(text.lower()):
        return {"only_if": (is_not_linux,)}
    return {"doubt": MAY_BE_THE_USERS} if "users" in signs else {}


@lru_cache(maxsize=16)  # a sentence is asked about twice
def _signs_in(text: str) -> set[str | None]:
    """The names of the kinds of phrase that it has."""
    spaced = f" {text.lower()}"
    signs = {each.lastgroup for each in (_OPENING.match(spaced), *_ANY_PHRASE.finditer(spaced)) if each}
    return signs.union(name for sign, name in _ANYWHERE if sign in spaced)


def is_advised_against(before: str) -> bool:
    """Whether the words that lead up to a command, in its own sentence, say that it is not to be run."""
    return "wrong" in _signs_in(before)


def libraries_to_use(line: str) -> Iterator[tuple[str, int]]:
    """The module of each well-known library that a sentence says to work with, and where it is named."""
    for found in TO_WORK_WITH.finditer(line):
        quote, word = found[1], found[2].lower()
        module = _modules().get((word, bool(quote)))
        if module:
            yield module, found.start(1)


@cache
def _modules() -> dict[tuple[str, bool], str]:
    """By word, and whether it is set as code. Only then is a module's name or a common word taken for a library."""
    from harness_inspector.catalog import libraries

    found = {}
    for name, library in libraries.load().items():
        for module in library.imports[:1]:
            found[name, True] = module
            if "." not in module and module not in PROGRAMS:  # `git` is the program
                found[module.lower(), True] = module
            if name not in _ALSO_WORDS:
                found[name, False] = module
    return found


def _in_lines_with(signs: tuple[str, ...], pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches of a slow pattern that spans no lines, and cannot match without one of these quick ones."""
    lines = set()
    for sign in signs:
        end, search = 0, re.compile(sign).search
        while found := search(text, end):
            end = text.find("\n", found.start()) + 1 or len(text)
            lines.add((text.rfind("\n", 0, found.start()) + 1, end))
    for start, end in sorted(lines):
        yield from pattern.finditer(text, start, end)


def to_supply(text: str, file: str) -> Iterator[Need]:
    """The keys, tools and MCP servers that it names, each where it is first named."""
    for kind, pattern, signs in (
        ("variable", _KEY, ("_(?:KEY|TOKEN|SECRET)",)),
        ("server", _SERVER, ("MCP", "__(?<=mcp__)")),
        ("server", _TOOL, ("Web", "web_", "all ") if file.endswith("SKILL.md") else ()),
    ):
        seen: set[str] = set()
        for found in _in_lines_with(signs, pattern, text):
            name = found[found.lastindex or 0]
            if name not in seen and not name.startswith(("YOUR_", "MY_")) and len(seen) < 50:
                seen.add(name)
                line = text.count("\n", 0, found.start()) + 1
                yield Need("variable" if kind == "variable" else "server", name, file, line)


def needs_in_words(text: str, file: str) -> Iterator[Need]:
    """What SKILL.md says to work with, in words alone."""
    seen = set()
    for found in _in_lines_with(_SIGNS_IN_WORDS, _IN_WORDS, text):
        kind = found.lastgroup
        name = found[kind or 0].lower()
        if name not in seen:
            seen.add(name)
            start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 200)
            need = as_said(
                Need("server", name, file, text.count("\n", 0, start) + 1),
                text[start : found.end() + 60].partition("\n")[0],
            )
            if kind == "program":
                yield need._replace(
                    kind="program", name=_PRODUCTS.get(name, name), doubt="It may be a tool of the agent's."
                )
            elif kind == "hook":
                yield need._replace(
                    kind="network", name="a webhook", doubt="It may be sent by a tool of the agent's."
                )
            else:
                yield need._replace(name="image generation" if kind == "images" else "web access")


def needs_of_list(text: str, at: Need) -> Iterator[Need]:
    """For `compatibility`, or a line under a heading such as "Requirements"."""
    from harness_inspector.catalog import libraries
    from harness_inspector.fit.readers.declared import requirement
    from harness_inspector.snapshot.requirement_text import parse_specifier

    for clause in re.split(r";|\.(?:\s|$)", text):
        said = as_said(at, clause)
        if re.match(r"(?i)\W*(?:no|none|without|does not|doesn't)\b", clause):
            continue
        said = (
            said._replace(doubt="It names several, of which one may do.")
            if re.search(r"\bor\b", clause)
            else said
        )
        if version := re.search(r"(?i)\bpython ?(?:>=|\u2265)? ?(3\.\d{1,2})", clause):
            yield at._replace(
                kind="python", name=f"python>={version[1]}", subject=parse_specifier(f">={version[1]}")
            )
        if re.search(
            r"(?i)\b(?:internet|network) (?:access|connect)|(?:requires?|needs?|to) (?:the )?(?:internet|network)",
            clause,
        ) and not re.search(_NO_NETWORK, clause):
            yield said._replace(kind="network", name="the network")
        for quote, word in re.findall(r"(`?)([A-Za-z][\w.+-]*\w)", clause):
            name = word.lower()
            if name in libraries.names() and (quote or (word == name and name not in _ALSO_WORDS)):
                wanted = requirement(name, at.file, at.line)
                yield said._replace(kind=wanted.kind, name=wanted.name, subject=wanted.subject)
            elif (
                name in libraries.names() and word[1:] != name[1:] and name not in (*_ALSO_WORDS, *_PRODUCTS)
            ):
                wanted = requirement(name, at.file, at.line)  # such as SciPy
                doubt = said.doubt or "Only a list names it."
                yield said._replace(kind=wanted.kind, name=wanted.name, subject=wanted.subject, doubt=doubt)
            elif name in _PRODUCTS or (
                name in PROGRAMS and not name.startswith(("python", "pip", "apt", "brew", "sudo"))
            ):
                is_a_word = not quote and (word == "UV" or name in _PROGRAMS_AND_WORDS)
                doubt = said.doubt or ("It may be an ordinary word here." if is_a_word else "")
                yield said._replace(kind="program", name=_PRODUCTS.get(name, name), doubt=doubt)


_PROGRAMS_AND_WORDS = ("octave", "yarn", "bun", "helm", "cargo", "poetry", "mamba", "tectonic")
_ALSO_WORDS = (
    "requests",
    "regex",
    "click",
    "rich",
    "markdown",
    "wheel",
    "packaging",
    "datasets",
    "six",
    "tabulate",
    "cryptography",
    "arrow",
    "schedule",
    "mcp",
    "openai",
    "anthropic",
)
