"""Follows a command through wrappers, scripts and shims to the Python that it would start. Nothing is run."""

from __future__ import annotations

import posixpath
import re
from itertools import dropwhile
from typing import Iterator, Mapping, NamedTuple, Sequence

from harness_probes.encoding import decode
from harness_probes.executables.finding import interpreter_line, obstacle, which
from harness_probes.hosts.accounts import find_account
from harness_probes.hosts.files import MIB
from harness_probes.hosts.passive import Host, once_per_host
from harness_probes.python import managers, runnable, servers
from harness_probes.python.installation import Choice, as_its_user
from harness_probes.shell.dash import bashism
from harness_probes.shell.syntax import Node, parse
from harness_probes.shell.tracing import EXPORTED, STOPS_ON_ERROR, State, TooIntricate, Tracer, is_assignment
from harness_probes.shell.words import UNKNOWN, tokens

_PYTHON = re.compile(r"(?:platform-)?(?:python|pypy)[\d.]*[tdm]?(?:\.exe)?", re.IGNORECASE)
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
# Each starts the command that follows its own arguments.
_WRAPPERS = ("env tini tini-static dumb-init catatonit nohup nice timeout time stdbuf").split()
_USER_SWITCHES = ("gosu", "su-exec", "setpriv", "runuser", "su", "sudo")
_CONDAS = ("conda", "mamba", "micromamba")
# Any other program may bring what the command goes on to run.
_HARMLESS = "sleep mkdir date id ls nc pg_isready chown hostname whoami grep mesg".split()
_INSTALLERS = ("pip", "pip3", "uv", "poetry")
_BUILT_IN = (
    "break continue getopts pushd popd let kill pwd builtin disown jobs unalias logout"
    " complete bind history deactivate conda mamba micromamba nvm"
).split()
# Where secrets and data are put when a container is run.
_MOUNTED = ("/run/", "/var/run/", "/mnt/", "/vault/", "/secrets/", "/etc/secrets/")
_SHELL = "the shell"  # kept among the variables, under a name that no script can use
_UNREAD = "The image's command could not be followed all the way."

_WITHHELD = "Its name may come from a variable or a sourced file, and so is not shown."


class Launch(NamedTuple):
    """What a command comes to."""

    python: Choice | None = None
    path: Sequence[str] = ()  # PATH, as its last program gets it
    virtual_env: str = ""
    obstacle: str = ""  # why it would stop on the way
    doubt: str = ""  # why it may start another Python
    user: str = ""  # the one that it switches to
    handed_over: tuple[str, ...] = ()  # the folders that it first gives to a user, with chown
    may_have_made_files: bool = False
    exported: Mapping[str, str] = {}  # what it changes in its Python's environment. Never record these.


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
        follower = _Follower(host, words)
        ends = follower.program(words, state, is_python=True) if is_python else follower.command(words, state)
        ways: list[Launch] = [each.outcome._replace(obstacle=each.fault) for each in ends]
    except (TooIntricate, RecursionError, ValueError, OSError):
        ways = [first._replace(doubt=_UNREAD)]
    # A way that starts no Python is one that prints an error, or a maintenance shell.
    best, *others = [each for each in ways if each.python] or ways
    if is_python and not best.python:
        return best._replace(python=Choice(which(host, words[0], path) or words[0], ""))
    pythons = {each.python.executable for each in (best, *others) if each.python}
    if len({(host.realpath(posixpath.dirname(each)), host.realpath(each)) for each in pythons}) > 1:
        return best._replace(
            obstacle="", doubt=f"The image's command may start any of {', '.join(sorted(pythons))}."
        )
    for other in others:
        differing = {name for name, _ in best.exported.items() ^ other.exported.items()}
        best = best._replace(exported={**best.exported, **dict.fromkeys(differing, UNKNOWN)})
    doubt = next((each.doubt for each in ways if each.doubt), "")
    if doubt and not is_python and best.python and not host.is_visible(best.python.executable):
        best = best._replace(python=None)  # the step that was not read may be what finds it
    return best._replace(
        doubt=doubt,
        obstacle=best.obstacle if all(each.obstacle for each in ways) and not doubt else "",
    )


def _separator(host: Host) -> str:
    return ";" if host.windows else ":"


def _exported(host: Host, state: State) -> dict[str, str]:
    return {
        name: value
        for name, value in state.variables.items()
        if (name in host.env or state.variables.get(EXPORTED + name)) and value != host.env.get(name, "")
    }


def _noting(state: State, **fields: object) -> State:
    return state._replace(outcome=state.outcome._replace(**fields))


class _Follower(Tracer):
    def __init__(self, host: Host, words: Sequence[str]) -> None:
        super().__init__(host)
        # Only the words of the command, and of the scripts that it runs, may be quoted.
        self._quotable = set(words)
        self._has_made_folders = False
        self._written: set[str] = set()  # the names of the files that its scripts redirect into

    def command(self, words: list[str], state: State) -> list[State]:
        """An engine, unlike a shell, runs no script that lacks a #! line."""
        path = self._which(words[0], state) if words else None
        if not (path and self._is_bare_script(path)):
            return self.program(words, state)
        fault = f"{path} does not start with #!. Add that line, with no byte order mark before it."
        return [each.failing(fault) for each in self._shell(None, [path, *words[1:]], state)]

    def _is_bare_script(self, path: str) -> bool:
        is_program = self.host.is_visible(path) and self.host.is_executable(path)
        start = (self.host.head(path, 256) or b"") if is_program else b""
        return b"\n" in start and b"\0" not in start and not start.startswith((b"#!", b"\x7fELF"))

    def refusal(self, node: Node, state: State) -> State | None:
        found = bashism(node) if state.variables.get(_SHELL) == "dash" else None
        if found is None:
            return None
        failed = state.failing(f"It uses {found.what}, which sh does not have.")
        return failed._replace(left_by="exit") if found.ends_the_shell else failed

    def entered(self, folder: str, state: State) -> State:
        if folder == "-" or folder.startswith(UNKNOWN):
            return state._replace(folder=f"/{UNKNOWN}")
        path = state.absolute(folder)
        # The engine makes the working folder and the volumes.
        made = (self.host.working_folder or "/", *((self.host.config or {}).get("Volumes") or ()))
        if (
            self._has_made_folders
            or state.outcome.python
            or state.variables.get("CDPATH")
            or any(f"{each}/".startswith(f"{path}/") for each in made)
            or not self._is_surely_missing(f"{path}/", state)
            or self.host.is_visible(path)
        ):
            return state._replace(folder=path)
        return state.failing(self._missing("enters", folder, "a folder"))

    def doubting(self, state: State) -> State:
        return _noting(state, doubt=_UNREAD)

    def _missing(self, verb: str, word: str, kind: str) -> str:
        if word in self._quotable:
            return f"It {verb} {word:.200}, which cannot be found."
        return f"It {verb} {kind} that cannot be found. {_WITHHELD}"

    def _path(self, state: State) -> list[str]:
        return [state.absolute(each) for each in state.variables["PATH"].split(_separator(self.host)) if each]

    def _which(self, name: str, state: State) -> str | None:
        if "/" in name:
            return state.absolute(name)
        # The Microsoft Store's python.exe is no Python, and macOS has a stub for its developer tools.
        folders = [each for each in self._path(state) if not each.endswith("/WindowsApps")]
        return managers.behind_apples_stub(self.host, which(self.host, name, folders))

    def set_options(self, words: list[str], state: State) -> State:
        # Only the latest releases of dash have it.
        if (
            "pipefail" in words
            and state.variables.get(_SHELL) == "dash"
            and b"pipefail" not in (self.host.head("/bin/dash", MIB) or b"pipefail")
        ):
            return state.failing("It sets pipefail, which sh does not have.")._replace(left_by="exit")
        return super().set_options(words, state)

    def _is_surely_missing(self, path: str, state: State) -> bool:
        volumes = [f"{each.rstrip('/')}/" for each in (self.host.config or {}).get("Volumes") or ()]
        is_written = posixpath.basename(path) in self._written
        return not (
            UNKNOWN in path
            or state.outcome.may_have_made_files
            or is_written
            or path.startswith((*_MOUNTED, *volumes))
        )

    def output(self, words: list[str], state: State) -> str:
        if words[:-1] in (["which"], ["command", "-v"]):
            return self._which(words[-1], state) or ""
        return state.variables["EUID"] if words == ["id", "-u"] else UNKNOWN

    def start(self, words: list[str], state: State) -> list[State]:
        name, *rest = words
        if name in (".", "source") and rest:
            return self._source(rest, state)
        if name == "eval":  # of text that only a run would show
            return [state if _has_conda(self.host) else _noting(state, doubt=_UNREAD)]
        if name in ("command", "type") and (name == "type" or rest[:1] in (["-v"], ["-V"])):
            return [state._replace(succeeded=bool(rest and self._which(rest[-1], state)))]
        return self.program(rest if name == "command" else words, state)

    def program(self, words: list[str], state: State, is_python: bool = False) -> list[State]:
        self.step()
        if not words:
            return [state]
        name = posixpath.basename(words[0])
        state = _noting(state, path=self._path(state), virtual_env=state.variables.get("VIRTUAL_ENV", ""))
        is_relative = "/" in words[0] and not words[0].startswith("/")
        if UNKNOWN in words[0] + state.variables["PATH"] or (is_relative and UNKNOWN in state.folder):
            return [_noting(state, doubt=_UNREAD)]
        path = self._which(words[0], state)
        is_python = is_python or bool(_PYTHON.fullmatch(name))
        if is_python or not state.outcome.python:
            state = _noting(state, exported=_exported(self.host, state))
        fault = (
            ""
            if is_python or (words[0] in _BUILT_IN and state.variables.get(_SHELL) is not None)
            else self._fault(words[0], path, state)
        )
        if fault:
            # What it would have started is still the best guess at the image's Python.
            return [each.failing(fault) for each in self._started(name, path, words, state, is_python)]
        return self._started(name, path, words, state, is_python)

    def _started(
        self, name: str, path: str | None, words: list[str], state: State, is_python: bool
    ) -> list[State]:
        arguments = words[1:]
        if name in _SHELLS:
            return self._shell(path, arguments, state)
        if name in (*_WRAPPERS, *_USER_SWITCHES):
            return self._wrapped(name, arguments, state)
        prefix = managers.environment_of(self.host, name, arguments, state.variables, state.folder)
        if (
            name == "uv"
            and "run" in arguments
            and not state.outcome.user
            and (fault := managers.fault_of_uvs_cache(self.host, arguments, state.variables, state.folder))
        ):
            return [_activated(state, prefix).failing(fault) if prefix else state.failing(fault)]
        if prefix:
            state = _activated(state, prefix)
            if "run" not in arguments:
                return [state]
            rest = arguments[arguments.index("run") + 1 :]
            command = managers.plain_command(name, rest, state.variables)
            states = self.program(*((command, state) if command else self._from_the_program_on(rest, state)))
            is_enough = any(each.outcome.python or each.fault for each in states)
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
        if is_python:
            return [self._python(path or words[0], arguments, state)]
        if path and self._is_bare_script(path):
            state = self.doubting(state)
        self._has_made_folders |= name == "mkdir"
        if name == "chown":
            paths = [state.absolute(each) for each in arguments if each[:1] != "-"][1:]
            state = _noting(state, handed_over=(*state.outcome.handed_over, *paths))
        return [state if name in _HARMLESS or not path else _noting(state, may_have_made_files=True)]

    def _python(self, executable: str, arguments: list[str], state: State) -> State:
        code = runnable.code_of(arguments, state.folder)
        switches = runnable.switches_of(arguments)
        first = self._first_on_its_path(code, state) if code and "P" not in switches else ""
        python = Choice(
            executable,
            "",
            self._added_folders(first, state, "E" not in switches),
            handed_over=state.outcome.handed_over,
            script_folder=first if first and not state.variables.get("PYTHONSAFEPATH") else "",
            switches=tuple(f"-{each}" for each in "EsS" if each in switches),
        )
        fault = None
        if code and UNKNOWN not in code.name and self._is_surely_missing(code.name, state):
            fault = runnable.fault_of_code(
                as_its_user(self.host, python._replace(user=state.outcome.user)), python, code
            )
            is_quotable = any(
                code.name in (each, state.absolute(each)) for each in self._quotable.intersection(arguments)
            )
            if fault and not is_quotable and (code.is_module or not self.host.is_visible(code.name)):
                fault = f"It gives Python a script or module that cannot be run. {_WITHHELD}"
            fault = fault or self._fault_of_application(python, code, arguments, state)
        installs = code is not None and posixpath.basename(code.name) in _INSTALLERS
        state = _noting(
            state, python=python, may_have_made_files=state.outcome.may_have_made_files or installs
        )
        return state.failing(fault) if fault else state

    def _fault_of_application(
        self, python: Choice, code: runnable.Code, arguments: list[str], state: State
    ) -> str | None:
        host = as_its_user(self.host, python._replace(user=state.outcome.user))
        own = dropwhile(lambda word: code.name not in (word, word[2:], state.absolute(word)), arguments)
        server = runnable.package_of(host, code)
        found = servers.application(host, server, list(own)[1:], state.folder, state.variables)
        # An earlier Python program may have written it.
        if not found or state.outcome.python or UNKNOWN in state.variables.get("PYTHONPATH", ""):
            return None
        word, app = found
        path = posixpath.join(app.folder, app.name.replace(".", "/") + ".py") if app.is_module else app.name
        if not self._is_surely_missing(path, state):
            return None
        fault = runnable.fault_of_application(host, python, app)
        if fault and word not in self._quotable:
            return f"It gives {server} an application that cannot be loaded. {_WITHHELD}"
        return fault

    def _fault(self, name: str, path: str | None, state: State) -> str:
        if not (path and self.host.is_visible(path) and self.host.is_executable(path)):
            if not self._is_surely_missing(path or name, state) or name.startswith("("):
                return ""
            is_there = path and self.host.is_visible(path) and self.host.is_file(path)
            return f"{path} is not executable." if is_there else self._missing("runs", name, "a program")
        found = obstacle(self.host, path, with_libraries=True)
        # What env would find depends on a PATH that the command may have changed.
        if found and (found.kind != "no-interpreter" or self._path(state) == self.host.program_folders):
            return found.note
        return ""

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
                state = state.assigned(**dict([word.partition("=")[::2]])).exporting([word.partition("=")[0]])
                continue
            path = self._which(word, state)
            follows_dashes = words[index - 1 : index] == ["--"]
            if (
                follows_dashes
                or _PYTHON.fullmatch(posixpath.basename(word))
                or (path and self.host.is_executable(path))
            ):
                return words[index:], state
        return [UNKNOWN] if UNKNOWN in "".join(words) else [], state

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
        inner = state.assigned(**own, **{_SHELL: shell, "BASH_SOURCE": names[0], STOPS_ON_ERROR: ""})
        if re.search(r"(?m)^[^#\n]*\S[^#\n]*\r$", text[:4000]):
            return [state.failing(f"{names[0]} has Windows line endings.")]
        if "c" not in options or text in self._quotable:
            self._quotable.update(_plain_words(text))
        starts = [inner._replace(arguments=names)]
        for file in filter(self.host.is_visible, self._start_up_files(options, state)):
            starts = [after for each in starts for after in self._source([file], each)]
        self._written.update(re.findall(r">\s?[\"']?(?:[\w./${}-]{0,200}/)?([\w.-]{1,100})", text))
        starts = [
            each.assigned(**{STOPS_ON_ERROR: "yes" if "e" in options else ""})._replace(fault="")
            for each in starts
        ]
        return [state.after_child(after) for each in starts for after in self.run(parse(text), each)]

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
            # An earlier Python program may have written it.
            if state.outcome.python or not self._is_surely_missing(path, state):
                return [state._replace(succeeded=None)]
            ends_the_shell = state.variables.get(_SHELL) == "dash"
            return [
                state.failing(self._missing("reads", script, "a file"))._replace(
                    left_by="exit" if ends_the_shell else ""
                )
            ]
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

    def _first_on_its_path(self, code: runnable.Code, state: State) -> str:
        """The script's folder, the working folder for -m and -c, or a zipapp."""
        host = self.host
        path = state.folder if code.is_module else host.realpath(code.name)
        if host.is_dir(path) or (path.endswith((".pyz", ".zip")) and host.is_file(path)):
            return path
        return posixpath.dirname(path) if host.is_dir(posixpath.dirname(path)) else ""

    def _added_folders(self, first: str, state: State, reads_variables: bool) -> list[str]:
        """The script's folder if packages were installed into it, a zipapp, and a script's own PYTHONPATH."""
        host, folders = self.host, []
        if first and (host.is_file(first) or any(name.endswith(".dist-info") for name in host.names(first))):
            folders.append(first)
        if reads_variables and state.variables.get("PYTHONPATH") != host.env.get("PYTHONPATH"):
            folders += [state.absolute(each) for each in state.variables["PYTHONPATH"].split(":") if each]
        return folders


def _plain_words(script: str) -> Iterator[str]:
    """Less those on a line after an assignment, which may be the rest of a value that lacks its quotes."""
    is_after_a_value = False
    for token in tokens(script):
        is_after_a_value = token.is_word and (is_after_a_value or is_assignment(token.text))
        if token.is_word and not is_after_a_value:
            yield token.text[1:-1] if token.text[0] in "'\"" else token.text


def _activated(state: State, prefix: str) -> State:
    return state.assigned(VIRTUAL_ENV=prefix, PATH=f"{prefix}/bin:{state.variables['PATH']}")


def _has_conda(host: Host) -> bool:
    """Then an `eval` is taken for its shell hook, which changes nothing until an environment is activated."""
    return managers.conda_prefix(host, "base", host.env) is not None or any(
        which(host, name, host.program_folders) for name in _CONDAS
    )
