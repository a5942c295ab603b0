"""GitHub's REST API, through gidgethub: with patience, and with the token kept to its address."""

import asyncio
import base64
import contextlib
import math
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from datetime import datetime

import gidgethub
import gidgethub.httpx
import httpx2

from samepoint.errors import Refusal

IN_FLIGHT = 4  # GitHub allows 100, and 900 requests a minute to one route
ATTEMPTS, FIRST_BACKOFF = 5, 1.0  # for a server's error, or no answer
RATE_LIMIT_ATTEMPTS = 10
LARGEST_FILE = 1_000_000  # bytes; GitHub sends no content beyond it

_TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_A_MINUTE, _OVER_AN_HOUR = 60.0, 3700.0

_Response = tuple[int, Mapping[str, str], bytes]


class NoAnswer(Exception):
    """A request failed, after its retries."""

    def __init__(self, status: int | None, detail: str) -> None:
        super().__init__(detail if status is None else f"HTTP {status}: {detail}")
        self.status = status


class Client(gidgethub.httpx.GitHubAPI):
    def __init__(self, http: httpx2.AsyncClient, address: str, variable: str, say: Callable[[str], None]) -> None:
        super().__init__(http, "samepoint", oauth_token=os.environ[variable].strip(), base_url=address)
        self.variable, self._say = variable, say
        self._slots = asyncio.Semaphore(IN_FLIGHT)
        self._resume_at = 0.0  # one refusal holds back every request, since GitHub bans those who go on

    async def _request(self, method: str, url: str, headers: Mapping[str, str], body: bytes = b"") -> _Response:
        failures = 0
        for _ in range(ATTEMPTS + RATE_LIMIT_ATTEMPTS):
            try:
                status, answer_headers, content = await self._once(method, url, headers)
            except httpx2.HTTPError as error:  # its text can quote a header, so only its class is named
                status, answer_headers, content = None, {}, type(error).__name__.encode()
            if status is not None and status < 300:
                return status, answer_headers, self._redacted(content)
            trouble = NoAnswer(status, _message(self._redacted(content)))
            if (seconds := _rate_limit_wait(trouble, answer_headers)) is not None:
                self._pause(seconds)
            elif (status is None or status >= 500) and (failures := failures + 1) < ATTEMPTS:
                await asyncio.sleep(FIRST_BACKOFF * 2 ** (failures - 1))
            else:
                break
        raise trouble

    async def _once(self, method: str, url: str, headers: Mapping[str, str]) -> _Response:
        async with self._slots:
            while (left := self._resume_at - time.time()) > 0:
                await asyncio.sleep(left)
            return await super()._request(method, url, headers)

    def _pause(self, seconds: float) -> None:
        until = time.time() + seconds
        if until > self._resume_at + 2:
            when = f"{datetime.fromtimestamp(until).astimezone():%H:%M:%S %Z}"
            self._say(f"GitHub's rate limit is reached. Waiting until {when}; you can also stop, and run this again.")
        self._resume_at = max(self._resume_at, until)

    def _redacted(self, content: bytes) -> bytes:
        token = (self.oauth_token or "").encode()
        return content.replace(token, b"[token]") if len(token) >= 8 else content  # a shorter one may be a word

    async def file_at(self, repository: str, path: str, commit: str) -> str | None:
        """None for one that is gone, binary or huge."""
        try:
            found = await self.getitem(
                f"/repos/{repository}/contents{{/path*}}{{?ref}}", {"path": path.split("/"), "ref": commit}
            )
        except NoAnswer as trouble:
            if trouble.status in (404, 410, 413, 422) or re.search(r"too.large|up to \d+ ?MB", str(trouble)):
                return None
            raise
        if not isinstance(found, dict) or found.get("encoding") != "base64":
            return None
        content = base64.b64decode(found.get("content") or "")
        if len(content) > LARGEST_FILE or b"\0" in content:
            return None
        return self._redacted(content).decode(errors="replace")


def _message(content: bytes) -> str:
    text = content[:2000].decode(errors="replace")
    stated = re.search(r'"message": *"((?:[^"\\]|\\.)*)', text)
    return " ".join((stated[1] if stated else re.sub("<[^>]*>", " ", text)).split())[:200].rstrip(".")


def _rate_limit_wait(trouble: NoAnswer, headers: Mapping[str, str]) -> float | None:
    """In seconds, by GitHub's own rule. None for another kind of trouble."""
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    is_limit = is_spent or "retry-after" in headers or re.search("rate limit|abuse", str(trouble), re.IGNORECASE)
    if trouble.status != 429 and not (trouble.status == 403 and is_limit):
        return None
    seconds = _A_MINUTE
    with contextlib.suppress(KeyError, ValueError):
        if "retry-after" in headers:
            seconds = float(headers["retry-after"])
        elif is_spent:
            seconds = float(headers["x-ratelimit-reset"]) + 1 - time.time()
    return _A_MINUTE if math.isnan(seconds) else min(max(seconds, FIRST_BACKOFF), _OVER_AN_HOUR)


def _address() -> httpx2.URL:
    with contextlib.suppress(httpx2.InvalidURL):
        address = httpx2.URL(os.environ.get("GITHUB_API_URL", "").strip() or "https://api.github.com")
        if address.scheme in ("http", "https") and address.host and not (address.userinfo or address.query):
            return address
    raise Refusal("GITHUB_API_URL is not a plain address. Give one such as https://github.example/api/v3, or unset it.")


def _token_variable() -> str:
    variable = next((name for name in _TOKEN_VARIABLES if os.environ.get(name, "").strip()), None)
    if variable is None:
        raise Refusal("--repo needs a token. Set GH_TOKEN or GITHUB_TOKEN, as with `export GH_TOKEN=$(gh auth token)`.")
    if not re.fullmatch(r"[!-~]+", os.environ[variable].strip()):
        raise Refusal(f"{variable} holds a space or another stray character. Set it to the token alone.")
    return variable


@contextlib.asynccontextmanager
async def connect(say: Callable[[str], None]) -> AsyncIterator[Client]:
    address, variable = _address(), _token_variable()

    async def refuse_other_addresses(request: httpx2.Request) -> None:
        """A redirect or a link to the next page could lead anywhere."""
        url = request.url
        if (url.scheme, url.host, url.port) != (address.scheme, address.host, address.port):
            raise Refusal(f"{address} points on to {url.host}, which does not get the token. Check GITHUB_API_URL.")

    hooks = {"request": [refuse_other_addresses]}
    async with httpx2.AsyncClient(timeout=60, follow_redirects=True, event_hooks=hooks) as http:
        try:
            yield Client(http, str(address), variable, say)
        except gidgethub.GitHubException as error:
            raise Refusal(f"{address}: {error}. Run the same command to go on.") from None
