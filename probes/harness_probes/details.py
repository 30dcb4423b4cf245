"""The details that any finding may have. Each folder of probes adds its own records in its `details.py`.

A field is named as its key in a snapshot, and its default stands for a key that is left out.
"""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Optional, Sequence, TypedDict

if TYPE_CHECKING:
    from typing import dataclass_transform

    @dataclass_transform(kw_only_default=True)
    class _Record: ...
else:
    # Unlike a dataclass, it costs no time to define, and keeps just the keys given, in their order.
    _Record = SimpleNamespace


class Shadowed(TypedDict):
    version: str


class Details(_Record):
    seenIn: Sequence[str] = ()
    withheld: Sequence[str] = ()
    since: Optional[int] = None  # the probe version that first saw it
    cause: Optional[str] = None
    notes: Sequence[str] = ()
    main: bool = False
    closed: bool = False  # to the target's user
    folder: Optional[str] = None
    aliases: Sequence[str] = ()  # the names here that another package is installed under
    # In an image, so that a diff can tell what came with what:
    brings: Sequence[str] = ()  # the ids of a package's programs, fonts and the like
    # Other copies of a package: in the same folder, further along the search path, or kept by its manager.
    duplicated: Sequence[str] = ()
    shadowed: Sequence[Shadowed] = ()
    alsoInstalled: Sequence[str] = ()
