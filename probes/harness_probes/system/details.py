"""The details of the `system.*` probes that other layers read."""

from typing import Optional

from harness_probes.details import Details


class SystemPackageDetails(Details):
    manager: Optional[str] = None
    architecture: Optional[str] = None
    sourcePackage: Optional[str] = None
    sourceVersion: Optional[str] = None


class ProgramDetails(Details):
    offPath: bool = False
    linkTo: Optional[str] = None  # another program on PATH
    preRelease: Optional[str] = None  # such as rc.1, after its version
