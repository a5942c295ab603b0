"""openai/MODEL: Chat Completions and batches of them, at OpenAI or any compatible server."""

import contextlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import openai

from samepoint.judging.judges import hosted
from samepoint.judging.judges.base import WHOLE_BATCH, Failure, JudgeOptions, Listed, Reply, Usage
from samepoint.judging.replies import Problem
from samepoint.judging.requests import Request
from samepoint.records import Json

_ENDPOINT = "/v1/chat/completions"
_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAIJudge(hosted.HostedJudge):
    most_requests = 50_000
    most_bytes = 195_000_000  # the limit is 200 MB
    names_the_tier = True  # else a project's own default applies, which can cost 2.5 times as much

    def _body(self, request: Request) -> Json:
        options, prompt = self.options, self.options.prompt
        messages = {"system": prompt.instructions, "user": prompt.message(request)}
        body = {
            "model": options.model,
            "messages": [{"role": role, "content": content} for role, content in messages.items()],
            options.max_tokens_field: self.limit(request),
        }
        if self.with_schema:
            schema = {"name": "verdict", "strict": True, "schema": prompt.way.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if options.effort:
            body["reasoning_effort"] = options.effort
        return body

    async def ask(self, request: Request) -> Reply:
        named_the_tier = self.names_the_tier
        try:
            return await super().ask(request)
        except Failure as failure:
            if not (named_the_tier and failure.takes_no_tier):
                raise
        self.names_the_tier = False
        return await super().ask(request)  # the refusal was not billed

    async def call(self, request: Request) -> Reply:
        body = self._body(request) | ({"service_tier": "default"} if self.names_the_tier else {})
        # As plain JSON, which is how a batch's results come too.
        response = await self.client.chat.completions.with_raw_response.create(**body, timeout=self.timeout(request))
        return self._reply(response.http_response.json())

    def _reply(self, completion: Any) -> Reply:
        if isinstance(completion, list):
            raise self.sdk.from_body(completion)
        choice = (completion.get("choices") or [{}])[0]
        message, usage = choice.get("message") or {}, completion.get("usage") or {}
        error = completion.get("error") or choice.get("error")
        if choice.get("finish_reason") == "error" or (error and not message.get("content")):
            raise self.sdk.from_a_reply(error or "the reply ended with an error", bool(usage or message))
        if not usage and not choice:
            raise hosted.not_a_reply()
        problem = Problem.REFUSED if message.get("refusal") else hosted.problem_of(choice.get("finish_reason"))
        model = completion.get("model")
        tokens, tier = _usage(usage), completion.get("service_tier")
        tokens = tokens and tokens._replace(tier=tier if isinstance(tier, str) else None)
        return Reply(_answer(message.get("content")), model and str(model), tokens, problem)

    def _line(self, name: str, request: Request) -> bytes:
        line = {"custom_id": name, "method": "POST", "url": _ENDPOINT, "body": self._body(request)}
        return json.dumps(line).encode() + b"\n"

    def request_size(self, request: Request) -> int:
        return len(self._line("x" * 64, request))

    async def submit(self, token: str, requests: Mapping[str, Request]) -> str:
        data = b"".join(self._line(name, request) for name, request in requests.items())
        with self.sdk.failures():
            file = await self.client.files.create(file=(f"samepoint-{token}.jsonl", data), purpose="batch")
            try:
                batch = await self.client.batches.create(
                    input_file_id=file.id, endpoint=_ENDPOINT, completion_window="24h", metadata={"samepoint": token}
                )
            except openai.APIStatusError as error:
                if error.status_code < 500 and error.status_code != 408:  # else a batch may exist, and need the file
                    await self._delete(file.id)
                raise
            if not isinstance(batch.id, str):
                raise hosted.not_a_reply()
            return batch.id

    async def newest_batch(self) -> str | None:
        with self.sdk.failures():
            return next((batch.id for batch in (await self.client.batches.list(limit=1)).data), None)

    async def batches_since(self, batch_id: str | None) -> list[Listed]:
        found = []
        with self.sdk.failures():
            async for batch in self.client.batches.list(limit=100):
                if batch.id == batch_id:
                    break
                found.append(Listed(batch.id, token=(batch.metadata or {}).get("samepoint")))
        return found[::-1]

    async def has_ended(self, batch_id: str) -> bool:
        with self.sdk.failures():
            return (await self.client.batches.retrieve(batch_id)).status in _ENDED

    async def results(self, batch_id: str) -> dict[str, Reply | Failure]:
        with self.sdk.failures():
            batch = await self.client.batches.retrieve(batch_id)
            results: dict[str, Reply | Failure] = {WHOLE_BATCH: self._unanswered(batch)}
            for file in filter(None, (batch.error_file_id, batch.output_file_id)):
                try:
                    content = (await self.client.files.content(file)).content
                except openai.NotFoundError:
                    results |= hosted.gone()
                    continue
                for text in content.splitlines():
                    with contextlib.suppress(ValueError, KeyError, TypeError):  # that request then has no result
                        line = json.loads(text)
                        results[line["custom_id"]] = self.result(partial(self._read_result, line))
        if batch.status == "cancelled":
            return {
                name: result for name, result in results.items() if isinstance(result, Reply) or name == WHOLE_BATCH
            }
        return results

    async def tidy(self, batch_id: str) -> None:
        with contextlib.suppress(Failure), self.sdk.failures():
            batch = await self.client.batches.retrieve(batch_id)
            for file in filter(None, (batch.input_file_id, batch.output_file_id, batch.error_file_id)):
                await self._delete(file)

    async def _delete(self, file_id: str) -> None:
        with contextlib.suppress(Failure), self.sdk.failures():  # it then expires by itself
            await self.client.files.delete(file_id)

    def _read_result(self, line: Json) -> Reply:
        response = line.get("response") or {}
        if response.get("status_code") == 200:
            return self._reply(response["body"])
        raise self.sdk.from_body(response.get("body") or line.get("error"), response.get("status_code"))

    def _unanswered(self, batch: Any) -> Failure:
        """A batch that fails validation is made all the same, and only then turns `failed`."""
        if batch.status == "cancelled":
            return hosted.cancelled()
        if batch.status == "completed":
            return hosted.no_result()
        if batch.status != "failed":
            return Failure(f"the batch is {batch.status} with no result for it")
        errors = [{"code": one.code, "message": one.message} for one in getattr(batch.errors, "data", None) or ()]
        failure = replace(self.sdk.from_body(errors or "", 400), kind="the provider refused the batch")
        too_many = any(one["code"] == "token_limit_exceeded" for one in errors)
        way_out = "Run again when its queue has room" if too_many else "Mend what it names"
        return replace(failure, too_many=too_many, way_out=failure.way_out or f"{way_out}, or use delivery=live.")


def _answer(content: object) -> str:
    """Some servers send typed parts, with the thinking among them."""
    if isinstance(content, list):
        parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
        return "".join(str(part.get("text") or "") for part in parts if part.get("type") in ("text", "output_text"))
    return json.dumps(content) if isinstance(content, dict) else str(content or "")


def _usage(usage: Json) -> Usage | None:
    tokens = hosted.usage_of(usage.get("prompt_tokens"), usage.get("completion_tokens"))
    if tokens is None:
        return None
    with_thinking = hosted.whole_number(usage.get("total_tokens")) - tokens.read  # some servers show it only there
    thinking = hosted.whole_number((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
    if thinking > tokens.written:  # so it cannot be among them
        with_thinking = max(with_thinking, tokens.written + thinking)
    details = usage.get("prompt_tokens_details") or {}
    cache_writes = hosted.whole_number(details.get("cache_write_tokens"))
    cached = [details.get("cached_tokens"), *(count for name, count in usage.items() if "cache" in name)]
    maybe_apart = cache_writes + sum(map(hosted.whole_number, cached))
    return Usage(tokens.read, max(tokens.written, with_thinking), cache_writes, maybe_apart)


def open_judge(options: JudgeOptions) -> OpenAIJudge:
    key = os.environ.get("OPENAI_API_KEY")
    sdk = hosted.Sdk("OPENAI_API_KEY", (key,))
    if not key and urlsplit(options.address or "").hostname == "api.openai.com":
        raise sdk.no_key()
    client = openai.AsyncOpenAI(
        api_key=key or "none",  # a server of one's own may want no key, but the SDK does
        base_url=options.address,
        **hosted.client_options(options),
    )
    return OpenAIJudge(client, sdk, options)
