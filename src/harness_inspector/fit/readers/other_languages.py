"""The runtime and packages that JavaScript and PowerShell need. Other languages name only their runtime."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from harness_inspector.fit.need import Need

JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts")
RUNTIMES = {
    ".rb": "ruby",
    ".r": "Rscript",
    ".pl": "perl",
    ".php": "php",
    ".lua": "lua",
    ".jl": "julia",
    ".go": "go",
    ".swift": "swift",
}

_NODES_OWN = (
    "assert async_hooks buffer child_process cluster console crypto dgram dns events fs http http2 https module net os path"
    " perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib"
).split()
_IMPORT = r"""(?m)(?:\b(?:require|import)\(\s*|^[ \t]*import\s+|^(?:[ \t]*(?:import|export)\b(?! type)[^\n'"]{0,300}|[ \t]*\}\s*)\bfrom\s+)["']([^"'\n]{1,200})["']"""
_STARTS = r"""(?<![\w/)]\.)\b(?:exec|spawn|execFile)(?:Sync)?\(\s*(?:["'`]([\w.+-]+))?"""
_ONLINE = (
    r"""\b(fetch|axios(?:\.\w+)?|https\.(?:get|request))\((?!\s*["'`](?:https?://(?:localhost|127\.)|\.?/))"""
)
_ALIASED_FETCH = r"(?:=|\|\||\?\?) *(?:globalThis\.|global\.)?(fetch)\b(?! *\()"
_FOR_A_BROWSER = r"\b(?:document|window)\.\w|\bfunction setup\(\)"


def needs_of_javascript(source: str, file: str) -> Iterator[Need]:
    def each(pattern: str) -> Iterator[tuple[str, int]]:
        line, position = 1, 0
        for found in re.finditer(pattern, source):
            line, position = line + source.count("\n", position, found.end()), found.end()
            yield found[1] or "", line

    imports = list(each(_IMPORT))
    if re.search(_FOR_A_BROWSER, source) and not (imports or source.startswith("#!")):
        return  # it goes into a page, and runs in the reader's browser
    yield Need("program", "node", file, 1)
    for name, line in imports:
        package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        if name.startswith("."):
            yield Need(
                "file", posixpath.normpath(posixpath.join(posixpath.dirname(file), name)), file, line, True
            )
        elif package not in _NODES_OWN and ":" not in package:
            yield Need("npm", package, file, line)
    if "child_process" in source:
        yield from (Need("program", name, file, line) for name, line in each(_STARTS))
    yield from (Need("network", name, file, line) for name, line in (*each(_ONLINE), *each(_ALIASED_FETCH)))
    yield from (
        Need("variable", name, file, line)
        for name, line in each(r"process\.env\.(\w+(?:KEY|TOKEN|SECRET))\b")
    )


def needs_of_powershell(source: str, file: str) -> Iterator[Need]:
    yield Need("program", "pwsh", file, 1)
    for number, line in enumerate(source.splitlines(), 1):
        module = re.match(
            r"""(?i)\s*(?:(?:Import|Install)-Module|#Requires -Modules?)\s+(?:-Name\s+)?["']?([\w.]+)""", line
        )
        if module:
            yield Need("unread", module[1], file, number, "A snapshot does not list PowerShell's modules.")
        if online := re.match(
            r"(?i)[^#]*?\b(Invoke-(?:WebRequest|RestMethod)|Install-Module|Connect-\w+)", line[:1000]
        ):
            yield Need("network", online[1], file, number)


def needs_of_other_script(runtime: str, file: str) -> Iterator[Need]:
    yield Need("program", runtime, file, 1)
    yield Need("unread", posixpath.basename(file), file, 1, f"What a script for {runtime} loads is not read.")
