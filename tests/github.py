"""A scripted GitHub on loopback, with the routes that a fetch uses. A test spoils its answers by setting `script`."""

import base64
import itertools
import json
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

REPO, TOKEN = "example/shop", "dummy-token-0123456789"
SOURCE = "".join(f"statement {number}\n" for number in range(1, 301))


def account(login, id=None):
    kind = "Bot" if login.endswith("[bot]") or login == "Copilot" else "User"
    return {"login": login, "id": id or zlib.crc32(login.encode()), "type": kind, "avatar_url": "unread"}


class PullRequest:
    """Its `records` are also what gh would save."""

    ids = itertools.count(1)

    def __init__(self, number, merged="2026-11-10", author="dana", author_id=None):
        self.number, self.url = number, f"https://api.github.example/repos/{REPO}/pulls/{number}"
        self.first, self.last = f"a{number}", f"z{number}"
        self.own = {"number": number, "url": self.url, "user": account(author, author_id), "head": {"sha": self.last}}
        self.own |= {"merged_at": merged and f"{merged}T23:59:00Z", "updated_at": f"{merged or '2026-11-10'}T23:59:30Z"}
        self.lists = {"pulls/comments": [], "pulls/reviews": [], "issues/comments": []}

    @property
    def records(self):
        return [self.own, *itertools.chain(*self.lists.values())]

    def _post(self, route, login, body, user_id=None, **more):
        self.lists[route].append({"id": next(self.ids), "user": account(login, user_id), "body": body, **more})
        return self.lists[route][-1]

    def comment(self, login, body, line=20, path="cart.py", up=0, down=0, **more):
        place = {"path": path, "line": line, "original_line": line, "diff_hunk": f"@@ -1 +1 @@\n+statement {line}"}
        place |= {"commit_id": self.last, "original_commit_id": self.first, "reactions": {"+1": up, "-1": down}}
        return self._post("pulls/comments", login, body, **{"pull_request_url": self.url, **place, **more})

    def reply(self, to, login, body, **more):
        return self.comment(login, body, in_reply_to_id=to["id"], **more)

    def review(self, login, body="", **more):
        known = {"pull_request_url": self.url, "state": "COMMENTED", "commit_id": self.first}
        return self._post("pulls/reviews", login, body, **known | more)

    def remark(self, login, body, **more):
        return self._post("issues/comments", login, body, issue_url=self.url.replace("/pulls/", "/issues/"), **more)


class GitHub(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.latency = f"http://127.0.0.1:{self.server_port}", latency
        self.pulls, self.files, self.requests = {}, {}, []
        self.script = lambda path, number: None  # a status, a message and headers, in place of the answer

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Tests kill their clients."""

    def pull(self, number, **more):
        """Its cart.py has line 20 mended in the last commit."""
        pull = self.pulls[number] = PullRequest(number, **more)
        self.files[pull.first, "cart.py"] = SOURCE.encode()
        self.files[pull.last, "cart.py"] = SOURCE.replace("statement 20\n", "mended\n").encode()
        return pull

    def take(self):
        requests, self.requests = self.requests, []
        return requests

    def answer(self, path, query):
        steps = unquote(path).removeprefix(f"/repos/{REPO}/").split("/")
        if steps == ["pulls"]:
            return sorted((pull.own for pull in self.pulls.values()), key=lambda own: own["updated_at"], reverse=True)
        if steps[0] in ("pulls", "issues"):
            return self.pulls[int(steps[1])].lists[f"{steps[0]}/{steps[2]}"]
        if (content := self.files.get((query.get("ref"), "/".join(steps[1:])))) is None:
            return None
        if len(content) > 1_000_000:
            return {"encoding": "none", "content": ""}
        return {"encoding": "base64", "content": base64.encodebytes(content).decode()}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _send(self, status, body, headers=()):
        body = {"message": body} if isinstance(body, str) else body
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        server.requests.append(self.path)
        query, scripted = dict(parse_qsl(address.query)), server.script(self.path, len(server.requests))
        time.sleep(server.latency)
        if scripted:
            self._send(*scripted)
        elif self.headers.get("x-github-api-version") != "2022-11-28":
            self._send(400, "Name the API's version")
        elif not self.headers.get("authorization", "").endswith(f" {TOKEN}"):
            self._send(401, f"Bad credentials: {self.headers.get('authorization')}")
        elif (found := server.answer(address.path, query)) is None:
            self._send(404, "Not Found")
        elif isinstance(found, list):
            size, page = int(query.get("per_page", 30)), int(query.get("page", 1))
            link = f'<{server.url}{address.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
            self._send(200, found[size * (page - 1) : size * page], {"link": link} if size * page < len(found) else {})
        else:
            self._send(200, found)


def busy_repository(github, pulls):
    """On each pull request one bot is thanked, and the other turned down. A person comments on every third."""
    for number in range(1, pulls + 1):
        pull = github.pull(number)
        thanked = pull.comment("sharp[bot]", f"[useful] [same 1] The total of order {number} drifts.", up=1)
        pull.reply(thanked, "dana", "@sharp Mended. @noisy missed it.")
        pull.comment("noisy[bot]", f"Rename the variable of order {number}.", line=200, up=1, down=2)
        pull.review("noisy[bot]", f"## Overview\n\nThis adds cart {number}. " + "It touches the totals. " * 40)
        if number % 3 == 0:
            pull.comment("eli", f"[topic 1] Order {number} is summed as floats.")
