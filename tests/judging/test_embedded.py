import shutil

import pytest
from batches import OLD, finding, thread
from conftest import ROOT

from samepoint.errors import Refusal
from samepoint.judging.judges import head, minilm
from samepoint.judging.judges.encoder import Encoder
from samepoint.judging.judges.lexical import looks_english

COMMENT = "`read_config` opens the file but never closes it, so the handle leaks."


@pytest.mark.parametrize("name", ["local/minilm", "local/words"])
def test_an_embedded_judge_tells_a_paraphrase_from_a_neighbour_and_says_why(judge, batch, name):
    batch.task("a", thread(1, 10, COMMENT))
    texts = [
        "The file handle leaks: `read_config` never closes the file.",
        "Sort the imports.",
        "",
        "请重命名这个变量\ud800",
    ]
    for rep, text in enumerate(texts):
        batch.cell("a", OLD, [finding(10, text)], rep=rep)
    summary = judge(batch, judge=name, max_usd=0, shards=2)
    assert [pair["verdict"] for pair in judge.table("pairs")] == ["same point", "unrelated", "unrelated", "unrelated"]
    assert "shared identifiers read_config" in judge.table("pairs")[0]["reason"] and summary["spent_usd"] == 0
    assert "screening judge" in str(summary["notes"]) and "may not be in English" in summary["warnings"][0]


def test_the_end_of_a_long_text_is_read():
    folder = minilm.fetch(None)
    features = Encoder(folder / minilm.TOKENIZER, folder / minilm.MODEL).features
    filler = "The weather was mild and the birds sang. " * 150
    assert features(COMMENT, filler + COMMENT)["comment_covered"] > features(COMMENT, filler)["comment_covered"] + 0.3


def test_new_coefficients_are_a_new_judge(judge, small, monkeypatch, tmp_path):
    judge(small, judge="local/words")
    monkeypatch.setattr(head, "HEADS", shutil.copytree(head.HEADS, tmp_path / "heads"))
    assert judge(small, judge="local/words")["calls"] == 0
    path = head.HEADS / "words.json"
    path.write_text(path.read_text().replace('"intercept": -', '"intercept": -1'))
    assert judge(small, judge="local/words")["calls"] == 4 and minilm.REVISION[:8] in minilm.version()


def test_a_failed_download_names_the_ways_out_and_model_dir_is_one(judge, small, monkeypatch, tmp_path):
    def unreachable(*_, **__):
        raise ConnectionError

    folder = shutil.copytree(minilm.fetch(None), tmp_path / "model")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(Refusal, match=r"failed.*model_dir.*local/words"):
        judge(small, judge="local/minilm")
    with pytest.raises(Refusal, match=r"tokenizer\.json: is missing"):
        judge(small, judge="local/minilm", model_dir=tmp_path)
    assert judge(small, judge="local/minilm", model_dir=folder)["unjudged_cells"] == []


def test_other_languages_are_noticed_and_terse_english_is_not():
    assert not looks_english(
        "Diese Funktion schließt die Datei nicht, deshalb bleibt der Zugriff nach jedem Aufruf offen."
    )
    assert looks_english("nit: rename `größe`") and looks_english(COMMENT)


def test_in_the_example_the_wordier_arm_leads_only_on_location(judge, tmp_path):
    summary = judge(shutil.copytree(ROOT / "examples/batch", tmp_path / "demo"), judge="local/minilm")
    location, _, corrected = summary["comparisons"]
    assert location["lo"] > 0 > corrected["lo"] and summary["differences"][0]["lo"] < 0
    assert "model-labelled" in str(summary["notes"])
