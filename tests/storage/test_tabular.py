"""Tables are written as csv would write them, and read as they were saved."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samepoint import Refusal
from samepoint.storage.tabular import Reading, format_table, guard, read_table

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


def test_a_formula_that_was_never_calculated_is_its_text_and_no_blank(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "rating"], ["f1", '=IF(1,"wrong")']):
        book.active.append(row)
    book.save(tmp_path / "sam.xlsx")
    assert [row["rating"] for row in read_table(tmp_path / "sam.xlsx", ["id"])] == ['=IF(1,"wrong")']


def test_a_second_header_in_another_order_is_refused(tmp_path):
    (tmp_path / "joined.csv").write_text("id,rating\nf1,wrong\nID,Rating\nf2,wrong\nrating,id\nwrong,f3\n")
    with pytest.raises(Refusal, match="row 5: is a header with other columns"):
        read_table(tmp_path / "joined.csv", ["id"])


def test_a_file_that_ends_in_the_middle_of_a_row_is_refused(tmp_path):
    (tmp_path / "cut.csv").write_text(text := "id,rating,note\n" + "f1,wrong,\n" * 6 + "f2,wro")
    with pytest.raises(Refusal, match="row 8: the file ends in the middle"):
        read_table(tmp_path / "cut.csv", ["id"])
    (tmp_path / "cut.csv").write_text(text + "\n")
    assert len(read_table(tmp_path / "cut.csv", ["id"])) == 7


def test_the_fence_around_a_pasted_table_is_no_row(tmp_path):
    (tmp_path / "t.csv").write_text("```csv\ntask,message\na,It leaks\n```\n")
    assert [row["task"] for row in read_table(tmp_path / "t.csv", ["task", "message"])] == ["a"]


@pytest.mark.parametrize(
    "last, is_a_row",
    [
        *((last, False) for last in ("Total,,", "GRAND TOTAL:,2,1 204.5", "a Total,,3", "Sum (1 PR),,3", "(1 row)")),
        ("Total cost,,3.20", False),
        ("Total rewrite,,", True),
        *((last, True) for last in ("total,It leaks,3", "Fix the total,,")),
    ],
)
def test_a_row_of_totals_is_counted_and_is_no_row(tmp_path, last, is_a_row):
    (tmp_path / "t.csv").write_text(f"task,message,line\na,It leaks,3\n{last}\n")
    rows = read_table(tmp_path / "t.csv", ["task", "message"], reading := Reading())
    assert (len(rows), reading.left_out["rows of totals"]) == ((2, 0) if is_a_row else (1, 1))
