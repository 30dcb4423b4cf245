"""What an MCP server's command line starts. A word is kept only where a launcher's own syntax says what it is.

None stands for a word that is there and is not recorded, since it could be a secret.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from harness_probes.redact import hostname, scrub
from harness_probes.secret_signs import is_plain, secrecy

_VERSION = r"[\w.^~<>=!*,+-]{1,40}"
_GITHUB = r"(?:github:|(?:git\+)?https://github\.com/)[\w.-]{1,100}/[\w.-]{1,100}"
_NPM = rf"(?P<package>{_GITHUB}|(?:@[a-z0-9][a-z0-9._-]{{0,60}}/)?[a-z0-9][a-z0-9._-]{{0,80}})(?:[@#](?P<version>{_VERSION}))?"
_PYPI = rf"(?P<package>{_GITHUB}|[a-z0-9][a-z0-9._-]{{0,80}}(?:\[[\w,-]{{1,60}}\])?)(?:(?:@|==|(?=[<>~!]))(?P<version>{_VERSION}))?"
_IMAGE = (
    r"(?P<image>(?:[a-z0-9.-]{1,100}(?::\d{1,5})?/)?[a-z0-9][a-z0-9._/-]{0,150})"
    r"(?:[:@](?P<version>(?:[\w.-]{1,128}@)?sha256:[0-9a-f]{64}|[\w.-]{1,128}))?"
)
_MODULE = r"(?P<module>[A-Za-z_][\w.]{0,100})"
_SCRIPT = r"(?P<folder>[^=?]*[\\/])?(?P<script>[\w.-]{1,80}\.(?:py|[cm]?[jt]s|jar|dll|rb|php|sh|ps1))"
_NAME = r"[a-z][a-z0-9._-]{0,60}"
_LONG_OPTION = r"--[a-z]{1,20}(?:-[a-z]{1,20}){0,5}"
_PLAIN_WORDS = ("stdio", "http", "sse", "mcp", "mcp-server", "server", "serve", "start", "run", "gateway")
# Options whose value is one of a few choices.
_CHOOSING = r"--(?:[a-z]+-)*(?:mode|transport|network|net|browser|level|toolsets|read-only|readonly)"
_SWITCHED = ("0", "1", "true", "false", "yes", "no", "on", "off")
_CHOICE = r"[a-z]{1,15}(?:[-_,][a-z]{1,15}){0,12}"


class _Launcher(NamedTuple):
    starts: str  # the pattern of its first operand
    silent: str = ""  # options with no value and no bearing on what runs
    switches: str = ""  # other options with no value
    valued: str = ""  # options that take the next word
    naming: str = ""  # options whose value says what to install, so that the operand is a command in it


_NPX = _Launcher(
    _NPM,
    "-y --yes -q --quiet -s --silent",
    "--bun --no --no-install --offline --prefer-offline --prefer-online --ignore-scripts",
    "--registry --cache --prefix --userconfig --loglevel --node-options",
    "-p --package",
)
_UV_SWITCHES = (
    "-n --no-cache --isolated --offline --refresh --native-tls --frozen --locked --no-sync --no-project -U"
)
_UV_VALUED = (
    "-p --python -w --with --with-editable --with-requirements --directory --project --env-file --extra -i"
    " --index --index-url --default-index --extra-index-url --prerelease --refresh-package --cache-dir"
)
_UVX = _Launcher(_PYPI, "-q --quiet", _UV_SWITCHES, _UV_VALUED, "--from")
_CONTAINER = _Launcher(
    _IMAGE,
    "-i -t -it -ti --interactive --tty --rm -q --quiet",
    "-d -P --init --privileged --read-only",
    "-e --env --env-file -v --volume --mount --name --network --net -p --publish -u --user -w --workdir -l --label"
    " --platform --pull --entrypoint --add-host --cap-add --cap-drop --security-opt -m --memory --cpus --tmpfs"
    " --device --dns -h --hostname --gpus --shm-size --userns --ipc --pid --pids-limit --group-add --log-driver",
)
_INTERPRETER = _Launcher(_SCRIPT)
# By program and subcommands.
_LAUNCHERS = {
    **dict.fromkeys(("npx", "pnpx", "bunx", "bun x", "npm exec", "npm x", "pnpm dlx", "yarn dlx"), _NPX),
    **dict.fromkeys(("uvx", "uv tool run"), _UVX),
    "uv run": _UVX._replace(starts=_SCRIPT, naming=""),
    "pipx run": _Launcher(_PYPI, "-q --quiet", "--no-cache", "--python -i --index-url --pip-args", "--spec"),
    **{
        f"{engine} {verb}": _CONTAINER
        for engine in ("docker", "podman", "nerdctl")
        for verb in ("run", "container run")
    },
    **dict.fromkeys(("python", "py"), _Launcher(_SCRIPT, "-u -B", "-3 -E -I -O -s -S", "-W -X")),
    "node": _Launcher(_SCRIPT, "--no-warnings --enable-source-maps", "", "-r --require --import --env-file"),
    "deno run": _Launcher(
        f"(?:npm:{_NPM}|{_SCRIPT})", "-q --quiet", "-A --allow-all --allow-env --allow-net --allow-read"
    ),
    "java": _Launcher(_SCRIPT, "-jar"),
    **dict.fromkeys(("bun", "bun run", "tsx", "dotnet", "ruby", "php", "sh", "bash"), _INTERPRETER),
}
_SHELLS = {"cmd": ("/c", "/k"), "sh": ("-c", "-lc"), "bash": ("-c", "-lc"), "zsh": ("-c", "-lc")}


def launch_fields(command: Any, arguments: Any) -> dict[str, Any]:
    words = [*_words(command), *_listed(arguments)]
    if not words:
        return {}
    program = _file_name(words[0])
    fields: dict[str, Any] = {"program": program}
    if _in_shell(program, words[1:]):
        fields.update(_folder(words[0], program, "shellFolder"))
        words = [*_words(words[2]), *words[3:]]
        program = fields["runs"] = _file_name(words[0])
    fields.update(_folder(words[0], program, "programFolder"))
    started, rest = _read_arguments(_bare(program), words[1:])
    return {**fields, **started, **({"arguments": rest} if rest else {})}


def added_packages(arguments: list[str]) -> list[str]:
    """Those that uv is told to install beside the server."""
    words = " ".join(arguments).replace("--with=", "--with ").split()
    return [each for each in values_of("--with", words) if _matched(_PYPI, each)]


def values_of(option: str, words: list[str]) -> list[str]:
    return [each for before, each in zip(words, words[1:]) if before == option]


def _listed(value: Any) -> list[str]:
    """What is not text becomes an empty word, which nothing records."""
    items = value if isinstance(value, list) else [None] if value else []
    return [each if isinstance(each, str) else "" for each in items]


def _words(command: Any) -> list[str]:
    """People put arguments and assignments in `command` too."""
    if isinstance(command, list) and command:
        return [*(_words(command[0]) or [""]), *_listed(command[1:])]
    if not isinstance(command, str):
        return _listed(command)
    on_windows = re.match(r'(?i)"?[a-z]:[\\/][\w \\/().-]{0,300}?\.(?:exe|cmd|bat)\b"?', command)
    first, rest = (
        (on_windows[0], command[on_windows.end() :]) if on_windows else command.strip().partition(" ")[::2]
    )
    # Quoting and expansion decide where a word ends, and a piece of a secret must not pass for one.
    others = [""] if re.search(r"""["'`$;&|]|\\ """, rest) else rest.split()
    return [first.strip('"') if on_windows else first, *others]


def _file_name(word: str) -> str | None:
    name = re.split(r"[\\/]", word)[-1]
    is_a_name = re.fullmatch(r"[\w.+-]{1,60}", name) and not re.search("[=?]|://|:-", word)
    return scrub(name) if is_a_name else None


def _folder(word: str, program: str | None, field: str) -> dict[str, str | None]:
    return {field: plain_path(word[: -len(program)])} if program and program != word else {}


def _bare(program: str | None) -> str:
    """`python` for `Python3.12.exe`."""
    return re.sub(r"[\d.]*(?:\.exe|\.cmd|\.bat)?$", "", (program or "").lower())


def _in_shell(program: str | None, words: list[str]) -> bool:
    return len(words) > 1 and words[0].lower() in _SHELLS.get(_bare(program), ())


def _read_arguments(program: str, words: list[str]) -> tuple[dict[str, Any], list[str | None]]:
    """What is started, and the other arguments."""
    kept: list[str | None] = []
    if program == "uv" and words[:1] in (["--directory"], ["--project"]):
        kept, words = [words[0], plain_path("".join(words[1:2]))], words[2:]
    for count in (2, 1, 0):
        launcher = _LAUNCHERS.get(" ".join([program, *words[:count]]))
        if launcher:
            started, own, rest = _read_launcher(launcher, words[count:])
            return started, [*kept, *own, *_public(rest)]
    return {}, [*kept, *_public(words)]


def _read_launcher(
    launcher: _Launcher, words: list[str]
) -> tuple[dict[str, Any], list[str | None], list[str]]:
    """What it starts, its own options, and the words that it leaves to the server."""
    started: dict[str, Any] = {}
    kept: list[str | None] = []
    pending = words[::-1]
    while pending and pending[-1].startswith("-"):
        word = pending.pop()
        option, equals, value = word.partition("=")
        if word == "--" or word in launcher.silent.split():
            continue
        if word in launcher.switches.split():
            kept.append(word)
        elif word == "-m" and launcher.starts == _SCRIPT and pending:
            return _matched(_MODULE, pending.pop()) or {"module": None}, kept, pending[::-1]
        elif option in f"{launcher.valued} {launcher.naming}".split():
            value = value if equals or not pending else pending.pop()
            if option in launcher.naming.split() and not started:
                started = _matched(launcher.starts, value) or {"package": None}
            else:
                kept += [option, *_option_value(option, value)]
        elif equals:
            kept += _public([word])
        else:
            # An option that we do not know may take the next word, and that may be a secret.
            return started, kept, [word, *pending[::-1]]
    if pending and started:
        command = pending.pop()
        kept.append(command if _matched(_NAME, command) is not None else None)
    elif pending and (operand := _matched(launcher.starts, pending[-1])):
        started = operand
        pending.pop()
    return started, kept, pending[::-1]


def _matched(pattern: str, word: str) -> dict[str, Any] | None:
    match = re.fullmatch(pattern, word, re.ASCII)
    if not match or scrub(word) != word:
        return None
    fields: dict[str, Any] = {key: each for key, each in match.groupdict().items() if each}
    if "folder" in fields:
        fields["scriptFolder"] = plain_path(fields.pop("folder"))
    return fields


def _option_value(option: str, value: str) -> list[str | None]:
    if option in ("-e", "--env"):
        name, equals, given = value.partition("=")
        if _matched(r"[A-Z][A-Z0-9_]{0,60}", name) is None:
            return [None]
        return [name, switch(name, given)] if equals else [name]
    if option in ("-p", "--python"):
        return [value if re.fullmatch(r"3\.\d\d?", value) else None]
    if option in ("-v", "--volume", "-w", "--workdir", "--directory", "--project"):
        return [plain_path(value)]
    return [_choice(option, value)]


def _public(words: list[str]) -> list[str | None]:
    """Names of options, their choices, the usual subcommands, plain folders, and the hosts of addresses."""
    kept: list[str | None] = []
    previous = ""
    for word in words:
        option, equals, value = word.partition("=")
        if re.fullmatch(_LONG_OPTION, option):
            kept += [option, _choice(option, value)] if equals else [option]
        elif previous.startswith("-") and "=" not in previous:
            kept.append(_choice(previous, word))
        else:
            kept += _operand(word)
        previous = word
    return kept


def _choice(option: str, value: str) -> str | None:
    return value if re.fullmatch(_CHOOSING, option) and re.fullmatch(_CHOICE, value) else None


def _operand(word: str) -> list[str | None]:
    if re.match(r"https?://[^/${]*(?:/|$)", word) and hostname(word):
        return [hostname(word), None]
    if re.match(r"[/~.]|[A-Za-z]:[\\/]", word):
        return [plain_path(word)]
    return [word if word in _PLAIN_WORDS else None]


def plain_path(word: str) -> str | None:
    """A path or a mount that is made of plain words, without the name of whoever's home it lies in."""
    path = re.sub(r"^(?:/home|/Users|[A-Za-z]:[\\/]Users)[\\/][^\\/]+", "~", word)
    words = re.sub(":(?:ro|rw)$", "", path).replace(":\\", "/")
    return path if re.search(r"[\\/]|^\.$", path) and is_plain(words) and scrub(path) == path else None


def switch(name: str, value: str) -> str | None:
    """Of the values of variables and headers, only those that turn something on or off, such as READ_ONLY=1."""
    return value.lower() if value.lower() in _SWITCHED and not secrecy(name) else None
