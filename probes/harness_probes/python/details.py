"""The details of the `python.*` probes that other layers read."""

from typing import Any, Mapping, Optional, Sequence

from harness_probes.details import Details


class InterpreterDetails(Details):
    executable: str = ""
    chosenBy: str = ""
    doubt: str = ""
    user: str = ""
    launch: Sequence[str] = ()  # the executable, then the folders that start its search path
    scriptFolder: str = ""
    switches: Sequence[str] = ()
    readFromDisk: bool = False
    searchPath: Sequence[str] = ()


class PackageDetails(Details):
    name: Optional[str] = None
    imports: Sequence[str] = ()
    summary: str = ""
    url: str = ""
    requires: Sequence[str] = ()
    extras: Sequence[str] = ()
    installer: str = ""
    location: str = ""
    editable: bool = False
    notFromIndex: bool = False
    broken: bool = False
    noRecord: bool = False  # in an image, its installer's list of its files is gone
    hiddenBy: str = ""  # why `import` would get other code
    damage: str = ""  # in any of its files; looked for only where a policy requires the package


class SourceDetails(Details):
    address: str = ""  # the value that it would have without its checksum


class EnvironmentDetails(Details):
    kind: str = ""
    imports: Mapping[str, Any] = {}
    unpackaged: Sequence[str] = ()
    notInstalled: Sequence[str] = ()  # those of them that are plainly no package's remains
    leftOut: Sequence[str] = ()
