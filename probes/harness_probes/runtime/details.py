"""The details of the `runtime.*` probes that other layers read."""

from typing import Optional, Sequence

from harness_probes.details import Details


class UserDetails(Details):
    uid: Optional[int] = None
    name: Optional[str] = None


class HttpsDetails(Details):
    target: Optional[str] = None
    httpStatus: Optional[int] = None
    throughProxy: bool = False
    stage: Optional[str] = None


class VariableDetails(Details):
    names: Sequence[str] = ()


class TempFolderDetails(Details):
    mayWriteWorkingFolder: bool = False  # Python's tempfile falls back on it
