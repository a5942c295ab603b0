"""A judge and a rater on a real llama.cpp server. Skipped without it; docs/contributing.md says how to run this."""

import json
import os
import socket
import subprocess
import urllib.request

import pytest
from conftest import wait_until

from samepoint.records import LABELS, RATING_MEANINGS

SERVER, MODEL = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
pytestmark = pytest.mark.skipif(not (SERVER and MODEL), reason="needs LLAMA_SERVER and LLAMA_MODEL")


def fetch(url):
    try:
        with urllib.request.urlopen(url, timeout=5) as response:
            return response.read().decode()
    except OSError:
        return None


@pytest.fixture
def address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        SERVER,
        "--model",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--offline",
        "--no-webui",
        "--metrics",
    ]
    with subprocess.Popen([*command, "--seed", "1", "--temp", "0"], stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: fetch(f"http://127.0.0.1:{port}/health"))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.mark.parametrize("ask", ["pair", "review"])
def test_replies_have_the_shape_and_the_usage_that_the_server_counted(judge, small, address, monkeypatch, ask):
    monkeypatch.delenv("OPENAI_API_KEY")
    prices = {"price_in": 1, "price_out": 2, "max_usd": 1, "ask": ask}
    summary = judge(small, judge="openai/smol", base_url=f"{address}/v1", max_tokens=200, concurrency=1, **prices)
    (journal,) = small.out.glob("verdicts/*/*shard0.jsonl")
    replies = [json.loads(line) for line in journal.read_text().splitlines()[1:]]
    assert len(replies) == summary["calls"] >= 2 and all(reply["kind"] == "reply" for reply in replies)
    # So small a model may answer a review wrongly, but the server holds it to the schema.
    for reply in replies:
        whole = reply.get("label") in LABELS or "answers" in reply
        assert whole or "cut off" in reply["error"] or list(json.loads(reply["text"])) == ["threads"]
    assert summary["spent_usd"] == pytest.approx(sum(r["input_tokens"] + 2 * r["output_tokens"] for r in replies) / 1e6)
    metrics = dict(line.split() for line in fetch(f"{address}/metrics").splitlines() if not line.startswith("#"))
    assert sum(reply["output_tokens"] for reply in replies) == float(metrics["llamacpp:tokens_predicted_total"])


def test_it_takes_the_raters_request_and_schema(judge, small, address, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    judge(small, judge="local/words", rater="openai/smol", base_url=f"{address}/v1", max_tokens=400, concurrency=1)
    (rater,) = [path.parent for path in small.out.glob("verdicts/*/judge.json") if "rating" in path.read_text()]
    replies = [json.loads(line) for line in next(rater.glob("*shard0.jsonl")).read_text().splitlines()[1:]]
    assert len(replies) >= 2 and all(reply["kind"] == "reply" and "without_schema" not in reply for reply in replies)
    whole = [reply for reply in replies if "cut off" not in reply.get("error", "")]
    answers = [answer for reply in whole for answer in reply.get("answers") or json.loads(reply["text"])["findings"]]
    assert answers and all(answer["rating"] in RATING_MEANINGS for answer in answers)
