import base64
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samepoint.report import payload

DATA = st.recursive(
    st.none() | st.integers() | st.text('<a"é,'),
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(st.text('a"'), inner, max_size=3),
    max_leaves=20,
)


@given(DATA, st.integers(0, 60))
def test_data_comes_back_whole_compressed_or_not(data, largest):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(payload, "LARGEST_PLAIN", largest)
        text, is_compressed = payload.as_payload(data)
    assert "<" not in text
    assert json.loads(zlib.decompress(base64.b64decode(text)) if is_compressed else text) == data
