"""The HTTP transport: its document, its guards, its pushes, and a server that is killed."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support import ROOT, SKIRMISH
from typer.testing import CliRunner

from kwdsl.cli.app import app
from kwdsl.service import CALLS


@pytest.fixture
def seat(site):
    site.service.rulebooks.places.append(SKIRMISH)
    return site.create("skirmish").here


def act(http, seat, action, revision=None):
    revision = revision or http.post("v1/status", json={"seat": seat}).json()["revision"]
    return http.post("v1/act", json={"seat": seat, "revision": revision, "action": action})


def test_the_openapi_document_and_the_manual_hold_every_call(site):
    paths = site.http.get("openapi.json").json()["paths"]
    assert set(paths) == {f"/v1/{name}" for name in (*CALLS, "watch")}
    reply = paths["/v1/why"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    assert reply["$ref"].removesuffix("-Output") == "#/components/schemas/Explanation"
    manual = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
    assert [name for name in CALLS if f"| `{name}` |" not in manual] == []


def test_of_many_submissions_for_one_position_one_is_taken(site, seat):
    revision = site.http.post("v1/status", json={"seat": seat}).json()["revision"]
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: act(site.http, seat, "done", revision), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200, *[409] * 5]
    assert site.game(seat).actions == ("done",)


def test_a_seat_is_not_told_the_hosts_folders(site, seat):
    replies = [site.http.post("v1/rules", json={"seat": seat}), act(site.http, seat, "move Able to 0404")]
    assert [('"file":"game.kw"' in reply.text, str(ROOT) in reply.text) for reply in replies] == [(True, False)] * 2


def test_nor_by_a_fault_in_the_rules_or_the_record(site):
    rules = 'rule H1 "Odd."\n    after move: fix share = 1 / (turn - 1)\n'
    (site.folder / "odd.kw").write_text(f'variant "Odd" of "{SKIRMISH}"\n{rules}')
    made = site.http.post("v1/create", json={"game": "odd.kw"}).json()
    seat = made["sides"]["red"]
    choices = site.http.post("v1/choices", json={"seat": seat, "text": "move Able"}).json()["choices"]
    faulty = act(site.http, seat, choices[-1]["text"])
    (site.folder / made["name"]).write_text("{}")
    damaged = site.http.post("v1/status", json={"seat": seat})
    assert faulty.json()["message"].startswith("odd.kw:3:") and damaged.json()["message"].startswith(made["name"])
    assert str(site.folder) not in faulty.text + damaged.text


def test_changes_are_pushed(site, seat):
    with site.http.stream("POST", "v1/watch", json={"seat": seat}) as stream:
        events = (json.loads(line.removeprefix("data:")) for line in stream.iter_lines() if line)
        assert next(events)["count"] == 0
        act(site.http, seat, "done")
        assert next(events)["count"] == 1


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ({"json": {}, "headers": {"Host": "other.example"}}, 403, "--name"),
        ({"json": {}, "headers": {"Origin": "http://other.example"}}, 403, "another site"),
        ({"json": {}, "headers": {"Origin": "null"}}, 403, "another site"),
        ({"json": {"game": "x" * 70_000}}, 413, "64,000 bytes"),
        ({"content": [b" " * 40_000] * 2}, 413, "64,000 bytes"),
        ({"content": b"{", "headers": {"Content-Type": "application/json"}}, 400, "JSON"),
        ({"content": b"\xff\xfe\xfd", "headers": {"Content-Type": "application/json"}}, 400, "body"),
        ({"content": rb'{"game": "\ud800"}', "headers": {"Content-Type": "application/json"}}, 400, "`game`"),
        ({"json": {"game": "ebb-and-flow", "colour": 1}}, 400, "`colour`"),
        ({"json": {"game": str(SKIRMISH)}}, 400, "No game or variant"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(site, request_, status, words):
    reply = site.http.post("v1/create", **request_)
    assert reply.status_code == status and words in reply.json()["message"]
    assert list(site.folder.glob("*.json")) == []


def test_a_newcomers_slips_are_named(site):
    form = site.http.post("v1/create", data={"game": "ebb-and-flow"})
    for reply, words in (
        (form, "Content-Type: application/json"),
        (site.http.post("v1/craete", json={}), "There is no call 'craete'"),
        (site.http.get("v1/catalogue"), "made with POST"),
        (site.http.post("create", json={}), "v1/NAME"),
        (site.http.post("v1/create", content="{game}", headers={"Content-Type": "application/json"}), "is not JSON"),
    ):
        assert (reply.status_code, words in reply.json()["message"]) == (400, True)
    assert "not the name of a side" in site.http.post("v1/view", json={"seat": "communist"}).json()["message"]


def test_only_the_tables_own_files_are_served(site, seat):
    page = site.http.get("")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    for path in ("%2e%2e/app.py", "..%2fapp.py", ".kwdsl/key", "skirmish-1.json"):
        assert site.http.get(path).status_code == 404


def test_a_game_and_its_seats_survive_a_kill(tmp_path):
    def started():
        code = "import kwdsl.cli; kwdsl.cli.main()"
        command = [sys.executable, "-c", code, "serve", tmp_path, "--rules", SKIRMISH, "--port", "0", "--no-browser"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONPATH": ROOT})
        url, key = re.search(r"(http://127\.0\.0\.1:\d+/)#key=(\S+)", process.stdout.readline()).groups()
        return process, httpx.Client(base_url=url, trust_env=False, timeout=120), key

    process, http, key = started()
    with process, http:
        try:
            seats = http.post("v1/create", json={"game": "skirmish"}).json()
            revision = act(http, seats["here"], "done").json()["revision"]
        finally:
            process.kill()
    process, http, _ = started()
    with process, http:
        try:
            assert act(http, seats["sides"]["blue"], "done", revision).json()["count"] == 2
            saved = http.post("v1/catalogue", json={"key": key}).json()["saved"]
            assert [(one["name"], one["referee"]) for one in saved] == [(seats["name"], seats["referee"])]
        finally:
            process.kill()


def test_a_port_in_use_is_reported(site):
    result = CliRunner().invoke(app, ["serve", str(site.folder), "--port", site.url.rpartition(":")[2].strip("/")])
    assert result.exit_code == 2 and "Try another --host or --port" in result.output
