"""Links, the log and changes of rules, as the page shows them."""

import json
import shutil
from random import Random

import pytest
from calling import call, change
from playwright.sync_api import expect
from support import SKIRMISH

import kwdsl
from kwdsl.bots import random_action

expect.set_options(timeout=120_000)
PLACING = 'variant "Mine" of "skirmish"\nrule M "Yoke is displaced."\n    after move: place Yoke in {}\n'


@pytest.fixture(autouse=True)
def small_game(site):
    shutil.copytree(SKIRMISH, site.folder / "skirmish")


def test_with_both_sides_by_link_the_host_picks_a_side_and_can_replace_the_others_link(site, visit):
    seats = site.create("skirmish", players={"red": "link", "blue": "link"})
    host, blue = visit(), visit(seats.sides["blue"])
    host.page.get_by_text("Resume").click()
    expect(host.page.locator("dialog")).to_contain_text("Which side do you play?")
    assert host.page.locator("dialog .primary").all_inner_texts() == ["Red", "Blue"]
    host.page.once("dialog", lambda question: question.accept())
    host.page.get_by_label("Replace Blue's link").click()
    expect(blue.page.locator("main .error")).to_contain_text("withdrawn")
    assert blue.count("#map") == 0 and all("403" in error for error in blue.errors)
    blue.errors.clear()
    assert seats.sides["blue"] not in host.page.get_by_label("Link for Blue").input_value()
    host.press("Red", "dialog .row")
    assert host.text("#seat") == "Seen by Red"


def test_new_rules_are_asked_about_and_reach_the_other_table(site, visit, write):
    write("mine.kw", PLACING.format("0504"))
    seats = site.create("skirmish", variants=["mine.kw"], players={"blue": "link"})
    move = call(site.service, "choices", seat=seats.here, text="move Able").choices[0].text
    change(site.service, "act", seats.referee, action=move)
    referee, blue = visit(seats.referee), visit(seats.sides["blue"])
    write("mine.kw", PLACING.format("0503"))
    referee.press("Play on under the new rules")
    assert "The place of Yoke is 0504, and would be 0503." in referee.text("dialog")
    referee.press("Keep the old rules")
    assert referee.game.state.ask("Yoke.hex").value == "0504"
    referee.press("Play on under the new rules")
    referee.page.get_by_text("Accept the changes").click()
    expect(blue.page.locator(".log .remark")).to_be_visible()
    assert "The rules were changed" in blue.text(".log") and f"Referee, for Red: {move}" in blue.text(".log")
    assert blue.count('.stacks [data-place="0503"] [data-piece="Yoke"]') == 1
    assert all("409" in error for error in referee.errors)
    referee.errors.clear()


def test_an_upload_in_utf_16_opens_and_its_log_is_read_in_pages(site, visit, ebb, tmp_path):
    game, random = kwdsl.Game.new(ebb, options={"open_stacks": True}, dice="manual"), Random(1)
    for _ in range(140):
        game = game.do(random_action(game.state, random))
    game.save(path := tmp_path / "mailed.txt")
    path.write_text(json.dumps(json.loads(path.read_text())), encoding="utf-16")
    player, pages = visit(), []
    player.page.on("request", lambda request: request.url.endswith("/log") and pages.append(request.post_data_json))
    player.page.get_by_label("Upload a record").set_input_files(path)
    for label in ("Go to the table", "Log", "Earlier", "Earlier"):
        player.press(label)
    assert [(page["since"], page["limit"]) for page in pages] == [(115, 25), (15, 100), (0, 15)]
    assert player.page.locator(".log .entry small").all_inner_texts() == [str(n) for n in range(140, 0, -1)]
