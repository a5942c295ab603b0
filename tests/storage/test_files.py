import pytest

from samepoint.storage import files


@pytest.mark.parametrize("pieces", [["é\n"], ["é\n", "b\n", "c\n"], ["é\n", "c\n"], []])
def test_a_file_holds_only_the_very_pieces_that_were_written(tmp_path, pieces):
    files.write(tmp_path / "f", iter(["é\n", "b\n"]))
    assert files.holds_pieces(tmp_path / "f", ["é", "\nb\n"]) and not files.holds_pieces(tmp_path / "f", pieces)
