"""The workshop's routes are the host's alone."""

import json

import pytest
from fastapi.testclient import TestClient

from kwdsl.service import Service
from kwdsl.web.app import make_app
from kwdsl.workshop import CALLS, Workshop
from kwdsl.workshop.calls import Call, Download, Opened


def client_of(service):
    return TestClient(make_app(service), base_url="http://localhost")


@pytest.mark.parametrize("trust", ["none", "new", "all"])
def test_every_call_needs_the_key_whatever_the_trust(tmp_path, trust):
    service = Service(tmp_path, trust=trust)
    game = Workshop(service).call("new_game", {"title": "Ours"}).id
    seats, http = service.call("create", {"game": game, "key": service.store.key}), client_of(service)
    for name in (*CALLS, "openapi.json"):
        for key in (None, "", seats.referee, seats.here):
            reply = http.post(f"/workshop/v1/{name}", json={}, headers={} if key is None else {"Kwdsl-Key": key})
            assert (reply.status_code, reply.json()["error"]) == (403, "denied")
    reply = http.post("/workshop/v1/projects", json={}, headers={"Kwdsl-Key": service.store.key})
    assert reply.json() == {"ids": ["ours"]}


def test_an_upload_has_its_own_limit(tmp_path, monkeypatch):
    def echo(shop, request, data):
        return Download(request.project.encode() + data[-3:])

    monkeypatch.setitem(CALLS, "echo", Call(echo, Opened, Download, 100_000))
    service = Service(tmp_path)
    http = client_of(service)
    more = {"params": {"request": json.dumps({"project": "p"})}, "headers": {"Kwdsl-Key": service.store.key}}
    assert http.post("/workshop/v1/echo", content=b"\xff" * 100_000, **more).content == b"p\xff\xff\xff"
    assert http.post("/workshop/v1/echo", content=b"\xff" * 100_001, **more).status_code == 413
