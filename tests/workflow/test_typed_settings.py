"""A setting means what was typed, by whichever way it passes through Snakemake."""

import shlex

import pytest
from batches import people
from conftest import BIN, ROOT, execute
from releases import twins

pytestmark = pytest.mark.usefixtures("local")

PARENT = f"""
configfile: "config.yaml"
module judging:
    snakefile: "{ROOT}/workflow/pipeline.smk"
    config: config["ours"]
use rule * from judging
rule everything:
    default_target: True
    input: rules.summarise.output.summary
"""


def test_an_odd_name_comes_through_the_command_that_a_run_gives(judge, table):
    chosen = {"arms": ["old, terse", '"new"'], "models": ["#12"]}
    batch = table(twins(3, [*chosen["arms"], "third"], model="#12"), threads=people(3))
    for words in (shlex.split(judge(batch, **chosen)["command"])[1:], ["report", batch.root]):
        execute([BIN / "samepoint", *words])
        assert {key: batch.summary["settings"][key] for key in chosen} == chosen


def test_a_config_file_is_read_as_it_was_typed(run, table, tmp_path):
    batch, file = table(twins(3, ["1.9", "1.1", "1.10"]), threads=people(3)), tmp_path / "config.yaml"
    file.write_text("baseline: 1.9\narms: [1.10]\ngate: null\nmax_usd:\n")
    assert "max_usd is empty" in run(batch, "--configfile", file, code=2).complaint
    run(batch, "--configfile", file, max_usd=1)
    assert [batch.summary["settings"][key] for key in ("baseline", "arms", "gate")] == ["1.9", ["1.10"], None]


def test_a_parents_section_is_read_as_it_was_typed_and_a_file_on_the_command_line_wins(table, tmp_path):
    batch = table(twins(3, ["1.9", "1.1", "1.10"]), threads=people(3))
    (tmp_path / "Snakefile").write_text(PARENT)
    (tmp_path / "config.yaml").write_text(f"ours:\n  batch: {batch.root}\n  judge: local/words\n  arms: 1.1\n")
    (tmp_path / "later.json").write_text('{\n\t"ours": {"arms": 1.10}\n}')
    execute([BIN / "snakemake", "-j8", "--configfile", "later.json"], cwd=tmp_path)
    assert batch.summary["settings"]["arms"] == ["1.10"]


def test_a_blank_in_a_profile_does_not_lift_the_cap(small, tmp_path):
    (tmp_path / "config.yaml").write_text(f"config:\n  batch: {small.root}\n  judge: local/words\n  max_usd:\n")
    assert "max_usd is empty" in execute([BIN / "samepoint", "-j8", "--profile", tmp_path], code=2).complaint


def test_a_copy_of_the_default_config_runs(run, small):
    run(small, "--configfile", ROOT / "config/config.yaml")
    assert small.summary["stop"] is None
