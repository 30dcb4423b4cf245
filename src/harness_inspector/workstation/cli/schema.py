import json
from typing import Annotated, Any

from typer import Argument

from harness_inspector.commands.console import Result
from harness_inspector.commands.output import choose, deliver
from harness_inspector.workstation.cli.options import Out

EXAMPLES = ("schema", "schema policy --out policy.schema.json")


def command(
    kind: Annotated[str, Argument(help="snapshot or policy.")] = "snapshot", out: Out = None
) -> Result:
    """Print the JSON Schema of a file format."""
    return Result(deliver(json.dumps(_schema(kind), indent=2) + "\n", out))


def _schema(kind: str) -> dict[str, Any]:
    from pydantic import ConfigDict, TypeAdapter, with_config
    from pydantic.alias_generators import to_camel
    from pydantic.json_schema import GenerateJsonSchema

    from harness_inspector.snapshot.model import Snapshot
    from harness_inspector.workstation.policy.model import Policy

    models = {"snapshot": with_config(ConfigDict(alias_generator=to_camel))(Snapshot), "policy": Policy}
    schema = TypeAdapter(models[choose("schema", kind, list(models))]).json_schema()
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}
