"""Settings as the words of a command that can be pasted, and a list of names read back from its word."""

import contextlib
import json
import re
import shlex
from collections.abc import Mapping, Sequence


def command_line(program: str, settings: Mapping[str, object], target: str = "") -> str:
    """A setting that is None is left out."""
    words = [
        f"{key}={_as_one_text(value) if isinstance(value, list) else value}"
        for key, value in settings.items()
        if value is not None
    ]
    return shlex.join([program, *target.split(), "-j8", "--config", *words])


def _as_one_text(several: Sequence[str]) -> str:
    """Snakemake reads a JSON list too, and in that a name can hold a comma, or start with a sign of YAML's."""
    joined = ",".join(several)
    is_plain = names_in(joined) == list(several) and not re.match(r"[^\w/]", joined)
    return joined if is_plain else json.dumps(several, ensure_ascii=False)


def names_in(text: str) -> list[str]:
    with contextlib.suppress(ValueError):
        if text.startswith('["'):
            return list(map(str, json.loads(text)))
    return [name.strip() for name in text.split(",") if name.strip()]
