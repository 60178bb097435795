"""Pages on other sites, and watching with `EventSource`. The names here are only header values."""

import json

import pytest

import kwdsl
from kwdsl.service import Service
from kwdsl.web.origins import origins_of

GUEST, STRANGER = "https://club.example", "https://club.example:8443"
ALLOWED = "Access-Control-Allow-Origin"
ASKING = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}


@pytest.fixture
def origins():
    return [GUEST, "http://localhost:5173"]


def framers(reply):
    return reply.headers["Content-Security-Policy"].partition("frame-ancestors ")[2]


def test_origins_are_spelled_as_a_browser_spells_them():
    typed = ["HTTPS://Club.Example/", "https://club.example:443", " http://localhost:5173", "http://[::1]:80"]
    assert origins_of(typed) == (GUEST, "http://localhost:5173", "http://[::1]")
    assert origins_of(GUEST) == (GUEST,)


@pytest.mark.parametrize(
    "typed",
    ["*", "https://*.example", "null", "club.example", f"{GUEST}/games", f"{GUEST}; img-src x", f"{GUEST}:99999"],
)
def test_what_is_not_an_origin_is_refused(typed):
    with pytest.raises(kwdsl.UsageError, match="is not an origin"):
        origins_of([typed])


def test_the_command_says_so_before_it_makes_anything(run, tmp_path):
    assert "with no `*`" in run("serve", "games", "--allow-origin", "*", status=2)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("origins", [[]])
def test_by_default_no_other_site_may_call_or_frame(site):
    asked = site.http.options("v1/catalogue", headers={"Origin": GUEST, **ASKING})
    assert (asked.status_code, ALLOWED in asked.headers) == (403, False) and "--allow-origin" in asked.text
    assert framers(site.http.get("")) == "'none'"


def test_a_named_site_may_call_and_frame_and_can_read_every_refusal(site, small_game):
    seat, guest = small_game().here, {"Origin": GUEST}
    asked = site.http.options("v1/act", headers=guest | ASKING)
    assert "POST" in asked.headers["Access-Control-Allow-Methods"]
    assert "content-type" in asked.headers["Access-Control-Allow-Headers"].lower()
    replies = [
        asked,
        site.http.get("api.js", headers=guest),
        site.http.post("v1/status", json={"seat": seat}, headers=guest),
        site.http.post("v1/status", json={}, headers=guest),
        site.http.post("v1/watch", json={"seat": "none"}, headers=guest),
        site.http.post("v1/act", json={"seat": seat, "revision": "old", "action": "done"}, headers=guest),
        site.http.post("v1/why", json={"question": "x" * 70_000}, headers=guest),
    ]
    assert [reply.status_code for reply in replies] == [204, 200, 200, 400, 403, 409, 413]
    assert {(reply.headers[ALLOWED], reply.headers["Vary"]) for reply in replies} == {(GUEST, "Origin")}
    assert framers(site.http.get("")) == f"{GUEST} http://localhost:5173"
    for origin in (STRANGER, "http://club.example", "null"):
        refused = site.http.post("v1/status", json={"seat": seat}, headers={"Origin": origin})
        assert (refused.status_code, ALLOWED in refused.headers) == (403, False)


def test_a_named_site_gets_nothing_of_the_workshop_even_with_the_key(site):
    keyed = {"Kwdsl-Key": site.service.store.key}
    assert site.http.post("workshop/v1/projects", json={}, headers=keyed).status_code == 200
    for reply in (
        site.http.options("workshop/v1/projects", headers={"Origin": GUEST, **ASKING}),
        site.http.post("workshop/v1/projects", json={}, headers={"Origin": GUEST, **keyed}),
        site.http.get("workshop/page.js", headers={"Origin": GUEST}),
    ):
        assert (reply.status_code, ALLOWED in reply.headers, framers(reply)) == (403, False, "'none'")


def test_a_ticket_watches_a_seat_until_it_is_withdrawn_and_does_nothing_else(site, small_game):
    seats = small_game()
    seat = seats.sides["red"]
    ticket = site.http.post("v1/ticket", json={"seat": seat}).json()["ticket"]
    assert Service(site.folder).store.token_for(ticket) == seat  # It outlives a restart.
    assert site.http.post("v1/view", json={"seat": ticket}).status_code == 403
    assert site.http.get("v1/watch", params={"ticket": seat}).status_code == 403
    assert "`ticket` call" in site.http.get("v1/watch", params={"seat": seat}).json()["message"]
    with site.http.stream("GET", "v1/watch", params={"ticket": ticket}, headers={"Origin": GUEST}) as stream:
        assert stream.headers[ALLOWED] == GUEST and stream.headers["Content-Type"].startswith("text/event-stream")
        events = (json.loads(line.removeprefix("data:")) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(events)["count"] == 0
        site.act(seat, "done")
        assert next(events)["count"] == 1
        site.service.call("seats", {"seat": seats.referee, "withdraw": [seat]})
        assert list(events) == []
    assert site.http.get("v1/watch", params={"ticket": ticket}).status_code == 403
