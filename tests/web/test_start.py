"""The start page: new games and saved ones."""

import shutil

import pytest
from playwright.sync_api import expect
from support import SKIRMISH

import kwdsl

expect.set_options(timeout=120_000)
FOG = """
    variant "Fog" of "skirmish"
    rule F "Each side's strengths are its secret."
        hide strength of unit from enemy(unit.side)
"""


@pytest.fixture(autouse=True)
def small_game(site):
    shutil.copytree(SKIRMISH, site.folder / "skirmish")


def test_two_seats_play_a_whole_game_from_the_start_page(site, visit, write):
    write("fog.kw", FOG)
    red = visit()
    red.page.get_by_label("Skirmish").check()
    red.page.get_by_label("Fog").check()
    red.page.get_by_label("Blue").select_option("link")
    red.page.get_by_text("Start the game").click()
    blue = visit(red.page.get_by_label("Link for Blue").input_value().partition("#seat=")[2])
    red.press("Go to the table")
    assert "Waiting" in blue.text("#prompt") and blue.count("#prompt [data-choice]") == 0
    figures = '.stacks [data-piece="Able"] text:last-of-type'
    assert (red.page.text_content(figures), blue.page.text_content(figures)) == ("3", "")
    assert blue.count("text=Download") == 0

    while actor := red.game.state.actor:
        player = {"red": red, "blue": blue}[actor]
        expect(player.page.locator("#history output")).to_have_text(f"{len(red.game.actions)} played")
        player.settle()
        player.take_any_action()
    assert {"move", "attack"} <= {action.split()[0] for action in red.game.actions}
    for player in (red, blue):
        expect(player.page.locator("#prompt")).to_contain_text(red.game.state.outcome.rule.statement)
    with blue.page.expect_download() as download:
        blue.press("Download")
    assert kwdsl.Game.open(download.value.path()).actions == red.game.actions


def test_a_bot_answers_and_an_uploaded_record_resumes(site, visit, tmp_path):
    game = kwdsl.Game.new(kwdsl.load(SKIRMISH), seed=3).do("done")
    game.save(tmp_path / "mailed.txt")
    player = visit()
    player.page.get_by_label("Upload a record").set_input_files(tmp_path / "mailed.txt")
    with player.page.expect_response("**/seats"):
        player.page.locator("dialog").get_by_label("Blue").select_option("bot")
    player.press("Go to the table")
    expect(player.page.locator("#prompt h2")).to_contain_text("your companies, Red?")
    player.settle()
    assert player.game.actions[0] == "done" and "blue" in {entry.actor for entry in player.game.log()}
    assert "Blue" in player.page.text_content(".log")
