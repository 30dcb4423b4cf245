from collections.abc import Sequence
from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.catalog import libraries
from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_or_take
from harness_inspector.commands.options import OwnCatalog, SavedSnapshot, Store
from harness_inspector.commands.output import Output
from harness_inspector.declaration import Option
from harness_inspector.fit import judging, reading, sources, upload, verdicts, views
from harness_inspector.snapshot.fingerprint import require_intact
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = ("fit my-skill --snapshot copilot-studio", "fit requirements.txt --image my-agent:latest")

_PATHS = Option("PATH", "A skill's folder or zip, a script, a requirements file or a pyproject.toml.")


def fit(
    options: CaptureOptions,
    output: Output,
    paths: Annotated[Sequence[str], _PATHS],
    snapshot: SavedSnapshot = None,
    catalog: OwnCatalog = None,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Tell whether code would run in a sandbox, without running it. Exit 1 if not, and 3 if unsure."""
    projects = [project for path in paths for project in sources.open_path(path)]
    known = libraries.load(catalog)
    needs = [need for project in projects for need in reading.needs_of(project)]
    if snapshot is None:
        options = options._replace(questions=judging.questions_about(needs, options.active_safe))
    seen = open_or_take(snapshot, options, store)
    needs += [need for project in projects for need in upload.upload_needs(project, seen, None)]
    require_intact(seen, "judged")
    items = [*map(judging.Judge(seen, known).item, needs)]
    exit_code = EXIT_CODES[verdicts.overall(items)]
    return output.give(lambda: views.document(items, seen), lambda: views.data(items, seen), exit_code)
