"""Follows a command through wrappers, scripts and shims to the Python that it would start. Nothing is run."""

from __future__ import annotations

import posixpath
import re
from itertools import takewhile
from typing import NamedTuple, Sequence

from harness_probes.encoding import decode
from harness_probes.executables.finding import interpreter_line, obstacle, which
from harness_probes.hosts.accounts import find_account
from harness_probes.hosts.files import MIB, WRITE
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.python import managers
from harness_probes.python.installation import Choice
from harness_probes.shell.syntax import parse
from harness_probes.shell.tracing import State, TooIntricate, Tracer, is_assignment
from harness_probes.shell.words import UNKNOWN

_PYTHON = re.compile(r"(?:platform-)?(?:python|pypy)[\d.]*[tdm]?(?:\.exe)?", re.IGNORECASE)
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
# Each starts the command that follows its own arguments.
_WRAPPERS = ("env tini tini-static dumb-init catatonit nohup nice timeout time stdbuf").split()
_USER_SWITCHES = ("gosu", "su-exec", "setpriv", "runuser", "su", "sudo")
_CONDAS = ("conda", "mamba", "micromamba")
# These may bring the code that the command goes on to run.
_FETCHERS = ("cp mv ln tar unzip git curl wget rsync aws gsutil az uv poetry cat make").split()
_SHELL = "the shell"  # kept among the variables, under a name that no script can use
_UNREAD = "The image's command could not be followed all the way."


class Code(NamedTuple):
    folder: str  # the working folder
    name: str  # a module's, or a script's path
    is_module: bool


class Launch(NamedTuple):
    """What a command comes to."""

    python: Choice | None = None
    path: Sequence[str] = ()  # PATH, as its last program gets it
    virtual_env: str = ""
    obstacle: str = ""  # why it would stop on the way
    stumble: str = ""  # a command that fails, and is an obstacle if no Python is started after all
    doubt: str = ""  # why it may start another Python
    user: str = ""  # the one that it switches to
    code: Code | None = None  # what that Python is to run, unless an earlier program may put it in place
    has_run_another: bool = False


@once_per_host
def launch(host: Host) -> Launch:
    """That of the image's own command."""
    return follow(host, list(host.command), host.program_folders)


def follow(host: Host, words: list[str], path: Sequence[str], is_python: bool = False) -> Launch:
    """With `is_python`, a program that cannot be followed further is itself the answer."""
    variables = {
        **host.env,
        "PATH": _separator(host).join(path),
        "HOME": host.home or "/",
        "EUID": str(host.uid),
    }
    first = Launch(path=path, virtual_env=variables.get("VIRTUAL_ENV", ""))
    state = State(variables, host.working_folder or "/", ["sh"], outcome=first)
    try:
        ways: list[Launch] = [each.outcome for each in _Follower(host).program(words, state, is_python, True)]
    except (TooIntricate, RecursionError, ValueError, OSError):
        ways = [first._replace(doubt=_UNREAD)]
    # A way that starts no Python is one that prints an error, or a maintenance shell.
    ways = [each if each.python else each._replace(obstacle=each.obstacle or each.stumble) for each in ways]
    best, *others = [each for each in ways if each.python] or ways
    if is_python and not best.python:
        return best._replace(python=Choice(which(host, words[0], path) or words[0], ""))
    pythons = {each.python.executable for each in (best, *others) if each.python}
    if len({(host.realpath(posixpath.dirname(each)), host.realpath(each)) for each in pythons}) > 1:
        return best._replace(
            code=None, doubt=f"The image's command may start any of {', '.join(sorted(pythons))}."
        )
    doubt = next((each.doubt for each in ways if each.doubt), "")
    return best._replace(
        code=best.code if not doubt and all(each.code == best.code for each in others) else None,
        doubt=doubt,
        obstacle=best.obstacle if all(each.obstacle for each in ways) and not doubt else "",
    )


def _separator(host: Host) -> str:
    return ";" if host.windows else ":"


def _noting(state: State, **fields: object) -> State:
    return state._replace(outcome=state.outcome._replace(**fields))


class _Follower(Tracer):
    def _path(self, state: State) -> list[str]:
        return [state.absolute(each) for each in state.variables["PATH"].split(_separator(self.host)) if each]

    def _which(self, name: str, state: State) -> str | None:
        if "/" in name:
            return state.absolute(name)
        # The Microsoft Store's python.exe is no Python, and macOS has a stub for its developer tools.
        folders = [each for each in self._path(state) if not each.endswith("/WindowsApps")]
        return managers.behind_apples_stub(self.host, which(self.host, name, folders))

    def output(self, words: list[str], state: State) -> str:
        if words[:-1] in (["which"], ["command", "-v"]):
            return self._which(words[-1], state) or ""
        return state.variables["EUID"] if words == ["id", "-u"] else UNKNOWN

    def start(self, words: list[str], state: State) -> list[State]:
        name, *rest = words
        if name == "source" and state.variables.get(_SHELL) == "dash":
            return [
                _noting(state, stumble="It uses `source`, which sh does not have.")._replace(succeeded=False)
            ]
        if name in (".", "source") and rest:
            return self._source(rest, state)
        if name == "eval" and UNKNOWN in "".join(rest):
            return [state if _has_conda(self.host) else _noting(state, doubt=_UNREAD)]
        if name in ("command", "type") and (name == "type" or rest[:1] in (["-v"], ["-V"])):
            return [state._replace(succeeded=bool(rest and self._which(rest[-1], state)))]
        return self.program(rest if name in ("command", "eval") else words, state)

    def program(
        self, words: list[str], state: State, is_python: bool = False, is_needed: bool = False
    ) -> list[State]:
        """With `is_needed`, nothing goes on unless this program starts."""
        self.step()
        if not words:
            return [state]
        name, arguments = posixpath.basename(words[0]), words[1:]
        state = _noting(state, path=self._path(state), virtual_env=state.variables.get("VIRTUAL_ENV", ""))
        if UNKNOWN in words[0] or UNKNOWN in state.variables["PATH"]:
            return [_noting(state, doubt=_UNREAD)]
        path = self._which(words[0], state)
        is_python = is_python or bool(_PYTHON.fullmatch(name))
        # A script's last act is often to run its own arguments.
        if (is_needed or words == list(state.arguments[1:])) and not is_python:
            state = self._checked(words[0], path, state)
        if name in _SHELLS:
            return self._shell(path, arguments, state)
        if name in (*_WRAPPERS, *_USER_SWITCHES):
            return self._wrapped(name, arguments, state)
        if name == "uv" and "run" in arguments:
            state = self._with_uvs_cache(arguments, state)
        prefix = managers.environment_of(self.host, name, arguments, state.variables, state.folder)
        if prefix:
            state = _activated(state, prefix)
            command, state = (
                self._from_the_program_on(arguments[arguments.index("run") + 1 :], state)
                if "run" in arguments
                else ([], state)
            )
            states = self.program(command, state)
            is_enough = "run" not in arguments or any(each.outcome.python for each in states)
            return states if is_enough else self.program([f"{prefix}/bin/python"], state)
        interpreter = interpreter_line(self.host, path) if path and self.host.is_file(path) else []
        if path and interpreter:
            shimmed = managers.behind_pyenvs_shim(
                self.host, path, state.variables, state.folder, self._path(state)
            )
            states = self.program(
                [shimmed, *arguments] if shimmed else [*interpreter, path, *arguments], state
            )
            if not is_python or any(each.outcome.python != state.outcome.python for each in states):
                return states
        if not is_python:
            return [_noting(state, has_run_another=True) if name in _FETCHERS else state]
        code = _code(arguments, state)
        python = Choice(path or words[0], "", self._added_folders(code, arguments, state))
        is_as_built = not (state.outcome.has_run_another or state.outcome.python)
        return [_noting(state, python=python, code=code if is_as_built else None)]

    def _with_uvs_cache(self, arguments: list[str], state: State) -> State:
        """uv stops before anything else if it cannot write there."""
        variables = state.variables
        if (
            {"-n", "--no-cache", "--cache-dir"} & set(arguments)
            or variables.get("UV_NO_CACHE")
            or state.outcome.user
        ):
            return state
        cache = (
            variables.get("UV_CACHE_DIR")
            or f"{variables.get('XDG_CACHE_HOME') or variables['HOME'] + '/.cache'}/uv"
        )
        nearest = next(filter(self.host.is_visible, managers.upwards(state.absolute(cache))))
        if self.host.denies(nearest, WRITE):
            return _noting(
                state, obstacle=f"The user {self.host.user_name} may not write uv's cache in {nearest}."
            )
        return state

    def _checked(self, name: str, path: str | None, state: State) -> State:
        if path is None or not self.host.is_file(path):
            return _noting(state, obstacle=f"It runs {name:.200}, which cannot be found.")
        if not self.host.is_executable(path):
            return _noting(state, obstacle=f"{path} is not executable.")
        found = obstacle(self.host, path, with_libraries=True)
        # What env would find depends on a PATH that the command may have changed.
        is_sure = found and (found.kind != "no-interpreter" or self._path(state) == self.host.program_folders)
        return _noting(state, obstacle=found.note) if found and is_sure else state

    def _wrapped(self, name: str, arguments: list[str], state: State) -> list[State]:
        if name in _USER_SWITCHES:
            state = self._as_user(name, arguments, state)
        if name in ("su", "runuser") and "-c" in arguments:
            is_login = {"-", "-l", "--login"} & set(arguments)
            options = ["-lc" if is_login else "-c", *arguments[arguments.index("-c") + 1 :][:1]]
            return self._shell(
                None, options, state.assigned(PATH="/usr/local/bin:/usr/bin:/bin") if is_login else state
            )
        return self.program(*self._from_the_program_on(arguments, state))

    def _as_user(self, name: str, arguments: list[str], state: State) -> State:
        passwd = self.host.text("/etc/passwd")
        words = [word.rpartition("=")[2] for word in arguments[:4]]
        user = next(
            (each for each in words if each.partition(":")[0].isdecimal() or find_account(passwd, each)), None
        )
        if user is None:
            return _noting(state, doubt=_UNREAD) if name != "sudo" else state
        account = find_account(passwd, user)
        uid = str(account.uid) if account else user.partition(":")[0]
        return _noting(state.assigned(HOME=account.home if account else "/", EUID=uid), user=user)

    def _from_the_program_on(self, words: list[str], state: State) -> tuple[list[str], State]:
        """Less the options, user names and assignments that come before it."""
        for index, word in enumerate(words):
            if is_assignment(word):
                state = state.assigned(**dict([word.partition("=")[::2]]))
                continue
            path = self._which(word, state)
            if _PYTHON.fullmatch(posixpath.basename(word)) or (path and self.host.is_executable(path)):
                return words[index:], state
        return [], state

    def _shell(self, path: str | None, arguments: list[str], state: State) -> list[State]:
        options = ""
        while arguments and arguments[0].startswith("-"):
            option = {"--login": "-l"}.get(arguments[0], arguments[0])
            options += "" if option.startswith("--") else option
            arguments = arguments[2:] if option.endswith("o") else arguments[1:]
        if not arguments:
            return [state]
        text, names = (
            (arguments[0], arguments[1:] or ["sh"])
            if "c" in options
            else (self._text(arguments[0], state), arguments)
        )
        shell = posixpath.basename(self.host.realpath(path or ""))
        # Start-up files ask by these whether the shell is bash, and whether it is interactive.
        bash = shell if shell == "bash" else ""
        own = {"BASH": bash, "BASH_VERSION": bash, "PS1": "$" if "i" in options else ""}
        inner = state.assigned(**own, **{_SHELL: shell, "BASH_SOURCE": names[0]})
        starts = [inner._replace(arguments=names)]
        for file in self._start_up_files(options, state):
            starts = [after for each in starts for after in self._source([file], each)]
        # What a child shell sets ends with it.
        return [
            state._replace(outcome=after.outcome) for each in starts for after in self.run(parse(text), each)
        ]

    def _start_up_files(self, options: str, state: State) -> list[str]:
        home = state.variables["HOME"]
        if "l" in options:
            own = (f"{home}/{name}" for name in (".bash_profile", ".bash_login", ".profile"))
            return ["/etc/profile", *[*filter(self.host.is_visible, own)][:1]]
        return [f"{home}/.bashrc"] if "i" in options else [*filter(None, [state.variables.get("BASH_ENV")])]

    def _source(self, words: list[str], state: State) -> list[State]:
        script, *rest = words
        if UNKNOWN in script:
            return [_noting(state, doubt=_UNREAD)]
        path = (
            state.absolute(script) if "/" in script else self._which(script, state) or state.absolute(script)
        )
        if not self.host.is_visible(path):
            return [state._replace(succeeded=False)]
        if posixpath.basename(path) == "activate":
            # conda's takes the name of an environment.
            named = managers.conda_prefix(self.host, rest[0], state.variables) if rest else None
            return [_activated(state, named or posixpath.dirname(posixpath.dirname(path)))]
        if re.search(r"(?:conda|mamba)\.sh$|bash_completion", path):  # these only define functions
            return [state]
        return self.call(
            parse(self._text(path, state)),
            state.assigned(BASH_SOURCE=path),
            [state.arguments[0], *(rest or state.arguments[1:])],
        )

    def _text(self, path: str, state: State) -> str:
        text = decode(self.host.head(state.absolute(path), MIB // 4) or b"")
        # pip starts a script so when the path of its Python is long or has a space. Python code follows.
        return text.partition("\n' '''")[0] if "\n'''exec'" in text else text

    def _added_folders(self, code: Code | None, arguments: list[str], state: State) -> list[str]:
        """The script's folder if packages were installed into it, a zipapp, and a script's own PYTHONPATH."""
        host, folders = self.host, []
        options = takewhile(lambda word: word.startswith("-"), arguments)
        if code and not {"-I", "-P"} & set(options):
            path = state.folder if code.is_module else host.realpath(code.name)
            folder = path if host.is_dir(path) else posixpath.dirname(path)
            if path.endswith((".pyz", ".zip")) and host.is_file(path):
                folders.append(path)
            elif any(name.endswith(".dist-info") for name in host.names(folder)):
                folders.append(folder)
        if state.variables.get("PYTHONPATH") != host.env.get("PYTHONPATH"):
            folders += [state.absolute(each) for each in state.variables["PYTHONPATH"].split(":") if each]
        return folders


def _code(arguments: list[str], state: State) -> Code | None:
    """For `-c`, it is a module with no name."""
    words = iter(arguments)
    for word in words:
        switch = re.fullmatch("-[A-Za-z]*?([cmWX])(.*)", word, re.DOTALL)
        value = switch and (switch[2] or next(words, ""))
        if switch and switch[1] in "cm":
            return Code(state.folder, value if value and switch[1] == "m" else "", True)
        if word == "-":
            break
        if not word.startswith("-"):
            return Code(state.folder, state.absolute(word), False) if UNKNOWN not in word else None
    return None


def _activated(state: State, prefix: str) -> State:
    return state.assigned(VIRTUAL_ENV=prefix, PATH=f"{prefix}/bin:{state.variables['PATH']}")


def _has_conda(host: Host) -> bool:
    """Then an `eval` is taken for its shell hook, which changes nothing until an environment is activated."""
    return managers.conda_prefix(host, "base", host.env) is not None or any(
        which(host, name, host.program_folders) for name in _CONDAS
    )
