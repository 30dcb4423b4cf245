"""What every reader yields, and the judge decides on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "import",  # name: the dotted module
    "requirement",  # subject: a Line of a requirements file
    "python",  # subject: the SpecifierSet of the versions that will do
    "syntax",  # subject: gives the SyntaxError under an older minor version, or None
    "program",  # name: as it is started
    "package",  # name: a system or conda package that is to be installed; subject: its manager
    "npm",  # name: the package
    "network",  # name: what uses it
    "pip",  # an installation of something that is named only at run time
    "file",  # name: a path that is run or included; subject: false if it is only mentioned
    "variable",  # name: one that the maker has to supply
    "server",  # name: an MCP server or a tool that the maker has to supply
    "upload",  # subject: the Verdict of a platform's rule
    "unread",  # name: what could not be read; subject: why
    # Code inside other code. These are read in their turn, and never reach the judge.
    "inline python",  # subject: the source
    "inline shell",  # subject: the script, with UNKNOWN for what only a run would show
    "inline js",  # subject: the source
    "command",  # subject: the words, likewise
]

# Whether code is reached, by such facts as `sys.platform`. None if they do not settle it.
Condition = Callable[[Mapping[str, Any]], "bool | None"]

# The excuses that are guessed from the words near the code, which may be about something else.
CALLED_OPTIONAL, CALLED_AN_EXAMPLE, CALLED_FOREIGN = BY_WORDING = (
    "called optional",
    "shown as an example",
    "shown for another platform",
)


class Need(NamedTuple):
    kind: Kind
    name: str
    file: str
    line: int
    subject: Any = None
    excuse: str = ""  # why the skill can do without it, if it can
    doubt: str = ""  # why it may be no need at all, so that a lack of it is unverified
    function: str = ""  # the one that it is in
    only_if: tuple[Condition, ...] = ()
    fallback_for: tuple[Need, ...] = ()  # it is reached only if one of these is not met
    folders: tuple[str | None, ...] = ()  # what the code adds to its search path; None if that is computed
    is_installed_by_it: bool = False  # it stands in an install line, so it need not be there yet

    def within(self, outer: Need) -> Need:
        """As a need of code that stands inside other code, with its lines counted from there."""
        return Need(
            self.kind,
            self.name,
            self.file,
            outer.line + max(self.line - 1, 0),
            self.subject,
            surest(outer.excuse, self.excuse),
            outer.doubt or self.doubt,
            outer.function or self.function,
            outer.only_if + self.only_if,
            self.fallback_for or outer.fallback_for,
            self.folders + outer.folders,
            self.is_installed_by_it,
        )


def surest(first: str, second: str) -> str:
    """Of two excuses, one that is no guess."""
    return (second or first) if not first or first in BY_WORDING else first


def is_not_linux(facts: Mapping[str, Any]) -> bool | None:
    """The condition of code that a page's words give to macOS or Windows."""
    return False if facts.get("sys.platform") == "linux" else None
