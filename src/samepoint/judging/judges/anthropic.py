"""anthropic/MODEL: Messages and Message Batches."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import anthropic
import httpx2
from anthropic.types.messages import MessageBatchIndividualResponse as BatchLine

from samepoint.judging.judges import clouds, hosted
from samepoint.judging.judges.base import WHOLE_BATCH, Failure, JudgeOptions, Listed, Reply, Usage
from samepoint.judging.requests import Request


class MessagesJudge(hosted.HostedJudge):
    """For any of the SDK's clients."""

    def body(self, request: Request) -> dict[str, Any]:
        options, config = self.options, dict[str, object]()
        if self.with_schema:
            config["format"] = {"type": "json_schema", "schema": options.prompt.way.schema}
        if options.effort:
            config["effort"] = options.effort
        return {
            "model": options.model,
            "max_tokens": self.limit(request),
            "system": options.prompt.instructions,
            "messages": [{"role": "user", "content": options.prompt.message(request)}],
            **({"output_config": config} if config else {}),
        }

    async def call(self, request: Request) -> Reply:
        # Not `parse`: it raises on a cut or refused reply, and the usage of that paid call is lost.
        return self.reply(await self.client.messages.create(**self.body(request), timeout=self.timeout(request)))

    def reply(self, message: Any) -> Reply:
        usage, content = getattr(message, "usage", None), getattr(message, "content", None)
        if not content and (error := getattr(message, "error", None)):
            raise self.sdk.from_a_reply(error, has_begun=usage is not None)
        if usage is None and not isinstance(content, list):
            raise hosted.not_a_reply()
        tokens = usage and hosted.usage_of(usage.input_tokens, usage.output_tokens)
        if usage and tokens:
            writes, reads = map(hosted.whole_number, (usage.cache_creation_input_tokens, usage.cache_read_input_tokens))
            is_regional = usage.inference_geo not in (None, "", "global", "not_available")
            tokens = Usage(tokens.read + writes + reads, tokens.written, writes, is_regional=is_regional)
        text = "".join(block.text or "" for block in content or () if getattr(block, "type", None) == "text")
        return Reply(text, message.model and str(message.model), tokens, hosted.problem_of(message.stop_reason))


class AnthropicJudge(MessagesJudge):
    most_requests = 100_000
    most_bytes = 250_000_000  # the limit is 256 MB; the rest is for the envelope

    def request_size(self, request: Request) -> int:
        return len(json.dumps({"custom_id": "x" * 64, "params": self.body(request)})) + 2

    async def submit(self, token: str, requests: Mapping[str, Request]) -> str:
        with self.sdk.failures():
            batch = await self.client.messages.batches.create(
                requests=[{"custom_id": name, "params": self.body(request)} for name, request in requests.items()]
            )
            if not isinstance(batch.id, str):
                raise hosted.not_a_reply()
            return batch.id

    async def newest_batch(self) -> str | None:
        with self.sdk.failures():
            return next((batch.id for batch in (await self.client.messages.batches.list(limit=1)).data), None)

    async def batches_since(self, batch_id: str | None) -> list[Listed]:
        found = []
        with self.sdk.failures():
            async for batch in self.client.messages.batches.list(limit=100):
                if batch.id == batch_id:
                    break
                found.append(Listed(batch.id, size=sum(batch.request_counts.model_dump().values())))
        return found[::-1]

    async def has_ended(self, batch_id: str) -> bool:
        with self.sdk.failures():
            return bool((await self.client.messages.batches.retrieve(batch_id)).processing_status == "ended")

    async def results(self, batch_id: str) -> dict[str, Reply | Failure]:
        with self.sdk.failures():
            batch = await self.client.messages.batches.retrieve(batch_id)
            if batch.archived_at or not batch.results_url:
                return hosted.gone()
            # Not the SDK's `results`: it sends the key to whatever address `results_url` names.
            response = await self.client.get(f"/v1/messages/batches/{batch_id}/results", cast_to=httpx2.Response)
            lines = [BatchLine.construct(**json.loads(line)) for line in response.content.splitlines() if line.strip()]
            results = {line.custom_id: self.result(partial(self._read_result, line.result)) for line in lines}
            return {WHOLE_BATCH: hosted.no_result(), **results}

    def _read_result(self, result: Any) -> Reply:
        if result.type == "succeeded":
            return self.reply(result.message)
        if result.type == "errored":
            raise self.sdk.from_body({"type": result.error.error.type, "message": result.error.error.message})
        raise hosted.cancelled() if result.type == "canceled" else Failure(f"the request was {result.type}")

    async def tidy(self, batch_id: str) -> None:
        """A batch here has no files."""


def open_judge(options: JudgeOptions) -> AnthropicJudge:
    workspace = clouds.variable("ANTHROPIC_WORKSPACE_ID")
    headers = {"anthropic-workspace-id": workspace} if workspace else {}
    try:
        client = anthropic.AsyncAnthropic(
            base_url=options.address, default_headers=headers, **hosted.client_options(options)
        )
    except anthropic.AnthropicError:
        raise hosted.Sdk("ANTHROPIC_API_KEY", ()).no_key() from None
    sdk = hosted.Sdk("ANTHROPIC_API_KEY", (client.api_key, client.auth_token))
    if not (client.api_key or client.auth_token or client.credentials):
        raise sdk.no_key()
    return AnthropicJudge(client, sdk, options)
