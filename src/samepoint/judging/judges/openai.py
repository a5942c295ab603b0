"""openai/MODEL: Chat Completions, at OpenAI or any compatible server."""

import os
from typing import Any
from urllib.parse import urlsplit

import openai

from samepoint.judging.judges import hosted
from samepoint.judging.judges.base import JudgeOptions, Reply
from samepoint.judging.prompt import INSTRUCTIONS, REPLY_SCHEMA, Question

_PROBLEMS = {"stop": None, "length": hosted.CUT_OFF, "content_filter": hosted.REFUSED}
_FORMAT = {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": REPLY_SCHEMA}}


class OpenAIJudge:
    def __init__(self, options: JudgeOptions) -> None:
        self._options = options
        self._sdk = hosted.Sdk("OPENAI_API_KEY", ())
        key = os.environ.get("OPENAI_API_KEY")
        if not key and urlsplit(options.address or "").hostname == "api.openai.com":
            raise self._sdk.no_key()
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",  # a server of one's own may want no key, but the SDK does
            base_url=options.address,
            max_retries=0,
            timeout=openai.Timeout(options.timeout, connect=hosted.CONNECT_TIMEOUT),
        )

    async def ask(self, question: Question) -> Reply:
        request: Any = {
            "model": self._options.model,
            "messages": [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question.prompt}],
            "response_format": _FORMAT,
            self._options.max_tokens_field: self._options.max_tokens,
            **({"reasoning_effort": self._options.effort} if self._options.effort else {}),
        }
        with self._sdk.failures():
            return self._sdk.clean(_reply(await self._client.chat.completions.create(**request)))

    async def aclose(self) -> None:
        await self._client.close()


def _reply(completion: Any) -> Reply:
    usage, choices = getattr(completion, "usage", None), getattr(completion, "choices", None)
    if usage is None and not choices:
        raise hosted.not_a_reply()
    tokens = usage and hosted.usage_of(usage.prompt_tokens, usage.completion_tokens)
    if usage and tokens:  # some servers show thinking only in the total
        tokens = tokens[0], max(tokens[1], (usage.total_tokens or 0) - tokens[0])
    model = completion.model and str(completion.model)
    if not choices or choices[0].message is None:
        return Reply("", model, tokens, "the reply is empty")
    message, reason = choices[0].message, choices[0].finish_reason
    problem = hosted.REFUSED if message.refusal else _PROBLEMS.get(reason, f"the reply stopped with {reason}")
    return Reply(str(message.content or ""), model, tokens, problem)


def open_judge(options: JudgeOptions) -> OpenAIJudge:
    return OpenAIJudge(options)
