from typing import Annotated

from harness_inspector.capture.options import CaptureOptions
from harness_inspector.commands.console import EXIT_CODES, Result
from harness_inspector.commands.opening import open_or_take, open_snapshot
from harness_inspector.commands.options import FailOn, Ignore, SavedSnapshot, Store
from harness_inspector.commands.output import Output, write_file
from harness_inspector.declaration import Option
from harness_inspector.errors import InputError
from harness_inspector.store.folder import DEFAULT_STORE

EXAMPLES = (
    "check policy.yaml --image my-agent:latest --junit results.xml",
    "check policy.yaml --root image.tar --baseline approved.json",
)


def check(
    options: CaptureOptions,
    output: Output,
    policy: Annotated[
        str, Option("POLICY", "The policy, a YAML file of rules. `policy init` writes one to start from.")
    ],
    snapshot: SavedSnapshot = None,
    baseline: Annotated[
        str | None, Option("--baseline SNAPSHOT", "Also fail if the target has changed since this snapshot.")
    ] = None,
    ignore: Ignore = (),
    fail_on: FailOn = "any",
    annotate: Annotated[
        str | None,
        Option(
            "--annotate CI",
            "Have this CI service mark each line of the policy that fails.",
            ("github", "azure"),
        ),
    ] = None,
    junit: Annotated[
        str | None, Option("--junit FILE", "Also write the results to this file as JUnit XML.")
    ] = None,
    store: Store = DEFAULT_STORE,
) -> Result:
    """Check an image or sandbox against a policy of rules. Exit 1 if a rule fails, and 3 if one cannot be verified."""
    from harness_inspector.workstation.policy import loading, results, views

    if (ignore or fail_on != "any") and baseline is None:
        raise InputError(f"{'--ignore' if ignore else '--fail-on'} needs --baseline.")
    rules = loading.load(policy)
    approved = None if baseline is None else open_snapshot(baseline, store)
    options = results.asking_for(rules, options, approved) if snapshot is None else options
    if snapshot is None and approved is None:
        options = results.only_what_is_read(rules, options)
    seen = open_or_take(snapshot, options, store)
    outcomes = results.apply(rules, seen, approved, ignore, fail_on)
    if junit:
        write_file(junit, views.junit(outcomes, seen).decode(), output.force)
    exit_code = EXIT_CODES[results.overall(outcomes)]
    result = output.give(
        lambda: views.document(outcomes, seen), lambda: views.data(outcomes, seen), exit_code
    )
    return result._replace(for_the_runner=views.marks_for(outcomes, annotate)) if annotate else result
