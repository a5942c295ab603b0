"""The settings in a config file, as they were typed. YAML's own reading makes 1.1 of 1.10, and null of a blank."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from samepoint.records import Json


def texts_in(config_file: Path, config: Mapping[str, Any]) -> Json:
    """Of those values of `config` that the file holds."""
    try:
        content = config_file.read_bytes().expandtabs()  # JSON may be indented with tabs, and YAML may not
        return _texts_of(yaml.safe_load(content), yaml.load(content, yaml.BaseLoader), config)
    except (OSError, yaml.YAMLError):  # a parent's file, after its `workdir:` or with tags of its own
        return {}


def _texts_of(parsed: Json, texts: Json, config: Mapping[str, Any]) -> Json:
    """A parent may keep the settings in a section, which is known by holding nothing else."""
    found: Json = {}
    for key in (key for key in texts if key in parsed):
        if key in config and repr(config[key]) == repr(parsed[key]):
            is_null_on_purpose = config[key] is None and texts[key]
            found[key] = None if is_null_on_purpose else texts[key]
        elif isinstance(parsed[key], dict) and parsed[key].keys() <= config.keys():
            found |= _texts_of(parsed[key], texts[key], config)
    return found
