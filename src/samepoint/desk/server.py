"""A desk's page on 127.0.0.1. It answers only at its token and under its own host name, and serves no other file."""

import contextlib
import logging
import secrets
import signal
import threading
import webbrowser
from collections.abc import Callable, Sequence
from pathlib import Path

import flask
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from waitress.server import create_server

from samepoint.desk.desk import Amendment, Desk, Overtaken
from samepoint.errors import Refusal, Stopped, describe
from samepoint.labelling.answers import Voice
from samepoint.records import Json
from samepoint.report.label_page import same_person_page, served_page, who_page
from samepoint.storage import files, stored
from samepoint.wording import show

HOST = "127.0.0.1"


class _Nameless(Refusal):
    """The page must first ask who is there."""


def make_app(desk: Desk, token: str, make_report: Callable[[], Path]) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    # Another site can point its own name at 127.0.0.1, but cannot make the browser send ours.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=files.MAX_BYTES)

    def who() -> Voice:
        if voice := desk.who(flask.request.args.get("who")):
            return voice
        raise _Nameless("Several people answer here. Reload the page, and say who you are.")

    def depth() -> int | None:
        return flask.request.args.get("depth", type=int)

    def state(voice: Voice) -> Json:
        standing = stored.plain(desk.standing(depth()))
        return {**stored.plain(desk.given(voice)), "standing": standing, "notice": desk.about_changes(voice)}

    @app.url_value_preprocessor
    def check_token(_: object, values: dict[str, str] | None) -> None:
        if values is not None and not secrets.compare_digest(values.pop("token").encode(), token.encode()):
            flask.abort(404)

    @app.get("/<token>/")
    def page() -> ResponseReturnValue:
        try:
            voice = who()
        except Refusal as error:
            mistake = None if isinstance(error, _Nameless) else str(error)
            return _encoded(who_page(desk.store, mistake))
        if "new" not in flask.request.args and (nameless := desk.nameless_answers(voice)):
            return _encoded(same_person_page(desk.store, voice, nameless))
        content = {"items": list(map(stored.plain, desk.items(voice, depth()))), "depth": depth() or 0} | state(voice)
        return _encoded(served_page(content, desk.store, voice))

    @app.get("/<token>/report")
    def report() -> ResponseReturnValue:
        return make_report().read_bytes()

    @app.post("/<token>/answers")
    def record() -> ResponseReturnValue:
        desk.record(who(), stored.parse(list[Amendment], flask.request.get_json()))
        return state(who())

    @app.post("/<token>/sheet")
    def load() -> ResponseReturnValue:
        said = desk.load(who(), flask.request.args["name"], flask.request.get_data())
        return state(who()) | {"message": said}

    @app.errorhandler(Overtaken)
    def overtaken(error: Overtaken) -> ResponseReturnValue:
        return state(who()) | {"message": str(error)}, 409

    @app.errorhandler(Refusal)
    @app.errorhandler(Stopped)
    @app.errorhandler(OSError)
    def refused(error: Refusal | Stopped | OSError) -> ResponseReturnValue:
        return _failure(describe(error).replace("run again", "try again"), 422)

    @app.errorhandler(ValidationError)
    def malformed(_: ValidationError) -> ResponseReturnValue:
        return _failure("The server could not read this answer. Reload the page.", 400)

    @app.errorhandler(404)
    def elsewhere(_: Exception) -> ResponseReturnValue:
        way_out = "Open the one that it printed last; earlier answers are safe."
        return _failure(f"This is not samepoint's address, which changes each time that it starts. {way_out}", 404)

    @app.after_request
    def keep_private(response: flask.Response) -> flask.Response:
        response.headers.update(
            {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Frame-Options": "DENY"}
        )
        return response

    return app


def _encoded(page: str) -> bytes:
    return page.encode("utf-8", "backslashreplace")


def _failure(message: str, status: int) -> ResponseReturnValue:
    """Text for a person who opened the address, and JSON for the page's script."""
    if flask.request.method == "GET":
        return flask.Response(_encoded(message), status, mimetype="text/plain")
    return {"message": message}, status


def serve(
    desk: Desk, port: int, opens_browser: bool, notes: Sequence[str], make_report: Callable[[], Path]
) -> list[str]:
    """Until Ctrl-C. Returns the lines to end with."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        # A request that waitress spooled to a full disk would fail with no word of why.
        server = create_server(make_app(desk, token, make_report), host=HOST, port=port, outbuf_overflow=2**30)
    except (OSError, ValueError) as error:
        raise Refusal(f"--port {port}: cannot be used ({error}). Give another, or 0 for any free one.") from None
    address = f"http://{HOST}:{server.effective_port}/{token}/"  # type: ignore[union-attr]
    voice = desk.who(None)
    destination = desk.store.file_of(voice) if voice else desk.store.folder
    lines = [
        f"Open {address}",
        f"Each answer is saved to {destination} at once. Stop with Ctrl-C to see the new figures.",
        *notes,
        desk.about_changes(None),
    ]
    for number in (signal.SIGINT, signal.SIGTERM):  # a shell starts a background job with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        show(list(filter(None, lines)))
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()
    return ["", "Stopped. Every answer is saved.", *filter(None, [desk.about_changes(None)])]
