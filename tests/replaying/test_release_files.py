"""Which files make a release."""

import pytest

from samepoint.replaying.release_files import release_files


@pytest.fixture
def here(tmp_path):
    contents = {
        "review.py": "import json, rules\nfrom kit.parts import x\n",
        "rules.py": "import deeper, review\n",
        "deeper.py": "",
        "kit/parts.py": "",
        "unrelated.py": "",
        "log.txt": "",
    }
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("word", ["{here}/review.py", "cd {here} && python3 review.py >> log.txt"])
def test_a_script_brings_the_modules_beside_it_that_it_imports(here, word):
    found = {str(path.relative_to(here)) for path in release_files("mine", ["sh", word], [], here)}
    assert found == {"review.py", "rules.py", "deeper.py", "kit/parts.py"}
