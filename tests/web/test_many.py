"""Many games at once: none waits for another, and watchers sleep until there is news."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from calling import call, change
from support import SKIRMISH

import kwdsl


@pytest.fixture(autouse=True)
def small_game(site):
    shutil.copytree(SKIRMISH, site.folder / "skirmish")


def statuses(stream):
    return (json.loads(line.removeprefix("data:")) for line in stream.iter_lines() if line.startswith("data:"))


def watching(site, seat):
    return site.http.stream("POST", "v1/watch", json={"seat": seat}, timeout=30)


def test_calls_that_never_end_hold_up_no_other_seat_and_no_bot(site, monkeypatch):
    """There are more of them than a web server's usual pool has threads."""
    stuck, other = site.create("skirmish"), site.create("skirmish", players={"blue": "bot"}).here
    begun, release, why = threading.Event(), threading.Event(), kwdsl.Game.why
    monkeypatch.setattr(kwdsl.Game, "why", lambda *args: (begun.set(), release.wait(), why(*args))[-1])
    with ThreadPoolExecutor(50) as pool:
        try:
            slow = [
                pool.submit(site.http.post, "v1/why", json={"seat": stuck.here, "question": "turn"}) for _ in range(50)
            ]
            assert begun.wait(30)
            for name, seat in (("status", stuck.here), ("view", stuck.referee), ("view", other)):
                assert site.http.post(f"v1/{name}", json={"seat": seat}, timeout=30).status_code == 200
            with watching(site, other) as stream:
                events = statuses(stream)
                request = {"seat": other, "revision": next(events)["revision"], "action": "done"}
                site.http.post("v1/act", json=request, timeout=30)
                assert any(status["count"] > 1 for status in events)
        finally:
            release.set()
    assert {reply.result().status_code for reply in slow} == {200}


def test_a_watcher_makes_no_calls_while_nothing_changes(site, monkeypatch):
    seat, calls, answer = site.create("skirmish").here, [], site.service.call
    monkeypatch.setattr("kwdsl.web.streams.PING_SECONDS", 0.25)
    monkeypatch.setattr(site.service, "call", lambda name, request: calls.append(name) or answer(name, request))
    with watching(site, seat) as stream:
        lines = filter(None, stream.iter_lines())
        assert next(lines).startswith("data:")
        assert [next(lines) for _ in range(6)] == [": ping"] * 6
    assert len(calls) <= 3  # To admit it, to begin, and when the folder's watcher first sees its rule files.


def test_another_programs_move_reaches_the_watchers_and_the_bot(site, run):
    seats = site.create("skirmish", players={"blue": "bot"})
    with watching(site, seats.here) as stream:
        events = statuses(stream)
        assert next(events)["count"] == 0
        run("do", site.folder / seats.name, "done")
        assert any(status["count"] > 1 for status in events)


def test_a_bot_in_the_background_outlasts_a_record_that_is_in_use(site, monkeypatch):
    seats, write = site.create("skirmish"), site.service.store.storage.write

    def in_use(name, data, over):
        if name == seats.name:
            raise kwdsl.RecordError("This cannot be saved: Access is denied.")
        return write(name, data, over)

    with watching(site, seats.referee) as stream:
        events = statuses(stream)
        with monkeypatch.context() as patched:
            patched.setattr(site.service.store.storage, "write", in_use)
            call(site.service, "seats", seat=seats.referee, players={"red": "bot"})
            assert any("Access is denied" in status["halted"] for status in events)
        assert any(status["count"] and not status["halted"] for status in events)


def test_withdrawing_a_link_ends_its_stream_and_no_other(site):
    seats = site.create("skirmish", players={"blue": "link"})
    with watching(site, seats.sides["blue"]) as theirs, watching(site, seats.here) as mine:
        ended, going = statuses(theirs), statuses(mine)
        assert (next(ended)["count"], next(going)["count"]) == (0, 0)
        call(site.service, "seats", seat=seats.referee, players={"blue": "here"})
        change(site.service, "act", seats.here, action="done")
        assert list(ended) == []
        assert any(status["count"] == 1 for status in going)


def test_the_server_stops_while_it_is_watched(site):
    with watching(site, site.create("skirmish").here) as stream:
        events = statuses(stream)
        next(events)
        site.server.stop()
        assert list(events) == []
