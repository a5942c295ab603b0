"""anthropic/MODEL: Messages and Message Batches."""

import json
from collections.abc import Mapping
from typing import Any

import anthropic

from samepoint.judging.judges import hosted
from samepoint.judging.judges.base import Failure, JudgeOptions, Reply
from samepoint.judging.prompt import INSTRUCTIONS, REPLY_SCHEMA, Question

_PROBLEMS = {"end_turn": None, "max_tokens": hosted.CUT_OFF, "refusal": hosted.REFUSED}
_STATUSES = {"invalid_request_error": 400, "authentication_error": 401, "permission_error": 403, "not_found_error": 404}


class AnthropicJudge:
    def __init__(self, options: JudgeOptions) -> None:
        self._options = options
        timeout = anthropic.Timeout(options.timeout, connect=hosted.CONNECT_TIMEOUT)
        try:
            self._client = anthropic.AsyncAnthropic(base_url=options.address, max_retries=0, timeout=timeout)
        except anthropic.AnthropicError:
            raise hosted.Sdk("ANTHROPIC_API_KEY", ()).no_key() from None
        self._sdk = hosted.Sdk("ANTHROPIC_API_KEY", (self._client.api_key, self._client.auth_token))
        if not (self._client.api_key or self._client.auth_token or self._client.credentials):
            raise self._sdk.no_key()

    def _request(self, question: Question) -> Any:
        effort = {"effort": self._options.effort} if self._options.effort else {}
        return {
            "model": self._options.model,
            "max_tokens": self._options.max_tokens,
            "system": INSTRUCTIONS,
            "messages": [{"role": "user", "content": question.prompt}],
            "output_config": {"format": {"type": "json_schema", "schema": REPLY_SCHEMA}, **effort},
        }

    def _reply(self, message: Any) -> Reply:
        usage, content = getattr(message, "usage", None), getattr(message, "content", None)
        if usage is None and not isinstance(content, list):
            raise hosted.not_a_reply()
        tokens = usage and hosted.usage_of(usage.input_tokens, usage.output_tokens)
        if usage and tokens:
            cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
            tokens = tokens[0] + cached, tokens[1]
        text = "".join(block.text or "" for block in content or () if getattr(block, "type", None) == "text")
        problem = _PROBLEMS.get(message.stop_reason, f"the reply stopped with {message.stop_reason}")
        return self._sdk.clean(Reply(text, message.model and str(message.model), tokens, problem))

    async def ask(self, question: Question) -> Reply:
        with self._sdk.failures():
            # Not `parse`: it raises on a cut or refused reply, and the usage of that paid call is lost.
            return self._reply(await self._client.messages.create(**self._request(question)))

    async def aclose(self) -> None:
        await self._client.close()

    def request_size(self, question: Question) -> int:
        return len(json.dumps({"custom_id": "x" * 64, "params": self._request(question)})) + 2

    async def submit(self, requests: Mapping[str, Question]) -> str:
        with self._sdk.failures():
            batch = await self._client.messages.batches.create(
                requests=[{"custom_id": name, "params": self._request(question)} for name, question in requests.items()]
            )
            if not isinstance(batch.id, str):
                raise hosted.not_a_reply()
            return batch.id

    async def newest_batch(self) -> str | None:
        with self._sdk.failures():
            return next((batch.id for batch in (await self._client.messages.batches.list(limit=1)).data), None)

    async def batches_since(self, batch_id: str | None, size: int) -> list[str]:
        found = []
        with self._sdk.failures():
            async for batch in self._client.messages.batches.list(limit=100):
                if batch.id == batch_id:
                    break
                if sum(batch.request_counts.model_dump().values()) == size:
                    found.append(batch.id)
        return found[::-1]

    async def has_ended(self, batch_id: str) -> bool:
        with self._sdk.failures():
            return (await self._client.messages.batches.retrieve(batch_id)).processing_status == "ended"

    async def results(self, batch_id: str) -> dict[str, Reply | Failure]:
        with self._sdk.failures():
            lines = await self._client.messages.batches.results(batch_id)
            return {line.custom_id: self._result(line.result) async for line in lines}

    def _result(self, result: Any) -> Reply | Failure:
        try:
            with self._sdk.failures():
                if result.type == "succeeded":
                    return self._reply(result.message)
                if result.type == "errored":
                    error = result.error.error
                    return self._sdk.from_status(_STATUSES.get(error.type, 500), error.type, error.message, {})
                return Failure(f"the request was {result.type}")
        except Failure as failure:  # one strange result must not lose the others
            return failure


def open_judge(options: JudgeOptions) -> AnthropicJudge:
    return AnthropicJudge(options)
