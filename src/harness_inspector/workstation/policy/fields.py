"""The kinds of value that a policy's keys take."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    TypeAdapter,
)
from pydantic_core import core_schema

from harness_inspector.files.yaml_reading import Number


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _OnFirstUse:
    """Building every section's validator takes longer than most checks, and a policy uses few of them."""

    def __get_pydantic_core_schema__(self, kind: Any, _: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        adapter = cache(lambda: TypeAdapter(kind))
        return core_schema.no_info_plain_validator_function(
            lambda value: adapter().validate_python(value), metadata={"adapter": adapter}
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema["metadata"]["adapter"]().core_schema)


_Kind = TypeVar("_Kind")
Deferred = Annotated[_Kind, _OnFirstUse()]


def as_typed(value: Any) -> Any:
    """A number as it was written, since 3.10 is not 3.1."""
    return value.text if isinstance(value, Number) else str(value) if type(value) is int else value


def checked_text(check: Callable[[str], object]) -> Any:
    def checked(text: str) -> str:
        check(text.strip())
        return text.strip()

    return Annotated[str, BeforeValidator(as_typed), AfterValidator(checked)]


def one_or_many(kind: Any) -> Any:
    as_list = BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
    return Annotated[list[kind], as_list, Field(default=[])]


def checked_list(check: Callable[[str], object]) -> Any:
    return one_or_many(checked_text(check))
