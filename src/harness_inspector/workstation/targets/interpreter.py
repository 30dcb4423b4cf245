"""`--python` and `--via`: the packed probes go in on standard input, and findings come back."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Mapping, Sequence

from harness_inspector.capture.target import Target, home_as_tilde
from harness_inspector.errors import InputError, shown
from harness_inspector.files.reading import parse_json
from harness_inspector.snapshot.fields import Malformed, expect
from harness_inspector.snapshot.formats.native import parse_finding, parse_probe
from harness_inspector.workstation.packing import packer
from harness_inspector.workstation.targets import child
from harness_probes.request import Request
from harness_probes.runner import Collection

_TOO_OLD = "harness-inspector needs Python 3.8 or later, and this is "
# Only syntax that every Python knows stands outside a string, so that an old one can say that it is old.
_PROGRAM = """\
import sys
if sys.version_info < (3, 8):
    sys.exit({too_old!a} + sys.version.split()[0])
exec({loader!a})
FILES = {files}
install(lambda package: FILES)
from harness_probes.remote import main
main({request!a}, {marker!a})
"""


class NoAnswer(InputError):
    """The command ended without running the probes."""

    def __init__(self, program: str, ended: child.Ended) -> None:
        self.exit_code, self.complaint = ended.exit_code, ended.complaint
        self.was_silent = not (ended.stdout.strip() or ended.stderr.strip())
        self.is_too_old = _TOO_OLD.encode() in ended.stderr
        hint = (
            ""
            if ended.exit_code
            else " It must end in a Python and pass standard input on, as `docker exec -i` does."
        )
        super().__init__(
            f"{program} ended with exit code {ended.exit_code} and no findings: {ended.complaint.rstrip('.')}.{hint}"
        )


def python_target(executable: str, seconds: float) -> Target:
    found = shutil.which(executable)
    if found is None:
        raise InputError(f"--python {shown(executable)}: there is no such program.")
    path = os.path.abspath(found)
    description = {"kind": "python", "name": home_as_tilde(path)}
    return Target(description, lambda request: ask([path, "-B", "-"], request, seconds))


def via_target(command: str, seconds: float) -> Target:
    words = child.split("--via", command)
    # Its arguments may hold a password, so only the program's name is recorded.
    description = {"kind": "via", "name": os.path.basename(words[0])}
    return Target(description, lambda request: ask([*words, "-"], request, seconds))


def ask(
    command: Sequence[str], request: Request, seconds: float, env: Mapping[str, str] | None = None
) -> Collection:
    marker = f"findings-{os.urandom(8).hex()}"
    program = _PROGRAM.format(
        loader=packer.LOADER,
        files=packer.as_source(packer.package_files("harness_probes")),
        request=json.dumps(request._asdict()),
        marker=marker,
        too_old=_TOO_OLD,
    )
    ended = child.run(command, seconds, program.encode(), env)
    answer, closed, _ = ended.stdout.partition(f"<{marker}>".encode())[2].partition(f"</{marker}>".encode())
    if not closed:
        raise NoAnswer(command[0], ended)
    name = f"The answer from {command[0]}"
    data = parse_json(answer, name)
    try:
        probes = [parse_probe(each) for each in expect(data, "probes", list, of=dict)]
        return Collection(probes, [parse_finding(each) for each in expect(data, "findings", list)])
    except (Malformed, AttributeError) as error:
        raise InputError(f"{name} is malformed: {error}.") from None
