"""The cap, the retries and the provider's faults, through the real SDKs."""

import errno
import shutil
import time
from collections import Counter

import pytest
from batches import NEW, OLD, Batch, finding, get, sized_batch
from conftest import KEY
from provider import PRICES, Fails, Says

import samepoint
from samepoint.errors import Refusal
from samepoint.judging.control import Control
from samepoint.judging.journal import Journal
from samepoint.judging.pacing import RETRY_AFTER_CEILING, backoff

SDKS = ["anthropic/claude-opus-5-5", "openai/gpt-5.1"]


@pytest.fixture
def many(tmp_path):
    return sized_batch(tmp_path / "many", cells=12, pairs=30)


def only_for(text, action):
    return lambda prompt, _: action if text in prompt else None


def test_two_shards_with_dear_calls_in_flight_stay_under_one_cap(judge, many, provider):
    provider.latency, provider.script = 0.05, lambda *_: Says(tokens=19_000)
    summary = judge(many, max_usd=1, max_tokens=19_000, shards=4, **PRICES)
    assert 0.7 < provider.billed <= 1 and summary["spent_usd"] == pytest.approx(provider.billed)
    assert any("2 of 4 shards" in note for note in summary["notes"])


def test_a_capped_run_uses_what_calls_free_and_the_next_pays_for_the_rest(judge, many, provider):
    provider.latency = 0.02
    summary = judge(many, max_usd=0.06, max_tokens=200, **PRICES)
    assert (
        0.06 - 0.016 < provider.billed <= 0.06 and summary["budget_stop"] and "would cost about $0." in summary["stop"]
    )
    assert summary["budget_stopped"] == summary["unjudged_cells"] != []
    again = judge(many, **PRICES)
    assert summary["calls"] + again["calls"] == 30 and again["spent_usd_total"] == pytest.approx(provider.billed)


@pytest.mark.parametrize("action", [Says(drop=True, tokens=200), Says(hang=True, tokens=200)])
def test_a_call_of_unknown_outcome_keeps_its_reservation(judge, many, provider, action):
    provider.script = lambda *_: action
    summary = judge(many, max_usd=0.05, max_tokens=200, timeout=0.3, **PRICES)
    assert summary["unknown_calls"] == len(provider.requests) == 3 and provider.billed <= summary["unknown_usd"] <= 0.05


@pytest.mark.parametrize("more", [{}, {"shards": 3}, {"delivery": "batch"}], ids=str)
def test_a_server_that_ignores_max_tokens_gets_one_call_under_a_cap(judge, many, provider, more):
    provider.latency, provider.script = 0.1, lambda *_: Says(tokens=5000)
    summary = judge(many, max_usd=5, max_tokens=100, **PRICES, **more)
    assert len(provider.requests) == 1 and "max_tokens_field" in summary["stop"]


def test_a_cap_far_below_the_rest_names_one_that_finishes(judge, many):
    stop = judge(many, max_usd=0.06)["stop"]
    named = stop.partition("to finish in one run, give a cap such as ")[2].rstrip(".")
    assert judge(many, max_usd=float(named))["stop"] is None


def test_a_cap_below_one_call_suggests_a_command_that_finishes(judge, small):
    command = judge(small, max_usd=0.001, **PRICES)["next"][0]["command"]
    assert judge(small, max_usd=command.partition("max_usd=")[2].split()[0], **PRICES)["unjudged_cells"] == []


@pytest.mark.parametrize(
    "words, config", [([], {"max_usd": ""}), (["--config", "max_usd=0"], {}), (["-Cmax_usd=0"], {})]
)
def test_a_cap_that_would_be_dropped_is_refused(run, small, provider, words, config):
    assert "max_usd" in run(small, *words, code=2, **config).complaint and provider.requests == []


def test_a_disk_that_fills_loses_no_reply_in_flight_or_says_so(judge, many, provider, monkeypatch, tmp_path):
    append, release, room = Journal.append, Control.release_room, []

    def until_room_is_given(journal, entry):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device", str(journal.path))
        append(journal, entry)

    provider.latency = 0.1
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/rescued").touch()
    monkeypatch.setattr(Journal, "append", until_room_is_given)
    with pytest.raises(Refusal, match=r"The replies to 4 calls \(\$0\.0\d+\) were lost"):
        judge(many, concurrency=4)
    monkeypatch.setattr(Control, "release_room", lambda control: (room.append(1), release(control)))
    with pytest.raises(Refusal, match=r"No space.*run again\.$"):
        judge(many, concurrency=4)
    assert judge(many)["calls"] == 30 - 4


def test_a_batch_that_is_renamed_during_the_run_says_where_it_is_and_what_was_spent(run, small, provider, tmp_path):
    provider.script = lambda _, number: small.root.rename(tmp_path / "moved") and None if number == 2 else None
    complaint = run(small, code=2, concurrency=1).complaint
    assert f"batch={tmp_path / 'moved'}" in complaint and "2 calls, $0.0" in complaint


@pytest.mark.parametrize("name", SDKS)
def test_thinking_is_priced_once(judge, small, provider, name):
    provider.script = lambda *_: Says(tokens=482, thinking=448)
    assert judge(small, judge=name, price_in=0, price_out=1000)["spent_usd"] == 4 * 0.482


def test_listed_prices_are_used_and_an_unlisted_model_costs_null(judge, small, provider):
    assert judge(small)["spent_usd"] == pytest.approx(provider.billed)
    summary = judge(small, judge="anthropic/unlisted")
    assert (summary["spent_usd"], summary["unpriced_calls"]) == (None, 4)


@pytest.mark.parametrize("name", SDKS)
@pytest.mark.parametrize("action", [Says("Not the same."), Says("", "max_tokens", 2048), Says(stop="refusal")])
def test_a_reply_with_no_verdict_is_paid_for_but_not_kept(judge, small, provider, action, name):
    provider.script = only_for("deadlock", action)
    summary = judge(small, judge=name, **PRICES)
    assert (summary["calls"], summary["stop"], summary["spent_usd"]) == (6, None, pytest.approx(provider.billed))
    assert get(small.new / "hits_judged.json")["pairs"][0]["error"].startswith("no reply parsed: ")
    provider.script = lambda *_: None
    assert judge(small, judge=name)["calls"] == 1


def test_pairs_that_gave_no_verdict_come_last_and_then_rest(judge, batch, provider):
    batch.pattern("a", OLD, "ssss", note=" odd")
    provider.script = only_for("odd", Says(stop="refusal"))
    assert "three pairs in a row gave no verdict" in judge(batch, concurrency=1)["stop"]
    batch.pattern("b", OLD, "ss")
    provider.take()
    assert judge(batch, concurrency=1)["stop"] is None and "[topic 3]" in provider.prompts[0]
    assert ["odd" in prompt for prompt in provider.prompts[3:6]] == [False, False, True]
    assert judge(batch)["calls"] == 3
    resting = judge(batch)
    assert (resting["calls"], resting["stale_cells"]) == (0, 0) and "retry=true" in resting["next"][0]["command"]
    assert judge(batch, retry=True)["calls"] == judge(batch, max_tokens=4096)["calls"] == 12


def test_scattered_failures_do_not_stop_a_run(judge, batch, provider):
    for task in "abc":
        batch.pattern(task, OLD, "s", note=" odd")
        batch.pattern(task, NEW, "s")
    provider.script = only_for("odd", Fails(500))
    summary = judge(batch)
    assert summary["stop"] is None and len(summary["unjudged_cells"]) == 3


def test_an_outage_reaches_three_pairs_though_each_message_differs(judge, many, provider):
    provider.script = lambda _, number: Fails(529, message=f"request {number}")
    assert "three pairs in a row failed alike" in judge(many, concurrency=1)["stop"]
    assert list(Counter(provider.prompts).values()) == [4, 4, 4]


@pytest.mark.parametrize(
    "name, failure, words",
    [
        (SDKS[0], Fails(400, message="Your credit balance is too low"), "billing"),
        (SDKS[0], Fails(402, "billing_error"), "billing"),
        (SDKS[1], Fails(429, "insufficient_quota"), "billing"),
        (SDKS[0], Fails(404), "unknown"),
        (SDKS[1], Fails(401, message=f"Incorrect key {KEY}"), "OPENAI_API_KEY"),
    ],
)
def test_a_hopeless_failure_stops_at_once_and_keeps_nine_verdicts(
    judge, many, provider, tmp_path, name, failure, words
):
    provider.script = lambda _, number: failure if number >= 10 else None
    summary = judge(many, judge=name, concurrency=1)
    assert words in summary["stop"] and len(provider.requests) == 10
    assert sum(pair["verdict"] is not None for pair in judge.table("pairs")) == 9
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_missing_key_is_named(judge, small, provider, monkeypatch, tmp_path):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "Set ANTHROPIC_API_KEY" in judge(small)["stop"] and provider.requests == []


def test_429_lowers_the_concurrency_and_retry_after_is_obeyed(judge, many, provider):
    refused, waits = {}, []

    def three_at_a_time(prompt, _):
        if prompt in refused:
            waits.append(time.monotonic() - refused.pop(prompt))
        if provider.in_flight < 3:
            return None
        refused[prompt] = time.monotonic()
        return Fails(429, headers={"retry-after-ms": 150})

    provider.latency, provider.script = 0.2, three_at_a_time
    summary = judge(many)
    assert (summary["unjudged_cells"], summary["calls"]) == ([], 30) and min(waits) >= 0.15 and len(waits) < 60
    assert backoff(1, retry_after=3600) == RETRY_AFTER_CEILING


def test_endless_429_ends_the_run(judge, many, provider):
    provider.script = lambda *_: Fails(429)
    assert "HTTP 429" in judge(many)["stop"]


def test_a_damaged_journal_or_cache_costs_only_its_damaged_entries(judge, small, tmp_path):
    judge(small)
    (journal,) = small.out.glob("verdicts/*/*shard0.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    (tmp_path / "cache/verdicts-v1/cache.db").write_bytes(b"rubbish" * 999)
    summary = judge(small)
    assert summary["calls"] == 1 and summary["unjudged_cells"] == []
    assert journal.name in str(summary["notes"]) and "cache was damaged" in str(summary["notes"])


def test_a_journal_of_a_later_format_is_refused_and_not_skipped(judge, small):
    judge(small)
    for journal in small.out.glob("verdicts/*/*.jsonl"):
        journal.write_text(journal.read_text().replace("journal.v1", "journal.v9"))
    with pytest.raises(Refusal, match="Upgrade"):
        judge(small)


def test_replies_that_a_full_disk_refuses_are_kept_beside_the_cache(judge, small, provider, monkeypatch):
    def full(journal, _):
        raise OSError(errno.ENOSPC, "No space left on device", str(journal.path))

    with monkeypatch.context() as patch, pytest.raises(Refusal, match=r"shard0\.jsonl: No space"):
        patch.setattr(Journal, "append", full)
        judge(small, concurrency=2)
    assert len(provider.requests) < 4
    assert judge(small)["spent_usd_total"] == pytest.approx(provider.billed) and len(provider.requests) == 4


def test_a_providers_batch_is_joined_by_id_and_only_its_failures_are_sent_again(judge, small, provider, monkeypatch):
    monkeypatch.setattr("samepoint.judging.judges.anthropic.AnthropicJudge.most_requests", 3)
    provider.script = lambda _, number: {1: Fails(500), 4: Fails(0, "expired")}.get(number)
    summary = judge(small, delivery="batch")
    assert list(map(len, provider.batches.values())) == [3, 1, 2] and summary["spent_usd"] == pytest.approx(
        provider.billed
    )
    assert [pair["verdict"] for pair in judge.table("pairs")] == ["unrelated", "same point", "same point", "related"]


def test_a_providers_batch_is_reserved_whole_before_it_is_sent(judge, many, provider):
    provider.script = lambda *_: Says(tokens=2048)
    assert judge(many, delivery="batch", max_usd=0.2, **PRICES)["budget_stop"] and 0.15 < provider.billed <= 0.2


def test_a_batch_that_was_made_despite_an_error_is_found_and_not_sent_twice(judge, small, provider, tmp_path):
    other = Batch(shutil.copytree(small.root, tmp_path / "other"))
    judge(other, delivery="batch", cache_dir=tmp_path / "elsewhere")
    provider.on_submit = lambda: Fails(500)
    assert judge(small, delivery="batch")["unjudged_cells"] == [] and len(provider.batches) == 2


def test_a_batch_with_no_verdict_in_it_is_not_sent_again(judge, small, provider):
    small.cell("a", OLD, [finding(30, "more")], rep=2)
    provider.script = lambda *_: Says("", "max_tokens")
    assert "gave no verdict" in judge(small, delivery="batch")["stop"] and len(provider.batches) == 1


@pytest.mark.parametrize("key", ["judge", "rater", "points"])
def test_a_model_from_an_unset_variable_is_refused_and_not_replaced_by_the_default(small, key):
    with pytest.raises(Refusal, match=f"{key} is empty"):
        samepoint.plan(small.root, **{key: ""})
