"""The needs of one command line, whether it stands in a script, in Markdown or in a call from Python."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from harness_inspector.fit.need import Need
from harness_probes.shell.tracing import is_assignment
from harness_probes.shell.words import UNKNOWN

BUILT_INS = frozenset(
    ": [ [[ alias break builtin cd compgen complete compopt continue declare disown echo eval exit export false fg getopts hash history jobs kill let"
    " local mapfile popd printf pushd pwd read readarray readonly return set shift shopt test trap true type typeset"
    " ulimit umask unalias unset wait which deactivate".split()
)
PYTHON = re.compile(r"python[\d.]*(?:\.exe)?|py")
_PIP = re.compile(r"pip[\d.]*")
_SHELLS = ("sh", "bash", "dash", "zsh")
_NODES = ("node", "tsx", "ts-node", "bun", "deno")
# Each starts the command that follows its own options.
_WRAPPERS = (
    "sudo",
    "env",
    "time",
    "timeout",
    "nohup",
    "nice",
    "xargs",
    "exec",
    "command",
    "stdbuf",
    "xvfb-run",
)
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "conda", "mamba", "micromamba", "pixi")
_MANAGERS = "apt apt-get brew conda mamba micromamba dnf yum apk winget choco scoop port pacman snap".split()
_WITH_A_VALUE = frozenset(
    "-r --requirement -c --constraint --channel -e --editable -i --index-url --extra-index-url --index -f --find-links -t"
    " --target --prefix -p --python -n --name --with --from --project --directory --group --extra --no-binary --only-binary"
    " --env-file -W -X -u -I -P --id --platform".split()
)
_ONLINE = re.compile(
    r"(?:curl|wget|ssh|scp|sftp|rsync .*:|ping|gh|az|aws|gcloud|gsutil|yt-dlp|hf|huggingface-cli)\b"
    r"|git (?:clone|fetch|pull|push|ls-remote)|docker (?:pull|push)|playwright install|cargo install|go (?:get|install)"
    r"|(?:npm|pnpm|yarn|bun) (?:create|dlx|view|info|show|search|outdated|audit|update|upgrade|publish)\b|npm init [^-]|bunx "
)
_LOOPBACK = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b|\[::1\]|0\.0\.0\.0")
_SCRIPT = re.compile(r"(?i).+\.(?:py|sh|bash|[cm]?[jt]s|ps1|rb|r|pl|ipynb)")
_NOT_NEEDED_TO_RUN = ("venv", "virtualenv", "ensurepip")


def needs_of_command(words: list[str], at: Need, is_advice: bool = False) -> Iterator[Need]:
    """`at` gives the place. Advice is what Markdown tells an agent, which will type python3 where it says python."""

    def need(kind: str, name: str, subject: object = None, **more: object) -> Need:
        return at._replace(kind=kind, name=name, subject=subject, **more)  # type: ignore[arg-type]

    while words and is_assignment(words[0]):
        words = words[1:]
    if not words or words[0] in BUILT_INS or (words[0] == "command" and words[1:2] in (["-v"], ["-V"])):
        return
    first, *rest = words
    name, verb = posixpath.basename(first), "".join(_operands(rest)[:1])
    if first in (".", "source"):
        yield from [need("file", rest[0], True)] if rest and _SCRIPT.fullmatch(rest[0]) else ()
    elif UNKNOWN in name:
        yield need("program", "")
    elif PYTHON.fullmatch(name):
        yield from [] if is_advice or first == "python3" or "/" in first else [need("program", first)]
        yield from _of_python(rest, at, is_advice)
    elif _PIP.fullmatch(name) or (name == "uv" and verb == "pip"):
        yield from _installed(rest[rest.index("install") + 1 :], at) if "install" in rest else ()
    elif name in (*_RUNNERS, "pipx") and {"add", "install"} & set(rest[:2]) and name not in _MANAGERS:
        yield from _installed(rest[rest.index("install" if "install" in rest else "add") + 1 :], at)
    elif name == "uvx" or (name == "pipx" and verb == "run"):
        yield from _installed(_values(rest, "--from") or _operands(rest)[name == "pipx" :][:1], at)
    elif name in _RUNNERS and verb == "run":
        doubt = "An agent may run it with python instead." if is_advice else ""
        yield need("program", name, doubt=at.doubt or doubt)
        yield from _installed(_values(rest, "--with"), at)
        command = _from_the_first_operand(rest[rest.index("run") + 1 :])
        yield from needs_of_command(
            ["python3", *command] if command and command[0].endswith(".py") else command, at, is_advice
        )
    elif name in _MANAGERS and (is_advice or verb in ("install", "add", "update")):
        for package in _operands(rest)[1:] if verb in ("install", "add", "create") else ():
            package = re.split("[=<>]", package.rpartition("::")[2])[0]
            if UNKNOWN not in package and package not in ("python", "pip"):
                yield need("package", package, name, is_installed_by_it=True)
    elif name in _WRAPPERS:
        command = _from_the_first_operand(rest)
        yield from needs_of_command(command[1:] if name == "timeout" else command, at, is_advice)
        yield from [need("program", name)] if name == "xvfb-run" else ()
    elif ("/" in first and not first.startswith(("/usr/", "/bin/", "/opt/"))) or _SCRIPT.fullmatch(name):
        yield need("file", first, True)
    else:
        yield need("program", first)
        yield from _of_its_arguments(name, rest, at, is_advice)


def _of_its_arguments(name: str, rest: list[str], at: Need, is_advice: bool) -> Iterator[Need]:
    operands, line = _operands(rest), " ".join([name, *rest])
    inline = next(
        (after for before, after in pairwise(rest) if re.fullmatch("-[a-z]*c|-e", before)),
        None,
    )
    if name in _SHELLS and inline is not None:
        yield at._replace(kind="inline shell", subject=inline)
    elif name in _NODES and inline is not None:
        yield at._replace(kind="inline js", subject=inline)
    elif name in ("npm", "pnpm", "yarn", "bun") and operands[:1] in (["install"], ["i"], ["add"], ["ci"]):
        packages = [re.sub(r"(?<=.)@.*", "", each) for each in operands[1:]]
        yield from (
            at._replace(kind="npm", name=each, subject=None, is_installed_by_it=True) for each in packages
        )
        yield from (
            () if packages else [at._replace(kind="network", name=f"{name} {operands[0]}", subject=None)]
        )
    elif name == "npx" and operands:
        yield at._replace(
            kind="npm", name=re.sub(r"(?<=.)@.*", "", operands[0]), subject=None, is_installed_by_it=True
        )
    elif name == "find" and "-exec" in rest:
        yield from needs_of_command(rest[rest.index("-exec") + 1 :], at, is_advice)
    elif name in (*_SHELLS, *_NODES, "Rscript", "ruby", "perl", "pwsh", "powershell", "jupyter", "streamlit"):
        yield from [
            at._replace(kind="file", name=each, subject=True) for each in operands if _SCRIPT.fullmatch(each)
        ][:1]
    if _ONLINE.match(line) and not _LOOPBACK.search(line) and not {"--version", "--help"} & set(rest):
        yield at._replace(kind="network", name=name, subject=None)


def _of_python(words: list[str], at: Need, is_advice: bool) -> Iterator[Need]:
    for index, word in enumerate(words):
        value = "".join(words[index + 1 : index + 2])
        if word == "-c":
            # What the shell fills in is most often a name, or part of a string.
            yield at._replace(kind="inline python", subject=value.replace(UNKNOWN, "_"))
        elif word == "-m" and value in ("pip", "uv"):
            yield from needs_of_command(words[index + 1 :], at, is_advice)
        elif word == "-m" and value not in _NOT_NEEDED_TO_RUN:
            yield at._replace(kind="import", name="" if UNKNOWN in value else value, subject=None)
            yield from (
                _of_its_arguments(value, words[index + 2 :], at, is_advice) if value == "playwright" else ()
            )
        elif word == "-m" or word == "-":
            pass
        elif word.startswith("-") or words[index - 1] in ("-W", "-X"):
            continue
        else:
            yield at._replace(kind="file", name=word, subject=True)
        return


def _installed(words: list[str], at: Need) -> Iterator[Need]:
    from harness_inspector.fit.readers.declared import requirement

    for file in _values(words, "-r", "--requirement"):
        yield at._replace(kind="file", name=file, subject=True)
    for text in (*_operands(words), *_values(words, "-e", "--editable")):
        if re.match(r"git\+|https?:", text):
            yield at._replace(kind="network", name="pip install", subject=None)
        elif UNKNOWN in text:
            yield at._replace(kind="pip", name="pip install", subject=None)
        elif not re.match(r"[./~]|.*\.(?:whl|txt|gz)$|(?:pip|setuptools|wheel)$", text):
            wanted = requirement(re.sub("@(?=[\\dl]).*", "", text), at.file, at.line)
            yield at._replace(
                kind=wanted.kind, name=wanted.name, subject=wanted.subject, is_installed_by_it=True
            )


def _operands(words: list[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in _WITH_A_VALUE
    ]


def _values(words: list[str], *options: str) -> list[str]:
    return [word for before, word in pairwise(words) if before in options]


def _from_the_first_operand(words: list[str]) -> list[str]:
    first = next((each for each in _operands(words) if not is_assignment(each)), None)
    return words[words.index(first) :] if first else []
