import json
from typing import Annotated

from harness_inspector.commands.console import Result
from harness_inspector.commands.options import Force, Out
from harness_inspector.commands.output import deliver
from harness_inspector.declaration import Option

EXAMPLES = ("schema", "schema policy --out policy.schema.json")


def schema(
    kind: Annotated[str, Option("KIND", "The format to describe.", ("snapshot", "policy"))] = "snapshot",
    out: Out = None,
    force: Force = False,
) -> Result:
    """Print the JSON Schema of a file format."""
    from pydantic import ConfigDict, TypeAdapter, with_config
    from pydantic.alias_generators import to_camel
    from pydantic.json_schema import GenerateJsonSchema

    from harness_inspector.snapshot.model import Snapshot
    from harness_inspector.workstation.policy.model import Policy

    model = Policy if kind == "policy" else with_config(ConfigDict(alias_generator=to_camel))(Snapshot)
    described = {"$schema": GenerateJsonSchema.schema_dialect, **TypeAdapter(model).json_schema()}
    return Result(deliver(json.dumps(described, indent=2) + "\n", out, force))
