"""Recognises the calls that start a program, reach the network or import by name."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator

_STARTS_A_PROGRAM = re.compile(
    r"subprocess\.(run|call|check_call|check_output|Popen|getoutput|getstatusoutput)"
    r"|os\.(system|popen|exec[lv]p?e?)|asyncio\.create_subprocess_(exec|shell)"
)
_USES_THE_NETWORK = re.compile(
    r"(requests|httpx)\.(get|post|put|patch|delete|head|request|stream|Session|Client|AsyncClient)"
    r"|urllib\.request\.(urlopen|urlretrieve|build_opener)|urllib3\.(request|PoolManager)|aiohttp\.ClientSession"
    r"|http\.client\.HTTPS?Connection|socket\.create_connection|smtplib\.SMTP(_SSL)?|ftplib\.FTP|websockets\.connect"
    r"|(openai|anthropic)\.(Async)?(Azure)?(OpenAI|Anthropic)|huggingface_hub\.\w+_download|boto3\.(client|resource)|nltk\.download"
)
_LOOPBACK = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b|\[::1\]")
_SHELL_BUILT_INS = (
    "cd",
    "echo",
    "exit",
    "export",
    "set",
    "source",
    "test",
    "true",
    "type",
    "command",
    "ulimit",
    "for",
    "if",
)
# Stands for any part of a command that is only known when it runs.
_UNKNOWN = "\0"
PYTHON = "the running Python"

Resolve = Callable[[ast.expr], ast.expr]


def needs_of(
    call: ast.Call, function: str, name_of: Callable[[ast.expr], str], resolve: Resolve
) -> Iterator[tuple[str, str]]:
    """Each is a kind and a name. The name is empty when it is only known at run time."""
    first = (
        call.args[0]
        if call.args
        else next((each.value for each in call.keywords if each.arg in ("args", "url", "name")), None)
    )
    if function in ("importlib.import_module", "__import__") and first:
        name = _text(first, name_of, resolve)
        yield from () if name.startswith(".") else [("import", "" if _UNKNOWN in name else name)]
    elif _USES_THE_NETWORK.fullmatch(function):
        if not (first and _LOOPBACK.search(ast.unparse(resolve(first)))):
            yield "network", function
    elif function in ("pip.main", "pip._internal.main"):
        yield "pip", "pip install"
    elif _STARTS_A_PROGRAM.fullmatch(function) and first:
        words = _words(resolve(first), name_of, resolve)
        if words is None:
            line = _text(first, name_of, resolve)
            is_shell = function.endswith(
                ("system", "popen", "getoutput", "getstatusoutput", "_shell")
            ) or any(each.arg == "shell" for each in call.keywords)
            words = (
                _shell_words(line)
                if is_shell
                else [line, *(_text(each, name_of, resolve) for each in call.args[1:])]
            )
        yield from _of_command(words)


def _of_command(words: list[str]) -> Iterator[tuple[str, str]]:
    program = words[0] if words else _UNKNOWN
    if "install" in words and any(re.fullmatch(r"pip[\d.]*", word) for word in words[:3]):
        yield "pip", "pip install"
    elif program != PYTHON and program not in _SHELL_BUILT_INS:
        yield "program", "" if _UNKNOWN in program else program
        if program in ("curl", "wget") and not _LOOPBACK.search(" ".join(words)):
            yield "network", program


def _shell_words(line: str) -> list[str]:
    """Those of its first command, less any variables set for it."""
    words = re.split(r"[|;&]", line.replace(PYTHON, "\1"))[0].split()
    return [word.strip("\"'").replace("\1", PYTHON) for word in words if not re.match(r"\w+=", word)]


def _words(node: ast.expr, name_of: Callable[[ast.expr], str], resolve: Resolve) -> list[str] | None:
    match node:
        case ast.List() | ast.Tuple():
            return [_text(each, name_of, resolve) for each in node.elts]
        case ast.BinOp(op=ast.Add()):
            return _words(node.left, name_of, resolve)
        case ast.Call(args=[line]) if name_of(node.func) == "shlex.split":
            return _shell_words(_text(line, name_of, resolve))
    return None


def _text(node: ast.expr, name_of: Callable[[ast.expr], str], resolve: Resolve) -> str:
    node = resolve(node)
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr():
            inner = [each.value if isinstance(each, ast.FormattedValue) else each for each in node.values]
            return "".join(_text(each, name_of, lambda same: same) for each in inner)
        case ast.BinOp(op=ast.Add()):
            return _text(node.left, name_of, lambda same: same) + _UNKNOWN
        case ast.Call(args=[ast.Constant(value=str(program))]) if name_of(node.func) == "shutil.which":
            return program
    return PYTHON if name_of(node) == "sys.executable" else _UNKNOWN
