"""The replies that real servers are reported to send, and the routes to them. All run against the loopback provider."""

import itertools

import pytest
from batches import OLD, imported, people, reviewed, sized_batch
from provider import PRICES, Fails, Provider, Says

from samepoint import Refusal
from samepoint.judging import batched
from samepoint.judging.control import Control
from samepoint.judging.judges.hosted import Sdk
from samepoint.judging.live import THROTTLED_ATTEMPTS
from samepoint.judging.pacing import backoff

COMPATIBLE = {"judge": "openai/house", **PRICES}


def in_parts(body):
    message = body["choices"][0]["message"]
    message["content"] = [
        {"type": "thinking", "thinking": [{"text": "{}"}]},
        {"type": "text", "text": message["content"]},
    ]


@pytest.mark.parametrize("says", [Says(stop="eos_token"), Says(stop=None), Says(edit=in_parts)])
def test_a_whole_verdict_is_paid_for_once(judge, small, provider, says):
    provider.script = lambda *_: says
    summary = judge(small, **COMPATIBLE)
    assert (summary["calls"], summary["unjudged_cells"]) == (4, [])


@pytest.mark.parametrize(
    "says, advice",
    [(Says("They differ."), "began: `They differ.`. Choose a judge"), (Says("{", "max_tokens"), "Raise max_tokens")],
)
def test_the_advice_fits_the_reply(judge, small, provider, says, advice):
    provider.script = lambda *_: says
    summary = judge(small, concurrency=1)
    assert advice in summary["stop"] and advice in " ".join(summary["notes"])


@pytest.mark.parametrize("delivery", ["live", "batch"])
@pytest.mark.parametrize("name, field", [("openai/x", "response_format"), ("anthropic/x", "output_config")])
def test_a_server_that_takes_no_schema_is_asked_without(judge, small, provider, name, field, delivery):
    refusal = Fails(400, "invalid_request_error", f"{field}.format: Extra inputs are not permitted")
    provider.script = lambda *_: refusal if field in provider.requests[-1] else None
    summary = judge(small, judge=name, concurrency=1, delivery=delivery)
    assert summary["unjudged_cells"] == [] and any("refused the JSON schema" in note for note in summary["notes"])
    assert len(provider.requests) == (5 if delivery == "live" else 8)


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 402, "message": "wallet is empty"}},
        {"choices": [{"finish_reason": "error", "error": {"code": "402", "message": "wallet is empty"}}]},
    ],
)
def test_an_error_inside_a_200_is_sorted_by_its_code_and_not_billed(judge, small, provider, body):
    provider.script = lambda *_: Fails(200, body=body)
    summary = judge(small, concurrency=1, **COMPATIBLE)
    assert "wallet is empty" in summary["stop"] and (summary["calls"], summary["unknown_calls"]) == (1, 0)


def test_flagged_pairs_are_refused_alone_even_in_a_row(judge, batch, provider):
    batch.pattern("a", OLD, "ssss", note=" odd")
    batch.pattern("b", OLD, "s")
    flagged = Fails(403, body={"error": {"code": 403, "message": "Flagged", "metadata": {"reasons": ["violence"]}}})
    provider.script = lambda prompt, _: flagged if "odd" in prompt else None
    summary = judge(batch, concurrency=1, **COMPATIBLE)
    assert (summary["stop"], len(summary["unjudged_cells"])) == (None, 1)


@pytest.mark.parametrize("limit, retryable", [(15, True), (0, False)])
def test_geminis_429_is_a_wait_unless_the_quota_is_none(limit, retryable):
    error = {"message": f"Check your plan and billing details. limit: {limit}.", "details": [{"retryDelay": "45s"}]}
    failure = Sdk("KEY", ()).from_body([{"error": error}], 429)
    assert (failure.retryable, failure.retry_after) == (retryable, 45)


def test_a_429_with_no_stated_wait_is_tried_for_over_a_minute(monkeypatch):
    monkeypatch.setattr("random.uniform", min)
    assert sum(backoff(attempt, None) for attempt in range(1, THROTTLED_ATTEMPTS)) > 60


def test_tokens_written_to_openais_cache_are_priced(judge, small, provider):
    usage = {"prompt_tokens": 1000, "total_tokens": 0, "prompt_tokens_details": {"cache_write_tokens": 800}}
    provider.script = lambda *_: Says(edit=lambda body: body["usage"].update(usage))
    assert judge(small, judge="openai/x", price_in=1000, price_out=0)["spent_usd"] == 4 * 1.2


def test_the_workspace_is_asked_for_and_then_sent(judge, small, provider, monkeypatch):
    required = Fails(400, message="anthropic-workspace-id is required")
    provider.script = lambda *_: None if provider.headers["anthropic-workspace-id"] == "w1" else required
    assert "set ANTHROPIC_WORKSPACE_ID" in judge(small, concurrency=1)["stop"] and len(provider.requests) == 1
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "w1")
    assert judge(small, delivery="batch")["unjudged_cells"] == []


@pytest.mark.parametrize(
    "name, credentials, place, path",
    [
        (
            "bedrock/global.anthropic.claude-opus-5-5",
            {"AWS_BEARER_TOKEN_BEDROCK": "dummy", "AWS_CONFIG_FILE": "/dev/null"},
            {"AWS_REGION": "us-east-1"},
            "/model/global.anthropic.claude-opus-5-5/invoke",
        ),
        (
            "vertex/claude-opus-5-5",
            {"CLOUDSDK_AUTH_ACCESS_TOKEN": "dummy", "CLOUD_ML_REGION": "global"},
            {"ANTHROPIC_VERTEX_PROJECT_ID": "p"},
            "/projects/p/locations/global/publishers/anthropic/models/claude-opus-5-5:rawPredict",
        ),
    ],
)
def test_a_cloud_names_what_it_lacks_then_judges_under_a_cap(
    judge, small, provider, monkeypatch, name, credentials, place, path
):
    for variable, value in credentials.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(Refusal, match=f"set {next(iter(place))}"):
        judge(small, judge=name)
    monkeypatch.setenv(*next(iter(place.items())))
    summary = judge(small, judge=name, max_usd=1)
    assert provider.paths == [path] * 4 and summary["spent_usd"] == pytest.approx(provider.billed)


def test_a_missing_extra_is_named_before_any_call(judge, small, monkeypatch):
    monkeypatch.setattr("samepoint.judging.judges.clouds._is_installed", lambda _: False)
    with pytest.raises(Refusal, match=r"install samepoint\[vertex\]"):
        judge(small, judge="vertex/claude-opus-5-5")


def test_an_openai_batch_that_expires_half_done_is_paid_for_once_at_half_price(judge, small, provider):
    provider.script = lambda _, number: {1: Fails(0, "expired"), 2: Fails(500)}.get(number)
    summary = judge(small, delivery="batch", **COMPATIBLE)
    assert (len(provider.batches), len(provider.requests), summary["unjudged_cells"]) == (2, 6, [])
    assert summary["spent_usd"] == pytest.approx(provider.billed)


def test_an_openai_batch_that_fails_validation_stops_the_run_and_costs_nothing(judge, small, provider):
    provider.on_validate = lambda _: {"code": "invalid_model", "message": "no such model"}
    summary = judge(small, delivery="batch", **COMPATIBLE)
    assert "no such model" in summary["stop"] and (len(provider.batches), summary["spent_usd"]) == (1, 0)


def test_an_openai_batch_too_large_for_the_queue_is_halved(judge, small, provider, monkeypatch):
    monkeypatch.setattr(batched, "FIRST_POLL", 0.001)
    provider.on_validate = lambda lines: len(lines) > 1 and {"code": "token_limit_exceeded", "message": "full"}
    assert judge(small, delivery="batch", **COMPATIBLE)["unjudged_cells"] == [] and len(provider.requests) == 4


def test_a_queue_that_is_full_for_a_while_is_waited_for_and_no_file_stays(judge, tmp_path, provider, monkeypatch):
    waits, turns = [], itertools.count()

    async def wait(_control, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Control, "wait", wait)
    provider.on_validate = lambda _: next(turns) < 7 and {"code": "token_limit_exceeded", "message": "full"}
    assert judge(sized_batch(tmp_path / "many", 60, 120), delivery="batch", **COMPATIBLE)["unjudged_cells"] == []
    assert len(waits) == 7 and waits == sorted(set(waits))
    assert len(provider.batches) <= 14 and len(provider.requests) == 120 and provider.files == {}


def test_a_queue_that_stays_full_stops_the_run(judge, small, provider, monkeypatch):
    monkeypatch.setattr(batched, "FIRST_POLL", 0.00001)
    provider.on_validate = lambda _: {"code": "token_limit_exceeded", "message": "full"}
    assert "when its queue has room" in judge(small, delivery="batch", **COMPATIBLE)["stop"]


@pytest.mark.parametrize("name", ["anthropic/house", "openai/house"])
def test_a_cancelled_batch_stops_the_run_and_keeps_its_replies(judge, small, provider, name):
    provider.script = lambda _, number: Fails(400, "canceled") if number in (2, 3) else None
    assert "was cancelled" in judge(small, judge=name, delivery="batch")["stop"] and len(provider.batches) == 1
    assert judge(small, judge=name, delivery="batch")["calls"] == 2


def test_a_reply_that_broke_its_schema_is_no_verdict(judge, small, provider):
    provider.script = lambda prompt, _: Says(stop="schema_enforcement_failed") if "[same 1]" in prompt else None
    assert judge(small)["unjudged_cells"] == [small.new.name]


@pytest.mark.parametrize("cached, is_kept", [(0, False), (9000, True)])
def test_a_verdict_on_a_prompt_that_was_cut_is_not_kept(judge, batch, provider, cached, is_kept):
    def counted(body):
        body["usage"] = {"prompt_tokens": 2050, "completion_tokens": 9}
        body["usage"]["prompt_tokens_details"] = {"cached_tokens": cached}

    batch.pattern("a", OLD, "s", note=" the sum is wrong here" * 1900)
    provider.script = lambda *_: Says(edit=counted)
    summary = judge(batch, **COMPATIBLE)
    assert (summary["calls"], summary["unjudged_cells"] == []) == (1, is_kept)
    assert any("Raise the server's context length" in note for note in summary["notes"]) != is_kept
    provider.script = lambda *_: None
    assert judge(batch, **COMPATIBLE)["calls"] == (not is_kept)


def test_the_default_limit_grows_with_the_request(judge, small, provider, tmp_path):
    findings = reviewed(0, "a", [], noise=40)
    large = imported(tmp_path / "large", people(1, each=10), findings)
    judge(small)
    judge(large, scope="all", ask="review")
    judge(large, scope="all", ask="review", effort="low", max_tokens=999)
    assert [request["max_tokens"] for request in provider.requests] == [*[2048] * 4, 12_728, 999]


def test_an_openai_batch_whose_answer_was_lost_is_found_by_its_token(judge, small, provider):
    provider.on_submit = lambda: Fails(500)
    assert judge(small, delivery="batch", **COMPATIBLE)["unjudged_cells"] == [] and len(provider.batches) == 1


def test_a_server_that_knows_no_tiers_is_asked_without(judge, small, provider):
    refusal = Fails(400, "invalid_request_error", "`service_tier` must be one of on_demand, flex")
    provider.script = lambda *_: refusal if "service_tier" in provider.requests[-1] else None
    assert judge(small, concurrency=1, **COMPATIBLE)["unjudged_cells"] == [] and len(provider.requests) == 5


def test_results_come_from_the_judges_own_address(judge, small, provider):
    describe = provider.describe
    with Provider() as other:
        provider.describe = lambda name: describe(name) | {"results_url": f"{other.url}/results"}
        other.verify_request = lambda *_: other.paths.append("asked")
        assert judge(small, delivery="batch")["unjudged_cells"] == [] and other.paths == []


@pytest.mark.parametrize(
    "name, sign",
    [
        ("anthropic/x", {"results_url": None}),
        ("anthropic/x", {"archived_at": "2026-11-01T00:00:00Z"}),
        ("openai/x", {"output_file_id": "file-expired"}),
    ],
)
def test_a_batch_whose_results_are_gone_is_named_and_asked_again(judge, small, provider, name, sign):
    describe = provider.describe
    provider.describe = lambda batch: describe(batch) | (sign if batch == "batch0" else {})
    summary = judge(small, judge=name, delivery="batch")
    assert summary["unjudged_cells"] == [] and "no longer has the results" in " ".join(summary["notes"])


@pytest.mark.parametrize("name", ["anthropic/x", "openai/x"])
@pytest.mark.parametrize("config, seconds", [({}, 300), ({"max_tokens": 16_000}, 600), ({"timeout": 9}, 9)])
def test_the_wait_for_a_reply_fits_its_length(judge, small, provider, name, config, seconds):
    judge(small, judge=name, **config)
    assert float(provider.headers["x-stainless-read-timeout"]) == seconds


def test_a_timeout_inside_a_200_may_be_billed_and_a_server_can_ask_for_a_retry():
    sdk = Sdk("KEY", ())
    assert sdk.from_body({"type": "timeout_error"}).may_be_billed
    assert [sdk.from_body("", 400, headers).retryable for headers in ({"x-should-retry": "true"}, {})] == [True, False]


@pytest.mark.parametrize("delivery", ["live", "batch"])
def test_an_error_that_ends_a_begun_reply_counts_against_the_cap(judge, small, provider, delivery):
    provider.script = lambda *_: Says(stop="error", tokens=2048)
    summary = judge(small, delivery=delivery, max_usd=0.1, **COMPATIBLE)
    assert 0 < provider.billed <= summary["unknown_usd"] <= 0.1


def test_thinking_that_is_counted_apart_from_the_reply_is_priced(judge, small, provider):
    usage = {"prompt_tokens": 9, "completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 240}}
    provider.script = lambda *_: Says(edit=lambda body: body.update(usage=usage))
    assert judge(small, judge="openai/x", price_in=0, price_out=1000)["spent_usd"] == 1


@pytest.mark.parametrize("name", ["anthropic/x", "openai/x"])
@pytest.mark.parametrize("short, batches, unknown", [(1, 1, 0), (batched.ATTEMPTS, 2, 3)])
def test_results_that_come_short_are_fetched_again_before_they_are_paid_again(
    judge, small, provider, monkeypatch, name, short, batches, unknown
):
    monkeypatch.setattr(batched, "backoff", lambda *_: 0)
    provider.short_downloads = short
    summary = judge(small, judge=name, delivery="batch")
    assert (len(provider.batches), summary["unknown_calls"], summary["unjudged_cells"]) == (batches, unknown, [])
