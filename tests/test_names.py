"""What keeps the source easy to read."""

import ast
from collections import Counter

from conftest import ROOT


def type_names(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.ClassDef):
            yield node.name.lstrip("_")
        elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            name = target.id.lstrip("_")
            if name[0].isupper() and not name.isupper():
                yield name


def test_a_type_name_has_one_meaning():
    uses = Counter(name for path in (ROOT / "src").rglob("*.py") for name in type_names(path))
    assert uses["Cell"] == 1
    assert [name for name, times in uses.items() if times > 1] == []
