"""What the two SDKs share: sorting their errors, and keeping the key out of all that is stored or shown."""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

from samepoint.judging.judges.base import Failure, Reply

CONNECT_TIMEOUT = 10.0
CUT_OFF = "the reply was cut off at max_tokens"
REFUSED = "the judge refused"

_BILLING_CODE = re.compile(r"billing|insufficient_?quota|credit_?balance|spend_?limit|usage_?limit", re.IGNORECASE)
_BILLING_TEXT = re.compile(
    r"credit balance is too low|reached your specified", re.IGNORECASE
)  # these come with no code
_NEVER_SENT = ("ConnectError", "ConnectTimeout", "PoolTimeout", "UnsupportedProtocol", "LocalProtocolError")
_MAY_HAVE_RUN = (408, 504, 524)


@dataclass(frozen=True)
class Sdk:
    key_variable: str
    secrets: tuple[str | None, ...]

    def redact(self, text: str) -> str:
        for secret in (os.environ.get(self.key_variable), *self.secrets):
            # A short placeholder is also an ordinary word, which a reason may use.
            if secret and len(secret.strip()) >= 8:
                text = text.replace(secret.strip(), "[key]")
        return text

    def clean(self, reply: Reply) -> Reply:
        return replace(reply, text=self.redact(reply.text), model=reply.model and self.redact(reply.model))

    def no_key(self) -> Failure:
        return Failure("no API key", way_out=f"Set {self.key_variable}, or use judge=local/minilm, which needs none.")

    @contextlib.contextmanager
    def failures(self) -> Iterator[None]:
        try:
            yield
        except Failure:
            raise
        except Exception as error:  # neither SDK validates a reply, so a strange one can raise anything
            raise self._sort(error) from None

    def _sort(self, error: Any) -> Failure:
        name = type(error).__name__
        if isinstance(getattr(error, "status_code", None), int) and name != "APIResponseValidationError":
            body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
            message = body.get("message") if isinstance(body, dict) else body
            codes = " ".join([name, *(str(getattr(error, key, "")) for key in ("type", "code", "error_code"))])
            return self.from_status(error.status_code, codes, str(message or ""), error.response.headers)
        if "authentication method" in str(error) or name.endswith(("CredentialsError", "IdentityError")):
            return self.no_key()
        # The text of a transport error can quote a header, so only classes are named.
        cause = type(error.__cause__ or error).__name__
        if cause in ("LocalProtocolError", "UnicodeEncodeError"):
            return Failure(
                "the request could not be formed", way_out=f"Check {self.key_variable} for stray characters."
            )
        return Failure(name, cause if cause != name else "", retryable=True, may_be_billed=cause not in _NEVER_SENT)

    def from_status(self, status: int, codes: str, message: str, headers: Mapping[str, str]) -> Failure:
        way_out = {
            401: f"The key was not accepted: check {self.key_variable}.",
            403: "This key may not use that model: check its permissions.",
            404: "The model or the address is unknown: check judge and base_url.",
        }.get(status)
        if "model_not_found" in codes:
            way_out = "The model is unknown: check judge."
        if status == 402 or _BILLING_CODE.search(codes) or (status in (400, 429) and _BILLING_TEXT.search(message)):
            way_out = "This is a billing stop: add credit or raise the account's limit, then run again."
        transient = (status >= 500 or status in (408, 409, 429)) and headers.get("x-should-retry") != "false"
        return Failure(
            kind=f"HTTP {status}",
            detail=" ".join(self.redact(message).split())[:200].rstrip("."),
            status=status,
            retryable=transient and way_out is None,
            retry_after=_retry_after(headers),
            may_be_billed=status in _MAY_HAVE_RUN,
            way_out=way_out,
        )


def not_a_reply() -> Failure:
    return Failure("HTTP 200 without a reply", retryable=True, may_be_billed=True)


def usage_of(tokens_in: object, tokens_out: object) -> tuple[int, int] | None:
    """None where the server reports nothing usable: the cost is then unknown, not 0."""
    if isinstance(tokens_in, int) and isinstance(tokens_out, int) and tokens_in > 0 and tokens_out >= 0:
        return tokens_in, tokens_out
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    readings = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        with contextlib.suppress(KeyError, ValueError):
            seconds: float = read()  # type: ignore[no-untyped-call]
            return None if math.isnan(seconds) else max(seconds, 0.0)
    return None
