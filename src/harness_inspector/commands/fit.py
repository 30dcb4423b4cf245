from collections.abc import Mapping, Sequence
from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.capture.taking import take
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_or_take, open_snapshot
from harness_inspector.commands.options import ANY_SNAPSHOT, OwnCatalog, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.fit import judging, reading, sources, upload, verdicts, views
from harness_inspector.notices import working
from harness_inspector.snapshot.model import Snapshot
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("fit my-skill --snapshot copilot-studio", "fit requirements.txt --image my-agent:latest")

_PATHS = Option("PATH", "A skill's folder or zip, a folder of skills, a script, or a file of requirements.")
_SNAPSHOTS = Option(
    "--snapshot SNAPSHOT", f"Capture nothing, and use this. Repeat it to compare sandboxes. {ANY_SNAPSHOT}"
)
_PLATFORM = Option(
    "--for PLATFORM",
    "Whose upload rules to apply. By default, the sandbox's.",
    list(upload.PLATFORMS),
)


def fit(
    options: CaptureOptions,
    output: Output,
    paths: Annotated[Sequence[str], _PATHS],
    snapshot: Annotated[Sequence[str], _SNAPSHOTS] = (),
    upload_to: Annotated[str | None, _PLATFORM] = None,
    catalog: OwnCatalog = None,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Tell whether a skill would run in a sandbox, without running it. Exit 1 if not, and 3 if unsure."""
    fits = assess(
        paths,
        {each: open_snapshot(each, store) for each in snapshot},
        options,
        libraries.load(catalog),
        upload_to,
    )
    return output.give(
        lambda: views.document(fits), lambda: views.data(fits), EXIT_CODES[views.overall(fits)]
    )


def assess(
    paths: Sequence[str],
    saved: Mapping[str, Snapshot],
    options: CaptureOptions,
    known: libraries.Catalog,
    platform: str | None,
) -> list[verdicts.Fit]:
    """With no saved snapshot, it captures one that looks into what these projects need."""
    with working("Reading the files") as step:
        readings = [
            reading.read(project, step.advance) for path in paths for project in sources.open_path(path)
        ]
    seen = {name: open_or_take(each, options, DEFAULT_STORE) for name, each in saved.items()}
    if not seen:
        needs = [need for each in readings for need in each.needs]
        seen["now"] = take(options._replace(questions=judging.questions_about(needs, options.active_safe)))
    with working("Judging the fit"):
        return [
            fit
            for name, each in seen.items()
            for fit in verdicts.assess(readings, name, each, known, platform)
        ]
