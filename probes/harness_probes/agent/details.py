"""The details of the `agent.*` probes that other layers read."""

from typing import Any, Mapping, Optional, Sequence, TypedDict

from harness_probes.details import Details


class Section(TypedDict):
    heading: str
    level: int
    characters: int
    digest: str


class SkillDetails(Details):
    problems: Sequence[str] = ()
    location: str = ""
    otherFolders: Sequence[str] = ()  # the names of links to it, and of its other copies
    characters: Optional[int] = None
    lines: int = 0
    # The probes have no YAML parser. Whoever receives this reads it into `frontmatter`, and takes it out.
    rawFrontmatter: str = ""
    frontmatter: Optional[Mapping[str, Any]] = None
    self: bool = False
    description: Any = None  # as the agent reported it


class SkillPartDetails(Details):
    sections: Optional[Sequence[Section]] = None
    lossyDigest: Optional[str] = None
    text: Optional[str] = None
    links: Sequence[str] = ()
    exactDigests: Mapping[str, Any] = {}


class ToolDetails(Details):
    nameOnly: bool = False
    title: Any = None
    annotations: Mapping[str, Any] = {}  # only release 0.1.0 kept them here


class ServerDetails(Details):
    state: str = ""
    rejectedByStrictClients: Sequence[str] = ()
    runs: Sequence[str] = ()
    filesSince2: Sequence[str] = ()
