"""Whether two names mean one model, by dokimi's rule, and whether they share a vendor."""

import re
from typing import NamedTuple

_ROUTES = frozenset(
    "amazon-bedrock anthropic azure azure_ai bedrock claude-cli codex-cli cohere converse copilot-cli deepseek "
    "fireworks_ai gemini google google-vertex groq huggingface mistral models ollama openai openai-codex openrouter "
    "together_ai vertex_ai xai".split()
)
_VENDORS = frozenset(
    "ai21 amazon anthropic cohere deepseek google luma meta minimax mistral moonshotai nvidia openai qwen stability "
    "twelvelabs writer xai zai".split()
)
_ALIASES = ("haiku", "sonnet", "opus")
_MAKERS = {
    "Anthropic": r"claude|(haiku|sonnet|opus)$",
    "OpenAI": r"gpt|chatgpt|codex|o\d",
    "Google": r"gemini|gemma",
    "Meta": r"(meta-)?llama",
    "Mistral": r"mistral|mixtral|codestral|devstral",
    "DeepSeek": r"deepseek",
    "Qwen": r"qwen",
    "xAI": r"grok",
    "Z.ai": r"glm",
}


class _ModelName(NamedTuple):
    id: str
    date: str | None


def _reduce(name: str) -> _ModelName:
    text = name.strip().lower().removesuffix("[1m]")
    text = re.sub(r"^.*arn:.*:(?:inference-profile|foundation-model)/", "", text)
    segments, route = text.split("/"), ""
    while len(segments) > 1 and segments[0] in _ROUTES and route != "huggingface":
        route = segments.pop(0)
    if len(segments) > 1 and route != "huggingface" and segments[0] in _VENDORS | {"z-ai", "x-ai", "mistralai"}:
        del segments[0]
    text = re.sub(r"(?:[-:]latest|:free)$", "", "/".join(segments))
    text = re.sub(r"(?<!claude)-v?\d+:\d+$", "", text)
    text = re.sub(r"(anthropic\.claude-.+)-v\d+$", r"\1", text)  # Bedrock's newer ids have no colon
    text = re.sub(r"^(?:apac|au|ca|eu|global|jp|us|us-gov)\.", "", text)
    date = None
    if dated := re.search(r"(?:[@-]\d{8}|-\d{4}-\d\d-\d\d)$", text):
        text, date = text[: dated.start()], re.sub(r"\D", "", dated[0])
    vendor, dot, rest = text.partition(".")
    return _ModelName((rest if dot and vendor in _VENDORS else text).replace(".", "-"), date)


def _family(model_id: str) -> str | None:
    if model_id in _ALIASES or model_id.startswith("claude-"):
        return next((part for part in model_id.split("-") if part in _ALIASES), None)
    return None


def same_model(first: str, second: str) -> bool:
    if first == second:
        return True
    a, b = _reduce(first), _reduce(second)
    if not re.search("[a-z0-9]", a.id):
        return False
    if "/" not in a.id + b.id and (a.id in _ALIASES or b.id in _ALIASES):
        return _family(a.id) == _family(b.id)
    return a.id == b.id and (a.date == b.date or None in (a.date, b.date))


def maker(name: str) -> str | None:
    model = _reduce(name).id.rpartition("/")[2]
    return next((vendor for vendor, pattern in _MAKERS.items() if re.match(pattern, model)), None)
