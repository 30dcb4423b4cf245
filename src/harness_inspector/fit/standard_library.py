"""What the standard library has in a given Python, which need not be the one that runs this."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from harness_inspector.requirements.verdict import Verdict

# By the minor version of Python 3 that did it.
_ADDED = {
    9: "graphlib zoneinfo typing.Annotated functools.cache",
    10: "typing.TypeAlias typing.ParamSpec typing.TypeGuard itertools.pairwise",
    11: "tomllib typing.Self typing.Never typing.NotRequired datetime.UTC enum.StrEnum contextlib.chdir",
    12: "typing.override itertools.batched",
    13: "typing.ReadOnly typing.TypeIs warnings.deprecated copy.replace",
    14: "annotationlib compression concurrent.interpreters string.templatelib",
    15: "profiling",
}
_REMOVED = {
    9: "dummy_threading fractions.gcd base64.encodestring base64.decodestring",
    10: "formatter parser symbol collections.Callable collections.Iterable collections.Iterator collections.Mapping"
    " collections.MutableMapping collections.Sequence",
    11: "binhex asyncio.coroutine inspect.getargspec",
    12: "asynchat asyncore distutils imp smtpd configparser.SafeConfigParser ssl.wrap_socket",
    13: "aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib ossaudiodev pipes sndhdr spwd sunau telnetlib uu xdrlib",
    15: "sre_compile sre_constants sre_parse",
}
_ADDED_IN, _REMOVED_IN = (
    {name: minor for minor, names in each.items() for name in names.split()} for each in (_ADDED, _REMOVED)
)
REMOVED_NAMES = {each.rpartition(".")[2]: each for each in _REMOVED_IN if "." in each}
_WINDOWS_ONLY = ("_winapi", "msilib", "msvcrt", "nt", "winreg", "winsound")
_UNIX_ONLY = (
    "crypt",
    "curses",
    "fcntl",
    "grp",
    "posix",
    "pty",
    "pwd",
    "readline",
    "resource",
    "syslog",
    "termios",
    "tty",
)


def judge(module: str, minor: int | None, system: str | None, left_out: Sequence[str]) -> Verdict | None:
    """None if the module was never part of the standard library."""
    top, two = module.partition(".")[0], ".".join(module.split(".")[:2])
    if (
        top not in sys.stdlib_module_names
        and top not in _ADDED_IN
        and top not in _REMOVED_IN
        and top != "__main__"
    ):
        return None
    added, removed = _ADDED_IN.get(two) or _ADDED_IN.get(top), _REMOVED_IN.get(two) or _REMOVED_IN.get(top)
    only_on = "Windows" if top in _WINDOWS_ONLY else "Unix" if top in _UNIX_ONLY else None
    if (minor is None and (added or removed)) or (system is None and only_on):
        hint = "It depends on the Python version or the system, which the snapshot does not show."
        return Verdict("unverified", "standard library", hint)
    if minor is not None and added and minor < added:
        return Verdict("fail", f"{two if two in _ADDED_IN else top} is new in Python 3.{added}")
    if minor is not None and removed and minor >= removed:
        return Verdict(
            "fail", f"{two + ' was ' if two in REMOVED_NAMES.values() else ''}removed in Python 3.{removed}"
        )
    if only_on and (only_on == "Windows") != (system == "Windows"):
        return Verdict("fail", f"only on {only_on}")
    if top in left_out or two in left_out:
        return Verdict("fail", "left out of this build of Python")
    return Verdict("pass", "standard library", is_routine=True)
