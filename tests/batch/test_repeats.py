from typing import NamedTuple

from hypothesis import given
from hypothesis import strategies as st

from samepoint.batch.repeats import repeats


class Said(NamedTuple):
    text: str
    file: str
    line: int | None


SAID = st.builds(Said, st.sampled_from("ab"), st.sampled_from(["", "x.py", "y.py"]), st.none() | st.integers(1, 2))


def adds_nothing(copy, original):
    return copy.text == original.text and copy.file in ("", original.file) and copy.line in (None, original.line)


@given(st.lists(SAID, max_size=12))
def test_only_what_adds_nothing_to_another_is_a_repeat(everything):
    found = list(repeats(everything, lambda one: one.text))
    originals = {one for one in everything if not any(adds_nothing(one, other) for other in {*everything} - {one})}
    assert len(found) == len(everything) - len(originals)
    assert all(original in originals and adds_nothing(copy, original) for original, copy in found)
