"""The examples of docs/embedding.md, run against the wheel."""

import os
import re
import signal
import sqlite3
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from support import ROOT, SKIRMISH

import kwdsl

EXAMPLES = ROOT / "examples" / "embedding"
PATIENT = {"timeout": 60_000}


def address(process):
    """The first that a server prints."""
    lines = []
    for line in process.stdout:
        if found := re.search(r"http://127\.0\.0\.1:\d+", line):
            return found[0]
        lines.append(line)
    pytest.fail("".join(lines))


@contextmanager
def page_in(browser):
    """A console error fails the test."""
    with browser.new_context(reduced_motion="reduce") as context:
        context.add_init_script("try { localStorage.setItem('kwdsl.pace', 0) } catch {}")
        page, errors = context.new_page(), []
        page.set_default_timeout(PATIENT["timeout"])
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.location["url"]))
        yield page
        assert [error for error in errors if not error.endswith("/favicon.ico")] == []


def stored(database, query):
    with closing(sqlite3.connect(database)) as db:
        (record,) = db.execute(query).fetchone()
    return kwdsl.Game.loads(record)


def test_the_chat_bot_plays_with_a_new_process_for_each_message(installed, tmp_path):
    def say(user, message):
        return installed.python(EXAMPLES / "chat.py", "chat.db", "#war", user, message, cwd=tmp_path)

    assert "Skirmish has begun" in say("ann", "new skirmish")
    assert "Red?" in say("ann", "join red")
    say("ann", "bot blue")
    assert "Forbidden by rule" in say("ann", "move Yoke to 0404")
    answer = say("ann", "done")
    game = stored(tmp_path / "chat.db", "SELECT record FROM games")
    assert game.actions[0] == "done" and "blue" in {entry.actor for entry in game.log("red")}
    assert answer.splitlines()[-1] == game.state.decision.prompt and game.state.actor == "red"
    assert os.listdir(tmp_path) == ["chat.db"]


@pytest.mark.skipif(os.name == "nt", reason="A signal cannot be sent to a process there")
def test_a_mounted_table_plays_the_bot_and_stops_cleanly_while_it_is_open(installed, browser, tmp_path):
    command = "-m", "uvicorn", "club:site", "--app-dir", EXAMPLES, "--port", 0
    with installed.running(*command, cwd=tmp_path) as server:
        site = address(server)
        with page_in(browser) as page:
            page.goto(site)
            page.get_by_text("Play the bot").click()
            expect(page.locator("#decision")).to_contain_text("Move any of your companies, Blue?", **PATIENT)
            assert page.url.startswith(f"{site}/games/#seat=")
            with page.expect_response(f"{site}/games/v1/act") as acted:
                page.locator("#decision").get_by_role("button", name=re.compile("End|Done|Finish")).click()
            assert acted.value.ok
            seat = page.url.partition("#seat=")[2]
        with httpx.stream("POST", f"{site}/games/v1/watch", json={"seat": seat}, trust_env=False) as stream:
            lines = stream.iter_lines()
            assert next(lines).startswith("data:")
            server.send_signal(signal.SIGINT)
            log = server.communicate(timeout=60)[0]
    assert "Application shutdown complete" in log and "Traceback" not in log and seat not in log
    game = stored(tmp_path / "club.db", "SELECT data FROM kwdsl WHERE name = 'skirmish-1.json'")
    actors = [entry.actor for entry in game.log("referee")]
    assert actors[0] == "red" and "blue" in actors


def test_a_page_on_a_second_origin_calls_watches_and_frames_only_if_it_is_named(installed, browser, tmp_path):
    with installed.running("-m", "http.server", 0, "--bind", "127.0.0.1", cwd=EXAMPLES) as files:
        named = address(files)
        command = *installed.KWDSL, "serve", "--rules", SKIRMISH, "--port", 0, "--no-browser", "--allow-origin", named
        with installed.running(*command, cwd=tmp_path) as server:
            path = f"/page.html?game=skirmish&server={address(server)}/"
            with page_in(browser) as page:
                page.goto(named + path)
                table = page.frame_locator("iframe")
                expect(page.locator("output")).to_have_text("Actions so far: 0", **PATIENT)
                expect(table.locator("#decision")).to_contain_text("Red?", **PATIENT)
                page.get_by_role("button").click()
                expect(page.locator("output")).to_have_text("Actions so far: 1", **PATIENT)
                expect(table.locator("#story")).to_contain_text(re.compile("Able|Baker"), **PATIENT)
            with browser.new_page() as page:
                page.goto(named.replace("127.0.0.1", "localhost") + path)
                expect(page.locator("output")).to_have_text("Failed to fetch", **PATIENT)
    assert [one.name for one in tmp_path.glob("*.json")] == ["skirmish-1.json"]
