"""What a call is priced at. Too low a price would let the bill pass the cap."""

import pytest
from batches import sized_batch
from provider import PRICES, Says

import samepoint


def worst_case(batch, defaults, **config):
    return samepoint.plan(batch.root, **defaults | config).worst_case_usd


def test_a_given_price_does_not_lower_another_models(judge, small, defaults):
    listed, cheap = "openai/gpt-4o", {"price_in": 0.1, "price_out": 0.1}
    apart = worst_case(small, defaults, judge=listed) + worst_case(small, defaults, judge="openai/house", **cheap)
    assert worst_case(small, defaults, judge=f"{listed},openai/house", **cheap) == pytest.approx(apart, abs=1e-5)
    with_rater = samepoint.plan(small.root, **defaults | cheap | {"judge": listed, "rater": "openai/house"})
    assert with_rater.parts[0].worst_case_usd == worst_case(small, defaults, judge=listed)
    assert "openai/gpt-4o 2.5 and 10; openai/house 0.1 and 0.1" in with_rater.notes[-1]
    assert worst_case(small, defaults, judge=listed, **cheap) < apart / 10  # alone, it is this model's own price


def test_vertex_costs_a_tenth_more_outside_global(small, defaults, monkeypatch):
    def in_region(region):
        monkeypatch.setenv("CLOUD_ML_REGION", region)
        return worst_case(small, defaults, judge="vertex/claude-haiku-4-5")

    assert in_region("europe-west1") == pytest.approx(1.1 * in_region("global"), rel=1e-3)


def test_the_likely_cost_learns_from_the_replies_so_far(judge, defaults, provider, tmp_path):
    batch = sized_batch(tmp_path / "batch", 30, 60)
    guessed = samepoint.plan(batch.root, **defaults, **PRICES).estimated_usd
    assert judge(batch, max_usd=0.1, **PRICES)["budget_stop"]
    rest, billed = samepoint.plan(batch.root, **defaults, **PRICES).estimated_usd, provider.billed
    judge(batch, **PRICES)
    assert guessed > 2 * provider.billed and rest == pytest.approx(provider.billed - billed, rel=0.05)


def test_regional_inference_costs_a_tenth_more_and_is_reserved(judge, small, provider, defaults):
    provider.script = lambda *_: Says(region="us")
    assert judge(small, **PRICES)["spent_usd"] == pytest.approx(1.1 * provider.billed, abs=1e-5)

    def at(name, address):
        return worst_case(small, defaults, judge=name, base_url=address, **PRICES)

    assert at("anthropic/x", provider.url) == pytest.approx(1.1 * at("bedrock/x", provider.url), rel=1e-3)
    regional, usual = (at("openai/x", f"https://{host}/v1") for host in ("eu.api.openai.com", "api.openai.com"))
    assert regional == pytest.approx(1.1 * usual, rel=1e-3)


@pytest.mark.parametrize("name, factor", [("openai/gpt-5.1", 2), ("openai/house", 2.5)])
def test_the_default_tier_is_asked_for_and_the_replys_is_priced(judge, small, provider, name, factor):
    provider.script = lambda *_: Says(edit=lambda body: body.update(service_tier="priority"))
    summary = judge(small, judge=name, max_usd=5, **PRICES)
    assert {request["service_tier"] for request in provider.requests} == {"default"} and summary["stop"] is None
    assert summary["spent_usd"] == pytest.approx(factor * provider.billed, abs=1e-5)
