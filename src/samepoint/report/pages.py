"""The templates of report.html and of the labelling page. Each page is one file that works offline."""

from functools import cache

import jinja2

from samepoint import wording
from samepoint.records import DEFINITIONS, RATING_MEANINGS


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("samepoint.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is rendered about once, so folding its constants only costs time
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals |= {"figure": wording.figure, "count": wording.count, "some": wording.some}
    environment.globals |= {"with_interval": wording.with_interval, "usd": wording.usd, "definitions": DEFINITIONS}
    environment.globals["rating_meanings"] = RATING_MEANINGS
    return environment
