"""Tables are written as csv would write them."""

import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from samepoint.storage.tabular import format_table, guard

TEXTS = st.text(st.sampled_from("a=-'\",;\t\n\r\x00\u2028é "), max_size=6)
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | TEXTS | st.lists(TEXTS, max_size=2)


@given(rows=st.lists(st.tuples(VALUES, VALUES, VALUES), max_size=4), separator=st.sampled_from("\t,;"))
def test_each_line_is_the_one_that_csv_writes(rows, separator):
    def by_csv(values):
        line = io.StringIO()
        csv.writer(line, delimiter=separator, lineterminator="\r\n").writerow(map(guard, values))
        return line.getvalue().removesuffix("\r\n") + "\n"

    columns = ("a", "=b", "c;d")
    written = format_table([dict(zip(columns, row, strict=True)) for row in rows], columns, separator)
    assert written == "".join(map(by_csv, [columns, *rows]))
