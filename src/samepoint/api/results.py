"""A run's files, as Python objects."""

import base64
import html
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from samepoint.batch.layout import REPORT
from samepoint.errors import Refusal
from samepoint.records import Json
from samepoint.report.tables import is_text
from samepoint.storage import tabular

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Results:
    """What one run wrote. A later run does not change it."""

    summary: Json = field(repr=False)
    folder: Path
    _tables: Mapping[str, bytes] = field(repr=False)
    _plot: bytes = field(default=b"", repr=False)

    def _repr_html_(self) -> str:
        """For a notebook: the answers in words, and the ranking's plot."""
        summary = self.summary
        parts = [summary.get("gate"), *summary.get("differences", ()), summary.get("ranking"), summary.get("audit")]
        sentences = [summary["stop"], *(part["sentence"] for part in parts if part), *summary.get("warnings", ())]
        if audit := summary.get("audit"):
            sentences.append(f"The useful findings have the basis `{audit['basis']}`.")
        shown = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in sentences if sentence)
        if self._plot and summary.get("ranking"):
            shown += f'<img alt="The ranking" src="data:image/svg+xml;base64,{base64.b64encode(self._plot).decode()}">'
        return f'<div class="tex2jax_ignore">{shown}<p>Report: {html.escape(str(self.folder / REPORT))}</p></div>'

    def table(self, name: str) -> "DataFrame":
        """NAME.tsv of `_judged/`. Names stay text, and null is NA."""
        import pandas as pd

        if name not in self._tables:
            raise Refusal(f"{self.folder}: has no table {name}. Give one of: {', '.join(self._tables)}.")
        frame = pd.read_csv(
            io.BytesIO(self._tables[name]), sep="\t", dtype="string", na_values=[""], keep_default_na=False
        )
        for column, values in frame.items():
            if is_text(name, str(column)):
                frame[column] = values.map(tabular.unguard, na_action="ignore").astype("string")
            elif values.isin(["True", "False"]).any():
                frame[column] = values == "True"
            else:
                frame[column] = pd.to_numeric(values)
        return frame
