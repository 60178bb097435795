"""`kwdsl.asgi.app` within a Starlette application. tests/installed has it under FastAPI, uvicorn and a browser."""

import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from support import SKIRMISH

import kwdsl
import kwdsl.asgi
from kwdsl.web.server import listen

PREFIX = "/workshop/our games/"


@contextmanager
def served(app, prefix="/"):
    """A client of a server on another thread, which gets no signals."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with listen("127.0.0.1", 0) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}{prefix}"
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def games(tmp_path):
    made = kwdsl.asgi.app(tmp_path / "new" / "games", rules=SKIRMISH, allow_origins=["https://friend.example"])
    yield made
    made.close()


@pytest.fixture
def http(games):
    nested = Mount("/workshop", routes=[Mount("/our games", games)])
    with served(Starlette(routes=[nested]), PREFIX) as client:
        yield client


def our_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith(("kwdsl", "bot_", "call_"))}


def wait_for_the_bot(count):
    deadline = time.monotonic() + 60
    while not count():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_it_answers_under_any_prefix_and_host_name(games, http):
    seat = games.create("skirmish", seed=1).sides["red"]
    reply = http.post("v1/view", json={"seat": seat}, headers={"Host": "club.example"})
    assert reply.json() == games.call("view", seat=seat)
    assert http.get(str(http.base_url).rstrip("/")).headers["Location"] == str(http.base_url)
    assert "frame-ancestors 'self' https://friend.example" in http.get("").headers["Content-Security-Policy"]
    assert http.get("openapi.json").json()["servers"] == [{"url": PREFIX.rstrip("/")}]


def test_only_the_host_starts_games_unless_anyone_may(games, http, tmp_path):
    assert http.post("v1/create", json={"game": "skirmish"}).status_code == 403
    name = http.post("v1/create", json={"game": "skirmish", "key": games.key}).json()["name"]
    assert [saved["name"] for saved in games.call("catalogue")["saved"]] == [name]
    assert http.post("workshop/v1/projects", json={}, headers={"Kwdsl-Key": games.key}).status_code == 405
    with served(kwdsl.asgi.app(tmp_path / "open", anyone_may_start=True)) as client:
        assert client.post("v1/catalogue", json={}).json()["saved"] is None


def test_it_knows_its_own_pages_behind_a_proxy_and_refuses_others(http):
    def asked(origin, site):
        return http.post("v1/status", json={}, headers={"Origin": origin, "Sec-Fetch-Site": site})

    assert asked("https://public.example", "same-origin").json()["error"] == "usage"
    assert asked("https://friend.example", "cross-site").headers["Access-Control-Allow-Origin"]
    assert "`allow_origins`" in asked("https://public.example", "same-site").json()["message"]


def test_bots_start_at_the_first_use_and_close_leaves_no_thread(tmp_path):
    others, games = our_threads(), kwdsl.asgi.app(tmp_path, rules=[SKIRMISH])
    assert our_threads() <= others
    for _ in range(2):
        with served(games) as client:  # Not mounted, it hears of the shutdown itself.
            seat = games.create("skirmish", players={"red": "bot"}).here
            wait_for_the_bot(lambda: client.post("v1/status", json={"seat": seat}).json()["count"])  # noqa: B023
        assert our_threads() <= others


def test_close_ends_the_event_streams(games, http):
    with http.stream("POST", "v1/watch", json={"seat": games.create("skirmish").here}) as stream:
        events = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(events)
        games.close()
        assert list(events) == []


def test_slips_are_named(games, tmp_path):
    with pytest.raises(kwdsl.asgi.Refusal, match="There is no side 'green'") as caught:
        games.create("skirmish", players={"green": "bot"})
    assert caught.value.failure.error == "usage"
    with pytest.raises(kwdsl.asgi.Refusal, match="There is no call 'craete'"):
        games.call("craete")
    for wrong, words in (
        ({"games": None}, "subclass of `kwdsl.asgi.Storage`"),
        ({"rules": [tmp_path / "lost"]}, "no such file"),
        ({"allow_origins": ["*"]}, "not an origin"),
    ):
        with pytest.raises(kwdsl.UsageError, match=words):
            kwdsl.asgi.app(**{"games": tmp_path / "unmade"} | wrong)
    assert not (tmp_path / "unmade").exists()
