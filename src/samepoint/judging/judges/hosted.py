"""What the hosted judges share: sorting errors, doing without a schema, and keeping the key out of sight."""

import contextlib
import math
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from samepoint.judging.judges.base import RESULTS_GONE, WHOLE_BATCH, Failure, JudgeOptions, Reply, Usage
from samepoint.judging.limits import patience, reply_limit
from samepoint.judging.replies import Problem
from samepoint.judging.requests import Request

CONNECT_TIMEOUT = 10.0

_BILLING_CODE = re.compile(r"billing|insufficient_?quota|credit_?balance|spend_?limit|usage_?limit", re.I)
_BILLING_TEXT = re.compile(r"credit balance is too low|reached your specified", re.I)  # these come with no code
_FLAGGED = re.compile(r"content_?(filter|policy)|moderation|invalid_prompt|ResponsibleAIPolicy", re.I)
_NO_SCHEMA = re.compile(
    r"response_format|output_config(\.format|:)|json.?(schema|mode)|structured.output|\bschema", re.I
)
_CUT_OFF = re.compile(r"length|max_?(output_)?tokens|token_limit|context_window", re.I)
_REFUSED = re.compile(r"refus|filter|safety|guardrail|prohibited|blocklist|recitation|sensitive", re.I)
_UNFINISHED = re.compile(r"schema_enforcement_failed|pause_turn")
_CREDENTIAL_ERRORS = ("CredentialsError", "IdentityError", "RefreshError", "ProfileNotFound", "TokenRetrievalError")
_NEVER_SENT = ("ConnectError", "ConnectTimeout", "PoolTimeout", "UnsupportedProtocol", "LocalProtocolError")
_MAY_HAVE_RUN = (408, 502, 504, 524)
_STATUSES = {
    "invalid_request": 400,
    "authentication": 401,
    "permission": 403,
    "not_found": 404,
    "rate_limit": 429,
    "timeout": 504,
}

# By status: a pattern in the message, and what to do. The first that fits stops the run.
_WAYS_OUT = (
    (400, r"anthropic-workspace-id", "This key serves several workspaces: set ANTHROPIC_WORKSPACE_ID."),
    (
        400,
        r"max_completion_tokens.*(support|permit|unknown)|(support|unrecog|unknown).*max_completion_tokens",
        "This server knows the limit by its older name: set max_tokens_field=max_tokens.",
    ),
    (
        429,
        r"limit: 0(?![.\d]\d)",
        "The account has no quota for this model: change its plan, or the {duty}.",
    ),
    (401, "", "The key was not accepted: check {key}."),
    (403, "", "This key may not use that model: check its permissions."),
    (404, "", "The model or the address is unknown: check {duty.setting} and base_url."),
)


@dataclass(frozen=True)
class Sdk:
    key_name: str
    secrets: tuple[str | None, ...]

    def redact(self, text: str) -> str:
        for secret in self.secrets:
            # A short placeholder is also an ordinary word, which a reason may use.
            if secret and len(secret.strip()) >= 8:
                text = text.replace(secret.strip(), "[key]")
        return text

    def clean(self, reply: Reply) -> Reply:
        return replace(reply, text=self.redact(reply.text), model=reply.model and self.redact(reply.model))

    def no_key(self) -> Failure:
        return Failure("no API key", way_out=f"Set {self.key_name}, or {{duty.without_a_key}}.")

    @contextlib.contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except Failure:
            raise
        except Exception as error:  # neither SDK validates a reply, so a strange one can raise anything
            raise self._sort(error) from None

    def _sort(self, error: Any) -> Failure:
        name, cause = type(error).__name__, type(error.__cause__ or error).__name__
        if isinstance(getattr(error, "status_code", None), int) and name != "APIResponseValidationError":
            codes = f"{name} {getattr(error, 'error_code', '')}"
            return self.from_body(error.body, error.status_code, error.response.headers, codes)
        unresolved = re.search("authentication method|could not resolve (credentials|API token)", str(error), re.I)
        if unresolved or name.endswith(_CREDENTIAL_ERRORS) or cause.endswith(_CREDENTIAL_ERRORS):
            return self.no_key()
        # The text of a transport error can quote a header, so only classes are named.
        if cause in ("LocalProtocolError", "UnicodeEncodeError"):
            return Failure("the request could not be formed", way_out=f"Check {self.key_name} for stray characters.")
        return Failure(name, cause if cause != name else "", retryable=True, may_be_billed=cause not in _NEVER_SENT)

    def from_body(
        self, body: object, status: int | None = None, headers: Mapping[str, str] | None = None, codes: str = ""
    ) -> Failure:
        """With no status, as inside a 200 or a batch, the error is sorted by its own code."""
        error, headers = _unwrapped(body), headers or {}
        message = " ".join(self.redact(str(error.get("message") or "")).split())
        codes = " ".join([codes, *(str(error.get(key, "")) for key in ("type", "code", "status"))])
        status = status or _status_in(error, codes)
        about = error.get("metadata") if isinstance(error.get("metadata"), dict) else {}
        flagged = status < 500 and bool({"reasons", "flagged_input"} & set(about or ()) or _FLAGGED.search(codes))
        way_out = None if flagged else self._way_out(status, codes, message)
        by_status = status >= 500 or status in (408, 409, 429)
        transient = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), by_status)
        return Failure(
            kind=f"HTTP {status}",
            detail=message[:200].rstrip("."),
            status=status,
            retryable=transient and way_out is None,
            retry_after=_retry_after(headers, str(error)),
            may_be_billed=status in _MAY_HAVE_RUN,
            way_out=way_out,
            flagged=flagged,
            takes_no_schema=status in (400, 422) and not flagged and bool(_NO_SCHEMA.search(str(error))),
            takes_no_tier=status in (400, 422) and bool(re.search("(?i)service.?tier", str(error))),
        )

    def from_a_reply(self, error: object, has_begun: bool) -> Failure:
        """An error inside a 200. A model that had begun to write is billed, whatever the error says."""
        failure = self.from_body(error)
        return replace(failure, may_be_billed=failure.may_be_billed or has_begun)

    def _way_out(self, status: int, codes: str, message: str) -> str | None:
        if status == 402 or _BILLING_CODE.search(codes) or (status in (400, 429) and _BILLING_TEXT.search(message)):
            return "This is a billing stop: add credit or raise the account's limit, then run again."
        if "model_not_found" in codes:
            return "The model is unknown: check {duty.setting}."
        fitting = (text for code, words, text in _WAYS_OUT if code == status and re.search(words, message[:2000], re.I))
        return next((text.replace("{key}", self.key_name) for text in fitting), None)


class HostedJudge(ABC):
    """A server that refuses a JSON schema is asked without one for the rest of the run."""

    def __init__(self, client: Any, sdk: Sdk, options: JudgeOptions) -> None:
        self.client, self.sdk, self.options = client, sdk, options
        self.with_schema = True

    @abstractmethod
    async def call(self, request: Request) -> Reply: ...

    async def ask(self, request: Request) -> Reply:
        had_schema = self.with_schema
        try:
            with self.sdk.failures():
                return replace(self.sdk.clean(await self.call(request)), without_schema=not had_schema)
        except Failure as failure:
            if not (had_schema and failure.takes_no_schema):
                raise
        self.with_schema = False
        return await self.ask(request)  # the refusal was not billed

    def result(self, read: Callable[[], Reply]) -> Reply | Failure:
        """One result of a batch. A strange one must not lose the others."""
        try:
            with self.sdk.failures():
                return replace(self.sdk.clean(read()), without_schema=not self.with_schema)
        except Failure as failure:
            self.with_schema &= not failure.takes_no_schema
            return failure

    def limit(self, request: Request) -> int:
        return reply_limit(self.options.max_tokens, request.key)

    def timeout(self, request: Request) -> httpx2.Timeout:
        return httpx2.Timeout(patience(self.options.timeout, self.limit(request)), connect=CONNECT_TIMEOUT)

    async def aclose(self) -> None:
        await self.client.close()


def _unwrapped(body: Any) -> dict[str, Any]:
    """Google wraps an error in a list, most in `error`, and Bedrock in nothing."""
    if isinstance(body, list) and body:
        return _unwrapped(body[0])
    if isinstance(body, dict):
        return _unwrapped(body["error"]) if body.get("error") else body
    return {"message": body}


def _status_in(error: Mapping[str, Any], codes: str) -> int:
    stated = [str(error.get(key)) for key in ("code", "status", "status_code")]
    by_number = [int(one) for one in stated if re.fullmatch(r"[45]\d\d", one)]
    return [*by_number, *(status for word, status in _STATUSES.items() if word in codes), 500][0]


def no_result() -> Failure:
    """For a request that a finished batch has run, and that its results lack."""
    return Failure("the batch has ended with no result for it", may_be_billed=True)


def not_a_reply() -> Failure:
    return Failure("HTTP 200 without a reply", retryable=True, may_be_billed=True)


def client_options(options: JudgeOptions) -> dict[str, Any]:
    return {"max_retries": 0, "timeout": httpx2.Timeout(patience(options.timeout, 0), connect=CONNECT_TIMEOUT)}


def gone() -> dict[str, Reply | Failure]:
    """The results of a batch that the provider knows, and has dropped."""
    return {WHOLE_BATCH: Failure(RESULTS_GONE)}


def cancelled() -> Failure:
    """Someone meant to stop it, so it is not sent again unasked."""
    return Failure("the batch was cancelled at the provider", way_out="Run again to send what it left unanswered.")


def problem_of(stop_reason: object) -> Problem | None:
    """Servers have many words for a whole reply, so only the words for a spoilt one are known."""
    if _CUT_OFF.search(str(stop_reason)):
        return Problem.CUT_OFF
    if _UNFINISHED.search(str(stop_reason)):
        return Problem.NO_ANSWER
    return Problem.REFUSED if _REFUSED.search(str(stop_reason)) else None


def usage_of(read: object, written: object) -> Usage | None:
    """None where the server reports nothing usable: the cost is then unknown, not 0."""
    if isinstance(read, int) and isinstance(written, int) and read > 0 and written >= 0:
        return Usage(read, written)
    return None


def whole_number(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


def _retry_after(headers: Mapping[str, str], error: str) -> float | None:
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
        lambda: float(re.findall(r"retryDelay\W+([\d.]+)s", error)[0]),
    )
    for read in readings:
        with contextlib.suppress(LookupError, ValueError):
            seconds = read()
            return None if math.isnan(seconds) else max(seconds, 0.0)
    return None
