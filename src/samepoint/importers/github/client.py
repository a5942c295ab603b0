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
from typing import Any, TypeVar

import gidgethub
import gidgethub.httpx
import httpx2
from gidgethub import sansio

from samepoint.errors import Refusal
from samepoint.records import Json

IN_FLIGHT = 4  # GitHub allows 100, and 900 requests a minute to one route
ATTEMPTS, FIRST_BACKOFF = 5, 1.0  # for a server's error, or no answer
RATE_LIMIT_ATTEMPTS = 6
LARGEST_FILE = 1_000_000  # bytes; GitHub sends no content beyond it

_TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
A_MINUTE, _OVER_AN_HOUR = 60.0, 3700.0
_API_VERSION = {"x-github-api-version": "2022-11-28"}  # served until March 2028; the next one drops fields

T = TypeVar("T")
_Response = tuple[int, Mapping[str, str], bytes]


class NoAnswer(Exception):
    """A request failed. `status` is None if no reply came, or one of the wrong shape."""

    def __init__(self, status: int | None, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail if status is None else f"HTTP {status}: {detail}")
        self.status, self.headers = status, headers or {}
        self.is_spent = self.headers.get("x-ratelimit-remaining") == "0"
        says_so = self.is_spent or "retry-after" in self.headers or re.search("(?i)rate limit|abuse", detail)
        self.is_a_limit = status == 429 or (status == 403 and bool(says_so))


class NoSuchFile(Exception):
    """Or the token may not read it: GitHub answers both alike."""


class Client(gidgethub.httpx.GitHubAPI):
    def __init__(self, http: httpx2.AsyncClient, address: str, variable: str, say: Callable[[str], None]) -> None:
        super().__init__(http, "samepoint", oauth_token=os.environ[variable].strip(), base_url=address)
        self.variable, self._say = variable, say
        self._resume_at = 0.0  # one refusal holds back every request, since GitHub bans those who go on
        self._turn: contextlib.AbstractAsyncContextManager[object] = contextlib.nullcontext()
        self._one_at_a_time = asyncio.Lock()

    async def records(self, route: str | None) -> AsyncIterator[Json]:
        while route:
            page, route = await self._get(route, {}, _records)
            for record in page:
                yield record

    async def file_at(self, repository: str, path: str, commit: str) -> str | None:
        """None for one that is binary or huge."""
        route = f"/repos/{repository}/contents{{/path*}}{{?ref}}"
        try:
            content, _ = await self._get(route, {"path": path.split("/"), "ref": commit}, _content)
        except NoAnswer as trouble:
            if trouble.status in (404, 410, 422):
                raise NoSuchFile from None
            if trouble.status == 413 or re.search(r"too.large|up to \d+ ?MB", str(trouble)):
                return None
            raise
        if content is None or len(content) > LARGEST_FILE or b"\0" in content:
            return None
        return self._redacted(content).decode(errors="replace")

    async def _get(self, route: str, values: dict[str, Any], read: Callable[[Any], T]) -> tuple[T, str | None]:
        """What `read` makes of the reply, and the next page's address."""
        failures = limits = 0
        while True:
            try:
                data, next_page, _ = await self._make_request("GET", route, values, b"", sansio.accept_format())
                return read(data), next_page
            except httpx2.HTTPError as error:  # its text can quote a header, so only its class is named
                trouble = NoAnswer(None, type(error).__name__)
            except (LookupError, TypeError, ValueError, OverflowError, gidgethub.GitHubException):
                trouble = NoAnswer(None, "an answer that is not as GitHub's API gives it")
            except NoAnswer as refusal:
                trouble = refusal
            if trouble.is_a_limit and (limits := limits + 1) < RATE_LIMIT_ATTEMPTS:
                self._turn = self._turn if trouble.is_spent else self._one_at_a_time
                self._pause(_rate_limit_wait(trouble, limits))
            elif (trouble.status or 500) >= 500 and (failures := failures + 1) < ATTEMPTS:
                await asyncio.sleep(FIRST_BACKOFF * 2 ** (failures - 1))
            else:
                raise trouble

    async def _request(self, method: str, url: str, headers: Mapping[str, str], body: bytes = b"") -> _Response:
        await self._resumption()
        async with self._turn:
            await self._resumption()  # the request before this one may have met the limit again
            status, answer_headers, content = await super()._request(method, url, {**headers, **_API_VERSION})
        if status >= 300:
            raise NoAnswer(status, _message(self._redacted(content)), answer_headers)
        return status, answer_headers, self._redacted(content)

    async def _resumption(self) -> None:
        while (left := self._resume_at - time.time()) > 0:
            await asyncio.sleep(left)

    def _pause(self, seconds: float) -> None:
        until = time.time() + seconds
        if until > self._resume_at + 2:
            when = f"{datetime.fromtimestamp(until).astimezone():%H:%M:%S %Z}"
            self._say(f"GitHub's rate limit is reached. Waiting until {when}; you can also stop, and run this again.")
        self._resume_at = max(self._resume_at, until)

    def _redacted(self, content: bytes) -> bytes:
        token = (self.oauth_token or "").encode()
        return content.replace(token, b"[token]") if len(token) >= 8 else content  # a shorter one may be a word


def _records(page: object) -> list[Json]:
    if not (isinstance(page, list) and all(isinstance(record, dict) for record in page)):
        raise TypeError
    return page


def _content(entry: Any) -> bytes | None:
    """None for a folder, a link, or a file too large to be sent."""
    if isinstance(entry, list) and entry:
        return None
    if entry["encoding" if "encoding" in entry else "type"] != "base64":
        return None
    return base64.b64decode("".join(str.split(entry["content"])), validate=True)


def _message(content: bytes) -> str:
    text = content[:2000].decode(errors="replace")
    stated = re.search(r'"message": *"((?:[^"\\]|\\.)*)', text)
    return " ".join((stated[1] if stated else re.sub("<[^>]*>", " ", text)).split())[:200].rstrip(".")


def _rate_limit_wait(trouble: NoAnswer, times: int) -> float:
    """In seconds, by GitHub's own rule: as long as it says, or else a minute and then ever longer."""
    seconds = math.nan
    with contextlib.suppress(KeyError, ValueError):
        if "retry-after" in trouble.headers:
            seconds = float(trouble.headers["retry-after"])
        elif trouble.is_spent:
            seconds = float(trouble.headers["x-ratelimit-reset"]) + 1 - time.time()
    return min(max(A_MINUTE * 2 ** (times - 1) if math.isnan(seconds) else seconds, FIRST_BACKOFF), _OVER_AN_HOUR)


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
        yield Client(http, str(address), variable, say)
