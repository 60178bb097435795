"""No slip of the hand, and no slow or reordered reply, takes an action or shows a position that was not meant."""

import pytest
from playwright.sync_api import expect


def test_the_last_position_asked_for_is_shown_whatever_the_order_of_the_replies(site, small_game, visit):
    seat = small_game().here
    start = site.game(seat).state.ask("Able.hex").value
    move = site.game(seat).state.choices("move Able")[0]
    site.act(seat, move.text, "done", "done")
    player = visit(seat)
    held = player.hold("view")
    for count in (2, 0, len(player.game.actions)):
        player.page.get_by_label("History").fill(str(count))
    player.wait_for(held, 3)
    for route in reversed(held):
        with player.page.expect_response("**/view"):
            route.continue_()
    player.settle()
    assert player.text("#story output") == f"{len(player.game.actions)} played"
    assert player.place_of("Able") == move.word != start and player.count("#decision [data-choice]") > 0


def test_the_last_card_asked_for_is_shown(small_game, visit):
    player = visit(small_game().here)
    held = player.hold("why")
    for piece in ("Yoke", "Able"):
        player.page.mouse.click(*player.point_of(player.place_of(piece)), button="right")
    player.wait_for(held, 2)
    for route in reversed(held):
        with player.page.expect_response("**/why"):
            route.continue_()
    player.settle()
    assert player.text("#answer h2").startswith("Able")


@pytest.mark.parametrize("is_slow", [False, True])
def test_two_clicks_on_done_answer_one_decision(small_game, visit, is_slow):
    """The second comes before the reply, or else the moment that the next decision appears."""
    player = visit(small_game().here)
    held = player.hold("act") if is_slow else []
    if not is_slow:
        player.page.evaluate("""() => new MutationObserver((_, observer) => {
            observer.disconnect();
            document.querySelector('[data-choice=done]').click();
        }).observe(document.querySelector('.question'), { childList: true })""")
    player.page.locator("[data-choice=done]").click(click_count=2 if is_slow else 1)
    if is_slow:
        player.wait_for(held, 1)
        held[0].continue_()
    player.settle()
    assert player.game.actions == ("done",) and len(held) <= 1


def test_an_answer_to_a_decision_that_has_passed_does_nothing(site, small_game, visit):
    seats = small_game()
    player = visit(seats.here)
    held = player.hold("act")
    player.page.locator("[data-choice=done]").click()
    player.wait_for(held, 1)
    site.act(seats.referee, "done")
    held[0].continue_()
    expect(player.page.locator("#answer")).to_contain_text("moved on")
    assert player.game.actions == ("done",)
    player.errors.clear()


def test_a_grave_action_says_what_it_costs_and_waits(site, visit):
    player = visit(site.create("korean-war").here)
    before = player.game.actions
    player.page.locator("[data-choice=pass]").dblclick()
    expect(player.page.locator("dialog")).to_contain_text("After passing you cannot activate")
    player.page.keyboard.press("Enter")
    player.settle()
    assert player.game.actions == before
    player.page.locator("[data-choice=pass]").click()
    player.page.locator("dialog .grave").click()
    expect(player.page.locator(".told")).to_contain_text("pass")
    assert player.game.actions[len(before)] == "pass"


def test_a_double_click_on_a_unit_costs_it_no_step(site, visit):
    seat = site.create("ebb-and-flow", dice="manual").here
    site.act(seat, "move C-189 to 2115", "move C-187 to 2115", "done", "attack 2116 with C-189, C-187", "roll 6")
    player = visit(seat)
    player.page.mouse.dblclick(*player.point_of("2115"))
    player.settle()
    assert player.game.actions[-1] == "roll 6" and "loses a step" in player.text("#decision")


def test_undo_drops_a_half_built_move_and_done_asks_about_a_whole_one(site, small_game, visit):
    seat = small_game().here
    site.act(seat, site.game(seat).state.choices("move Baker")[0].text)
    player = visit(seat)
    player.click_hex(player.game.state.choices("move Able")[0].word)
    player.page.locator("[data-choice=done]").click()
    player.press("Go back", "dialog")
    assert player.count(".draft") == 1
    player.press("Undo")
    assert player.count(".draft") == 0 and len(player.game.actions) == 1


def test_an_undo_past_a_die_is_forced_only_when_asked(site, small_game, visit):
    seat = small_game().here
    site.edit(seat, "place Able in 0302", "place Yoke in 0303", "begin at combat when side is red")
    site.act(seat, "attack Yoke with Able")
    player = visit(seat)
    player.page.get_by_text("Undo", exact=True).click()
    player.press("Force it", "dialog")
    expect(player.page.locator("#story output")).to_have_text("1 played")
    assert len(player.errors) == 1 and "409" in player.errors.pop()


@pytest.mark.parametrize("size", [(1280, 800), (820, 1180), (390, 760)], ids=["laptop", "tablet", "phone"])
def test_done_and_a_refusal_are_in_sight(site, visit, size):
    player = visit(site.create("ebb-and-flow").here, size=size)
    player.page.locator("#decision summary").click()
    assert player.is_in_sight("[data-choice=done]")
    assert player.page.locator("#map").bounding_box()["height"] > 0.45 * size[1]
    player.click_hex("2014", "2016")
    assert player.is_in_sight("#answer .forbids q") and player.is_in_sight("[data-choice=done]")
    assert player.page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_word_that_the_server_is_gone_goes_when_it_answers_again(small_game, visit):
    player = visit(small_game().here)
    player.page.route("**/v1/act", lambda route: route.abort(), times=1)
    player.choose("done")
    assert "does not answer" in player.text("#banner") and player.game.actions == ()
    player.choose("done")
    assert player.text("#banner") == "" and player.game.actions == ("done",)
    player.errors.clear()


def test_ending_a_phase_with_a_unit_picked_asks_first(small_game, visit):
    player = visit(small_game().here)
    player.click_piece("Able")
    player.page.locator("#decision [data-choice=done]").click()
    assert "You have not finished" in player.text("dialog")
    player.press("Go back", "dialog")
    assert player.game.actions == () and "Able" in player.text(".draft")


def test_a_click_on_a_friend_can_be_taken_as_picking_it(site, small_game, visit, write):
    write("stacks.kw", 'variant "Stacks" of "skirmish"\nrepeal 5\n')
    seat = small_game(variants=["stacks.kw"]).here
    site.edit(seat, "place Able in 0102", "place Baker in 0202")
    player = visit(seat)
    player.click_hex("0102", "0202")
    assert player.text(".draft") == "Move Able to 0202"
    player.press("Pick Baker instead")
    assert player.text(".draft") == "Move Baker to …"


def test_an_answer_from_a_list_is_confirmed_and_the_only_piece_stays_picked(small_game, visit, write):
    write(
        "asks.kw",
        """
        variant "Asks" of "skirmish"
        rule A "Red bids, and then gives up Able."
            state stake: number = 0
            action bid(amount: number in 1 to 40)
                set stake to amount
            action surrender(unit in {Able})
                place unit in casualties
            before movement when turn is 1 and side is red
                red must bid
                red must surrender
        """,
    )
    player = visit(small_game(variants=["asks.kw"]).here)
    player.page.locator("#decision select").select_option("35")
    player.press("Choose", "#decision")
    assert player.game.actions == ()
    player.confirm()
    player.click_hex(player.place_of("Able"))
    player.confirm()
    assert player.game.actions == ("bid 35", "surrender Able")


def test_a_unit_that_cannot_join_an_attack_does_not_quietly_change_its_target(site, small_game, visit):
    seat = small_game().here
    site.edit(seat, "place Able in 0101", "place Yoke in 0102", "place Baker in 0403", "place Zebra in 0404")
    site.act(seat, "done")
    player = visit(seat)
    player.click_hex("0102", "0403")
    assert player.text(".draft") == "Baker …" and player.count("#decision .primary") == 0
    player.click_hex("0404")
    assert player.text(".draft") == "Attack Zebra with Baker"
