"""The kinds of value that a policy's keys take."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from harness_inspector.files.yaml_reading import Number


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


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
    return Annotated[list[kind], as_list, Field(default_factory=list)]


def checked_list(check: Callable[[str], object]) -> Any:
    return one_or_many(checked_text(check))
