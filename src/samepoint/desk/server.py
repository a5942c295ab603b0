"""The labelling page on 127.0.0.1. It answers only at its token and under its own host name, and serves no file."""

import logging
import secrets
import signal
import threading
import webbrowser

import flask
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from waitress.server import create_server

from samepoint.desk.labeller import Change, Desk, Overtaken
from samepoint.errors import Refusal, describe
from samepoint.report.label_page import served_page
from samepoint.storage import files, stored
from samepoint.wording import count, show

HOST = "127.0.0.1"


def make_app(desk: Desk, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    # Another site can point its own name at 127.0.0.1, but cannot make the browser send ours.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=files.MAX_BYTES)

    @app.url_value_preprocessor
    def check_token(_: object, values: dict[str, str] | None) -> None:
        if values is not None and not secrets.compare_digest(values.pop("token").encode(), token.encode()):
            flask.abort(404)

    @app.get("/<token>/")
    def page() -> bytes:
        work = desk.work(flask.request.args.get("reviews", type=int))
        content = {**stored.plain(work), "answers": stored.plain(desk.answers())}
        return served_page(content, desk.file).encode("utf-8", "backslashreplace")

    @app.post("/<token>/answers")
    def record() -> ResponseReturnValue:
        desk.record(stored.parse(list[Change], flask.request.get_json()))
        return {"answers": stored.plain(desk.answers())}

    @app.post("/<token>/sheet")
    def load() -> ResponseReturnValue:
        said = desk.load(flask.request.args["name"], flask.request.get_data())
        return {"answers": stored.plain(desk.answers()), "message": said}

    @app.errorhandler(Overtaken)
    def overtaken(error: Overtaken) -> ResponseReturnValue:
        return {"answers": stored.plain(desk.answers()), "message": str(error)}, 409

    @app.errorhandler(Refusal)
    @app.errorhandler(OSError)
    def refused(error: Refusal | OSError) -> ResponseReturnValue:
        return {"message": describe(error).replace("run again", "answer again")}, 422

    @app.errorhandler(ValidationError)
    def malformed(_: ValidationError) -> ResponseReturnValue:
        return {"message": "The server could not read this answer. Reload the page."}, 400

    @app.after_request
    def keep_private(response: flask.Response) -> flask.Response:
        response.headers.update(
            {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Frame-Options": "DENY"}
        )
        return response

    return app


def serve(desk: Desk, port: int, opens_browser: bool) -> None:
    """Until Ctrl-C."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        # A request that waitress spooled to a full disk would fail with no word of why.
        server = create_server(make_app(desk, token), host=HOST, port=port, outbuf_overflow=2**30)
    except (OSError, OverflowError, ValueError) as error:
        raise Refusal(f"--port {port}: cannot be used ({error}). Give another, or 0 for any free one.") from None
    address = f"http://{HOST}:{server.effective_port}/{token}/"  # type: ignore[union-attr]
    lines = [
        f"Label at {address}",
        f"Each answer is saved to {desk.file} at once. Stop with Ctrl-C, then run the batch again.",
    ]
    if desk.stale:
        lines.append(
            f"{count(desk.stale, 'earlier label')} no longer fit the batch. The resheet target sets those aside."
        )
    for number in (signal.SIGINT, signal.SIGTERM):  # a shell starts a background job with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    show(lines)
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()
