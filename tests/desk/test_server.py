"""The process behind the served pages: whom it answers, and what a kill leaves."""

import contextlib
import http.client
import json
import os
import random
import re
import signal
import subprocess
import threading
import urllib.error
import urllib.request

import pytest
from batches import filled_rows, read_table
from conftest import BIN, execute

from samepoint.desk.sheets import draw_sheet

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def test_a_port_that_cannot_be_is_refused(small):
    assert "0 to 65535" in execute([BIN / "samepoint", "label", small.root, "--port", "99999"], code=2).complaint


@contextlib.contextmanager
def started(batch):
    with subprocess.Popen(
        [BIN / "samepoint", "label", batch.root, "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def test_the_server_answers_only_at_its_token_and_its_own_name(judge, small):
    with started(small) as (server, address):
        assert DIRECT.open(address).status == 200 and judge(small)["calls"] == 4
        root = address.rsplit("/", 2)[0]
        for url, headers in [
            (address, {"Host": "example.org"}),
            *((one, {}) for one in (root, f"{root}/x/", f"{address}../draw.json")),
        ]:
            with pytest.raises(urllib.error.HTTPError):
                DIRECT.open(urllib.request.Request(url, headers=headers))
        server.send_signal(signal.SIGINT)
        assert server.wait(20) == 0


def test_a_kill_at_any_moment_loses_no_confirmed_answer(judge, small):
    """SERVER_KILLS=100 gives the figure in the docs."""
    judge.target(draw_sheet, small)
    rng, path, confirmed = random.Random(0), small.out / "labels/labels.tsv", 0
    notes = dict.fromkeys((row["id"] for row in read_table(small.out / "labels.tsv")), 0)

    def answer(number):
        return {"label": "related" if number else None, "note": str(number or "")}

    def send(address, id):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                change = json.dumps([{"id": id, "was": answer(notes[id]), "now": answer(notes[id] + 1)}]).encode()
                DIRECT.open(
                    urllib.request.Request(address + "answers", change, {"Content-Type": "application/json"})
                ).read()
                notes[id] += 1

    for _ in range(int(os.environ.get("SERVER_KILLS", 4))):
        with started(small) as (server, address):
            senders = [threading.Thread(target=send, args=(address, id)) for id in notes]
            threading.Timer(rng.uniform(0.05, 0.5), server.kill).start()
            for step in ("start", "join"):
                for sender in senders:
                    getattr(sender, step)()
        on_disk = dict.fromkeys(notes, 0) | {
            row.item: int(row.note) for row in (filled_rows(path) if path.exists() else ())
        }
        assert all(on_disk[id] - notes[id] in (0, 1) for id in notes)
        confirmed, notes = sum(notes.values()), notes | on_disk
    assert confirmed > 0
