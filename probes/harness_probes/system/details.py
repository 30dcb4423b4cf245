"""The details of the `system.*` probes that other layers read."""

from typing import Optional, Sequence

from harness_probes.details import Details


class SystemPackageDetails(Details):
    manager: Optional[str] = None
    architecture: Optional[str] = None
    sourcePackage: Optional[str] = None
    sourceVersion: Optional[str] = None
    needs: Sequence[str] = ()
    askedFor: bool = False  # by name, and not only for another package's sake


class ProgramDetails(Details):
    offPath: bool = False
    doubt: str = ""  # why the file may be no program
    linkTo: Optional[str] = None  # another program on PATH
    preRelease: Optional[str] = None  # such as rc.1, after its version
    leadsTo: Optional[str] = None  # the name of the program that it is a link to
