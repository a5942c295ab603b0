"""Check a document against one of schemas/."""

import json
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from samepoint.schemas import PIPELINE
from samepoint.wording import shortened

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator


@cache
def _validator(name: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads((PIPELINE / "schemas" / f"{name}.schema.json").read_bytes()))


def first_mistake(schema: str, document: object) -> str | None:
    from jsonschema.exceptions import best_match

    mistake = best_match(islice(_validator(schema).iter_errors(document), 1))
    if mistake is None:
        return None
    return f"at {'.'.join(map(str, mistake.absolute_path)) or 'its top'}, {shortened(mistake.message, 160)}"
