"""What the tests of the served pages share."""

import threading

import pytest
from conftest import wait_until
from waitress.server import create_server

from samepoint.core.again import report_again
from samepoint.desk.server import make_app

HOSTILE = '=1+1 </script><img src=x onerror="alert(1)"> {{ x }}'
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
screens = pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])


def serving(desk):
    """The page's address."""
    root = desk.store.folder.parents[1]

    def make_report():
        report_again(root, "samepoint")
        return root / "_judged/report.html"

    server = create_server(make_app(desk, "token", make_report), host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{server.effective_port}/token/"


def press(page, *keys):
    """As a person does: after a moment's reading."""
    for key in keys:
        wait_until(lambda: page.evaluate("!isBusy && performance.now() - shownAt > SETTLING_MS"))
        page.keyboard.press(key)
    wait_until(lambda: page.evaluate("!isBusy"))


def visit(page, batch, address=""):
    page.goto((batch.out / "report.html").as_uri() + address)


def cards(page):
    return page.locator(".view:visible article")


def tabs(page):
    return page.locator(".view:visible .tabs a")


def search(page, words):
    page.locator(".view:visible input").fill(words)
