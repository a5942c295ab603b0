"""Make so many calls with another client: python peers.py inspect|sdk URL CALLS"""

import asyncio
import json
import sys
import tempfile

MODEL, IN_FLIGHT = "claude-haiku-4-5", 32


def with_inspect(url, prompts):
    import inspect_ai
    from inspect_ai import dataset, scorer, solver

    samples = [dataset.Sample(input=prompt, target="unrelated") for prompt in prompts]
    task = inspect_ai.Task(dataset=samples, solver=solver.generate(cache=True), scorer=scorer.includes())
    options = {
        "max_connections": IN_FLIGHT,
        "max_tokens": 200,
        "max_retries": 0,
        "display": "none",
        "ctl_server": False,
    }
    with tempfile.TemporaryDirectory() as folder:
        logs = inspect_ai.eval(task, model=f"anthropic/{MODEL}", model_base_url=url, log_dir=folder, **options)
    if logs[0].status != "success":
        raise SystemExit(str(logs[0].error))


def with_sdk(url, prompts):
    import anthropic

    client, queue = anthropic.AsyncAnthropic(base_url=url), iter(prompts)

    async def work():
        for prompt in queue:
            await client.messages.create(model=MODEL, max_tokens=200, messages=[{"role": "user", "content": prompt}])

    async def run():
        await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))

    asyncio.run(run())


if __name__ == "__main__":
    peer, address, calls = sys.argv[1:]
    texts = [
        json.dumps({"thread": {"text": f"{number}: " + "the cache is not cleared " * 60}})
        for number in range(int(calls))
    ]
    {"inspect": with_inspect, "sdk": with_sdk}[peer](address, texts)
