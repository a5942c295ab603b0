"""A provider on loopback for the real SDKs: Anthropic's and OpenAI's calls and batches, Bedrock and Vertex.

It gives the verdict that a finding's text asks for: `[same 3]` is the same point as a thread with `[topic 3]`,
`[near 3]` is related to it, and all else is unrelated. A finding is rated as its tag says, such as `[useful]`, or else
wrong. Asked for points, it groups the findings that share a tag, `[point 3]` or `[same 3]`, and leaves each other one
alone. A test spoils replies by setting `script`.
"""

import email
import json
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PRICES = {"price_in": 4, "price_out": 20}


@dataclass
class Says:
    """A reply. `text=None` is the right verdict."""

    text: str | None = None
    stop: str = "end_turn"
    tokens: int = 40
    thinking: int = 0
    model: str | None = None
    hang: bool = False
    region: str | None = None
    edit: object = None  # changes the body of a chat completion
    drop: bool = False  # billed, but the connection closes before the reply


@dataclass
class Fails:
    status: int
    kind: str = "api_error"
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    body: object = None  # in place of Anthropic's shape


def verdict(prompt):
    topics = re.findall(r"\[topic (\d+)\]", prompt)
    if any(f"[same {topic}]" in prompt for topic in topics):
        return "same point"
    return "related" if any(f"[near {topic}]" in prompt for topic in topics) else "unrelated"


def rating(text):
    return [*re.findall(r"\[(useful|trivial|repeat|unsure)\]", text), "wrong"][0]


def right_points(prompt):
    groups = {}
    for one in (json.loads(line)["finding"] for line in prompt.split("\n")):
        tag = re.search(r"\[((?:point|same) \d+)\]", one["text"])
        groups.setdefault(tag[1] if tag else f"finding {one['n']}", []).append(one["n"])
    return {"points": [{"title": title, "findings": numbers} for title, numbers in groups.items()]}


def asks_for_points(request):
    """Only the schema tells it from a rater's request."""
    form = request.get("output_config", {}).get("format") or request.get("response_format", {}).get("json_schema", {})
    return "points" in form.get("schema", {}).get("properties", ())


def right_reply(prompt):
    lines = [(line, *json.loads(line).popitem()) for line in prompt.split("\n")]
    if all(side != "thread" for _, side, _ in lines):
        findings = [one for _, side, one in lines if side == "finding"]
        return {"findings": [{"n": one["n"], "reason": "Scripted.", "rating": rating(one["text"])} for one in findings]}
    if "n" not in lines[0][2]:
        return {"reason": "Scripted.", "label": verdict(prompt)}
    threads, findings = (
        {one["n"]: line for line, side, one in lines if side == name} for name in ("thread", "finding")
    )

    def those(thread, label):
        return [n for n, finding in findings.items() if verdict(thread + finding) == label]

    answers = [
        {"n": n, "reason": "Scripted.", "same_point": those(thread, "same point"), "related": those(thread, "related")}
        for n, thread in threads.items()
    ]
    return {"threads": answers}


class Provider(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.latency = latency
        self.script = lambda prompt, number: None  # `number` counts the calls from 1
        self.on_submit = lambda: None  # a Fails here is answered after the batch has been made
        self.batches_end = True
        self.short_downloads = 0  # so many of the next downloads of results end after their first line
        self.requests, self.answered, self.batches = [], [], {}
        self.files, self.paths, self.headers = {}, [], {}
        self.on_validate = lambda requests: None  # an error here fails one of OpenAI's batches before it runs
        self.billed = 0.0
        self.in_flight = self.peak = 0
        self.lock, self.wake = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.wake.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Tests kill their clients."""

    @property
    def prompts(self):
        return [_prompt(request) for request in self.requests]

    def take(self):
        prompts, self.requests = self.prompts, []
        return prompts

    def respond(self, request, discount=1.0):
        """Returns what the script chose, and the message in Anthropic's shape."""
        prompt = _prompt(request)
        with self.lock:
            self.requests.append(request)
            action = self.script(prompt, len(self.requests)) or Says()
        if isinstance(action, Fails):
            return action, action.body or {"type": "error", "error": {"type": action.kind, "message": action.message}}
        read = len(json.dumps(request)) // 4
        with self.lock:
            self.billed += discount * (read * PRICES["price_in"] + action.tokens * PRICES["price_out"]) / 1e6
        reply = right_points if asks_for_points(request) else right_reply
        text = json.dumps(reply(prompt)) if action.text is None else action.text
        usage = {"input_tokens": read, "output_tokens": action.tokens, "inference_geo": action.region}
        return action, {
            "id": "msg",
            "type": "message",
            "role": "assistant",
            "model": action.model or request["model"],
            "content": [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}],
            "stop_reason": action.stop,
            "usage": {**usage, "output_tokens_details": {"thinking_tokens": action.thinking}},
        }

    def describe(self, name):
        if isinstance(batch := self.batches[name], dict):
            return batch if self.batches_end else {**batch, "status": "in_progress"}
        size, ended = len(self.batches[name]), self.batches_end
        counts = {
            "processing": size * (not ended),
            "succeeded": size * ended,
            "errored": 0,
            "canceled": 0,
            "expired": 0,
        }
        return {
            "id": name,
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts,
            "results_url": f"{self.url}/v1/messages/batches/{name}/results",
        }


def _prompt(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else content[0]["text"]


def _as_chat(message, action):
    read, finish = message["usage"]["input_tokens"], {"end_turn": "stop", "max_tokens": "length"}
    choice = {
        "message": {"content": message["content"][1]["text"]},
        "finish_reason": finish.get(action.stop, action.stop),
    }
    # Thinking shows only in the total, as on some compatible servers.
    usage = {"prompt_tokens": read, "completion_tokens": action.tokens - action.thinking}
    body = {"model": message["model"], "choices": [choice], "usage": {**usage, "total_tokens": read + action.tokens}}
    if action.edit:
        action.edit(body)
    return body


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _send(self, body, status=200, headers=()):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["content-length"]))
        self.server.paths.append(self.path)
        self.server.headers = self.headers
        if self.path.endswith("/files"):
            form = email.message_from_bytes(f"content-type: {self.headers['content-type']}\n\n".encode() + data)
            self._send({"id": self._keep(next(p for p in form.walk() if p.get_filename()).get_payload(decode=True))})
        elif "/messages/batches" in self.path:
            self._submit(json.loads(data)["requests"])
        elif self.path.endswith("/batches"):
            self._submit_file(json.loads(data))
        else:
            self._call({"model": "named-in-the-path", **json.loads(data)})

    def _keep(self, data):
        name = f"file-{uuid.uuid4().hex}"
        self.server.files[name] = data
        return name

    def _made(self, batch):
        with self.server.lock:
            name = f"batch{len(self.server.batches)}"
            self.server.batches[name] = {**batch, "id": name} if isinstance(batch, dict) else batch
        failure = self.server.on_submit()
        self._send(self.server.describe(name), failure.status if failure else 200)

    def _submit_file(self, request):
        lines = list(map(json.loads, self.server.files[request["input_file_id"]].splitlines()))
        if error := self.server.on_validate(lines):
            self._made({**request, "status": "failed", "errors": {"data": [error]}})
            return
        files, status = {"output_file_id": [], "error_file_id": []}, "completed"
        for line in reversed(lines):
            action, body = self.server.respond(line["body"], discount=0.5)
            if isinstance(action, Says):
                result = {"response": {"status_code": 200, "body": _as_chat(body, action)}}
            elif action.kind in ("expired", "canceled"):
                status = action.kind.replace("canceled", "cancelled")
                result = {"response": None, "error": {"code": f"batch_{status}", "message": "not run"}}
            else:
                result = {"response": {"status_code": action.status, "body": body}}
            files["output_file_id" if isinstance(action, Says) else "error_file_id"].append({**line, **result})
        kept = {key: self._keep("\n".join(map(json.dumps, found)).encode()) for key, found in files.items() if found}
        self._made({**request, "status": status, **kept})

    def _call(self, request):
        server = self.server
        action, body = server.respond(request)
        if isinstance(action, Fails):
            self._send(body, action.status, action.headers)
            return
        with server.lock:
            server.in_flight += 1
            server.peak = max(server.peak, server.in_flight)
        server.wake.wait(60 if action.hang else 0)
        time.sleep(server.latency)
        with server.lock:
            server.in_flight -= 1
        self.close_connection = action.drop
        if not action.drop:
            self._send(_as_chat(body, action) if "/chat/" in self.path else body)
            server.answered.append((time.monotonic(), _prompt(request), action))

    def _submit(self, requests):
        server, results = self.server, []
        for one in reversed(requests):
            action, body = server.respond(one["params"], discount=0.5)
            result = {"type": "succeeded", "message": body}
            if isinstance(action, Fails):
                result = (
                    {"type": action.kind}
                    if action.kind in ("expired", "canceled")
                    else {"type": "errored", "error": body}
                )
            results.append({"custom_id": one["custom_id"], "result": result})
        self._made(results)

    def do_DELETE(self):
        name = self.path.rpartition("/")[2]
        self._send({"id": name, "deleted": bool(self.server.files.pop(name))})

    def _download(self, text):
        self.server.short_downloads -= 1
        return text.partition("\n")[0] if self.server.short_downloads >= 0 else text

    def do_GET(self):
        server = self.server
        name, _, results = self.path.partition("?")[0].partition("/batches")[2].strip("/").partition("/")
        if "/files/" in self.path:
            content = server.files.get(self.path.split("/")[-2])
            self._send(*(("No such file", 404) if content is None else (self._download(content.decode()),)))
        elif not name:
            self._send({"data": [server.describe(one) for one in list(server.batches)[::-1]], "has_more": False})
        elif name not in server.batches:
            self._send({"error": {"type": "not_found_error", "message": name}}, 404)
        else:
            lines = results and self._download("\n".join(map(json.dumps, server.batches[name])))
            self._send(lines if results else server.describe(name))
