"""Other programs' JSON, checked against the part of its format that is used."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from samepoint.errors import Refusal

M = TypeVar("M", bound="Part")


class Part(BaseModel):
    """Keys may be in camelCase or snake_case, and null is the same as absent."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="allow", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: object) -> object:
        return {key: one for key, one in value.items() if one is not None} if isinstance(value, dict) else value

    @property
    def unread(self) -> set[str]:
        return set(self.model_extra or ())


def checked(kind: type[M], document: object, where: Path | str, expected: str) -> M:
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
        cause = "it should be an object" if first["type"] == "model_type" else first["msg"].lower()
        raise Refusal(f"{where}: at {place or 'its top'}, {cause}. Give {expected}.") from None
