import pytest

from samepoint.storage import files


@pytest.mark.parametrize("same", ["é\nb\n", "é\nb\n".encode(), ["é", "\nb\n"]])
@pytest.mark.parametrize("other", ["é\n", b"", ["é\n", "b\n", "c\n"], ["é\n", "c\n"], []])
def test_a_file_holds_only_what_was_written_however_that_is_cut(tmp_path, same, other):
    path = tmp_path / "f"
    assert not files.holds(path, other)
    files.write(path, iter(["é\n", "b\n"]))
    assert files.holds(path, same) and not files.holds(path, other)
