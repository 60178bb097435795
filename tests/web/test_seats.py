"""Links, the log and changes of rules, as the page shows them."""

import json
import re
from random import Random

import pytest
from calling import call, change
from playwright.sync_api import expect

import kwdsl
from kwdsl.bots import random_action

expect.set_options(timeout=120_000)
PLACING = 'variant "Mine" of "skirmish"\nrule M "Yoke is displaced."\n    after move: place Yoke in {}\n'


@pytest.fixture(autouse=True)
def only_the_small_game(site, small_game):
    """Offering no other spares compiling and drawing the bundled ones."""
    site.service.rulebooks._bundled = {}


def seats_dialog(site, visit, seats):
    host = visit()
    host.page.get_by_label(f"Seats: {seats.name.removesuffix('.json')}").click()
    return host, host.page.get_by_role("dialog", name="Seats")


def test_a_side_changes_hands_only_when_that_is_confirmed(site, visit):
    seats = site.create("skirmish", players={"red": "link"})
    host, dialog = seats_dialog(site, visit, seats)
    sent, held = [], []
    host.page.route("**/summarize", lambda route: held.append(route))  # No button may wait for a summary.
    host.page.on("request", lambda request: "players" in (request.post_data or "") and sent.append(request))
    for way_out in (dialog.get_by_text("Leave as it is").click, lambda: host.page.keyboard.press("Escape")):
        expect(dialog.get_by_label("Red", exact=True)).to_have_value("link")
        dialog.get_by_label("Red", exact=True).press("ArrowDown")
        expect(dialog).to_contain_text("The bot takes over Red")
        expect(dialog).to_contain_text("link stops working")
        expect(dialog.get_by_text("Go to the table")).to_have_count(0)
        way_out()
    expect(dialog).to_have_count(0)
    assert sent == [] and call(site.service, "seats", seat=seats.referee) == seats

    host.page.keyboard.press("Enter")  # The focus is back on the button that opened the dialog.
    dialog.get_by_label("Red", exact=True).press("ArrowDown")
    dialog.get_by_text("Confirm the change").dblclick()
    expect(dialog.get_by_text("Go to the table")).to_be_visible()
    assert len(sent) == 1 and call(site.service, "seats", seat=seats.referee).players == {"red": "bot", "blue": "here"}
    host.page.unroute("**/summarize")
    dialog.get_by_text("Close").click()
    expect(host.page.get_by_role("listitem")).to_contain_text("Red: the bot")


def test_with_both_sides_by_link_the_host_picks_a_side_and_can_replace_the_others_link(site, visit):
    seats = site.create("skirmish", players={"red": "link", "blue": "link"})
    host, blue = visit(), visit(seats.sides["blue"])
    host.page.get_by_label("Open: skirmish-1").click()
    dialog = host.page.get_by_role("dialog", name="Seats")
    expect(dialog).to_contain_text("Which side do you play?")
    dialog.get_by_label("Replace the link for Blue").click()
    host.page.get_by_text("Replace the link", exact=True).click()
    expect(blue.page.locator("body")).to_contain_text("withdrawn")
    assert all("403" in error for error in blue.errors)
    blue.errors.clear()
    expect(dialog.get_by_label("Link for Blue", exact=True)).not_to_have_value(re.compile(seats.sides["blue"]))
    dialog.get_by_role("link", name="Red", exact=True).click()
    expect(host.page).to_have_url(f"{site.url}#seat={seats.sides['red']}")


def test_a_game_can_still_be_renamed_after_its_referees_link_is_replaced(site, visit):
    seats = site.create("skirmish")
    host, dialog = seats_dialog(site, visit, seats)
    dialog.get_by_text("The referee's link").click()
    dialog.get_by_label("Replace the link for the referee").click()
    host.page.get_by_text("Replace the link", exact=True).click()
    expect(dialog.get_by_label("Link for the referee", exact=True)).not_to_have_value(re.compile(seats.referee))
    dialog.get_by_text("Close").click()
    host.page.get_by_label("Rename: skirmish-1").click()
    host.page.get_by_label("New name").fill("kept")
    host.page.keyboard.press("Enter")
    expect(host.page.get_by_role("heading", name="kept")).to_be_visible()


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
    expect(blue.page.locator(".told")).to_contain_text("The rules were changed")
    blue.press("Log")
    assert "The rules were changed" in blue.text(".log") and "Referee, for Red: Able" in blue.text(".log")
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
    player.page.get_by_role("region", name="Saved games").locator("input[type=file]").set_input_files(path)
    for label in ("Go to the table", "Log", "Earlier"):
        player.press(label)
    assert [(page["since"], page.get("limit")) for page in pages] == [(60, None), (0, 60)]
    told = [sentence.text.replace("`", "") for entry in game.log(side=game.viewer()) for sentence in entry.story]
    assert player.page.locator(".log .entry").all_text_contents() == told
