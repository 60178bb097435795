"""In each game, by clicks: a refused move, a move, and a battle through to its losses."""

import pytest
from playwright.sync_api import expect

import kwdsl


def is_refused(player, hex_, rule):
    """A click on an empty hex is a move. One on an enemy opens its hex's card, which offers the reason."""
    before, is_occupied = player.game.actions, player.count(f'.stacks [data-place="{hex_}"]')
    player.click_hex(hex_)
    if is_occupied:
        assert f"hex {hex_}" in player.text("#answer h2").lower()
        player.press(f"Why can't I choose {hex_} for this?")
    assert "Not allowed" in player.text("#answer h2") and rule in player.text("#answer .forbids")
    assert player.count(".lights .line.barred") == 1 and player.count(".lights .ring") > 0
    assert player.game.actions == before


def moves(player, piece, hex_):
    cost = player.page.text_content(f'.costs text[data-place="{hex_}"]')
    player.click_hex(hex_)
    assert f"costs {piece} {cost}, out of" in player.text(".facts") and player.place_of(piece) != hex_
    player.click_hex(hex_)
    assert player.place_of(piece) == player.game.state.ask(f"{piece}.place", "referee").value == hex_


def opens_card(player, piece):
    player.click_piece(piece)
    assert player.text("#answer h2").startswith(piece) and player.count("#answer.illegal") == 0


def fights(player, expression):
    """Confirms the attack, and takes each decision that follows until `expression` shows a loss."""
    assert player.count("#battle .chances") == 1 and player.count(".fight .thrust") > 0
    before = player.game.state.ask(expression, "referee").value
    player.confirm()
    for _ in range(12):
        assert player.is_in_sight("#battle summary")
        if player.game.state.ask(expression, "referee").value < before:
            return
        player.take_any_action()
    pytest.fail("The battle cost nobody anything.")


def ebb_and_flow(player):
    player.click_piece("C-189")
    is_refused(player, "2016", "8.3 stop")
    moves(player, "C-189", "2115")
    player.choose("done")
    opens_card(player, "C-187")
    player.click_hex("3114", "2215")
    assert player.text(".draft") == "Attack 2215 with C-189"
    player.press("Cancel")
    player.click_piece("C-189")
    assert player.page.locator("#decision [data-choice^=attack]").all_inner_texts() == ["2116", "2215"]
    player.click_hex("2116")
    assert "river" in player.text("#battle .modifiers")
    fights(player, "sum of steps(unit) for unit in forces(communist)")
    assert player.count("#battle [aria-current]") == 1


def drive_on_pyongyang(player):
    player.choose("done")
    assert player.page.locator('.stacks [data-piece="US-101-Amb"]').evaluate("e => e.getBoundingClientRect().y") > 0
    player.choose("move first")
    player.click_piece("US-4-Mech")
    is_refused(player, "1814", "10.7")
    moves(player, "US-4-Mech", "1716")
    player.choose("done")
    player.click_piece("US-1-Cav")
    if player.count(".primary") == 0 or "1914" not in player.text(".draft"):
        player.click_hex("1914")
    fights(player, "count of forces(north_korea)")


def korean_war(player):
    player.click_piece("NK-1-Div")
    player.confirm()
    player.choose("move tactical to")
    is_refused(player, "4114", "7.3 enemy")
    moves(player, "NK-1-Div", "4214")
    assert "6:1" in player.text('[data-choice="attack normal"]')
    player.click_hex("4114")
    assert player.text(".draft") == "Attack normal"
    fights(player, "count of troops(un)")


def fire_and_ice(player):
    player.click_piece("NK-4")
    is_refused(player, "1944", "Barred")
    moves(player, "NK-4", "2342")
    player.choose("done")
    for piece in ("NK-HQ-II", "NK-1"):
        player.click_piece(piece)
        player.confirm()
    player.choose("done")
    player.click_hex("1944")
    assert "%" in player.text('[data-choice="attack 1944 with NK-1 as meeting"]')
    player.choose("attack 1944 with NK-1 as meeting")
    player.confirm()
    player.take_any_action()
    player.click_hex("1944")
    fights(player, "count of units(un)")


@pytest.mark.parametrize("game", kwdsl.games())
def test_a_refusal_a_move_and_a_battle(site, visit, game):
    player = visit(site.create(game).here)
    assert player.game.state.decision.prompt in player.text("#decision")
    globals()[game.replace("-", "_")](player)
    assert kwdsl.Game.open(next(site.folder.glob("*.json"))).state == player.game.state


def test_a_whole_stack_is_picked_and_its_tray_stays_open(site, visit):
    player = visit(site.create("ebb-and-flow").here)
    player.click_hex("1916")
    assert player.text(".draft") == "Move C-190, C-192, C-191 …"
    player.page.locator('#tray [data-piece="C-191"]').click()
    player.settle()
    assert player.text(".draft") == "Move C-190, C-192 …" and player.count("#tray [aria-pressed=true]") == 2


def test_the_top_of_ones_own_stack_is_the_unit_that_the_enemy_sees(site, visit):
    player = visit(site.create("ebb-and-flow").here)

    def tops():
        seen = [one.name for one in player.game.state.view("un").pieces if one.place == "1916" and not one.hidden]
        return [*seen, player.page.locator('.stacks [data-place="1916"] [data-piece]').last.get_attribute("data-piece")]

    assert tops() == ["C-190", "C-190"]
    player.choose("put")
    player.click_piece("C-189")
    assert player.text(".draft") == "Choose the top unit …"
    player.click_piece("C-191")
    player.confirm()
    assert tops() == ["C-191", "C-191"]


def test_neither_a_garrison_nor_a_beachhead_covers_a_division(site, visit):
    seat = site.create("korean-war").here
    site.edit(seat, "place NK-1-Div, Garrison-1 in 4214", "place US-24-Div, Beachhead-1 in 3814")
    player = visit(seat)
    for hex_, marker, division in (("4214", "Garrison-1", "NK-1-Div"), ("3814", "Beachhead-1", "US-24-Div")):
        counters = player.page.locator(f'.stacks [data-place="{hex_}"] [data-piece]').all()
        *beneath, top = (counter.get_attribute("data-piece") for counter in counters)
        assert top == division and marker in beneath
        player.click_hex(hex_, button="right")
        assert player.text("#answer h2").startswith(division)


def test_the_turn_tab_has_the_order_that_the_player_chose(site, visit):
    seat = site.create("ebb-and-flow").here
    site.act(seat, "done", "done")
    player = visit(seat)
    player.press("Turn")
    for order, phases in (("fight", ["Combat Phase", "Movement Phase"]), ("move", ["Movement Phase", "Combat Phase"])):
        player.choose(f"{order} first")
        listed = player.page.locator(".sequence li").all_inner_texts()
        assert [phase for phase in listed[listed.index("UN Player Turn") :] if phase in phases] == phases
        assert player.text(".sequence [aria-current]") == phases[0] and player.is_in_sight("[data-choice=done]")
        player.press("Undo")


def test_the_turn_tab_points_at_air_commitment(site, visit):
    player = visit(site.create("fire-and-ice", scenario="inchon").here)
    player.press("Turn")
    assert player.text(".sequence [aria-current]") == "Air Commitment"


def test_neither_a_double_click_nor_giving_up_costs_a_unit_unasked(site, visit):
    seat = site.create("fire-and-ice", dice="manual").here
    site.act(seat, *(f"draw Communist-Objective-{name}" for name in ("1a", "1b", "1c", "1d", "1e", "3a")))
    site.act(seat, "done", "activate NK-HQ-II", "activate NK-1", "done", "attack 1944 with NK-1 as meeting")
    site.act(seat, "draw Meeting-1", "draw Meeting-2", "draw Meeting-3", "keep Meeting-3", "resolve 1944")
    site.act(seat, "done", "roll 5", "roll 2")
    player, before = visit(seat), site.game(seat).actions
    player.page.mouse.dblclick(*player.point_of("1944"))
    player.settle()
    assert player.game.actions == before
    player.page.locator('[data-choice="give up all"]').dblclick()
    expect(player.page.locator("dialog")).to_contain_text("Every unit of yours that took part is eliminated")
    assert player.game.actions == before


def test_the_camera_keeps_the_players_scale_and_the_ground_under_the_counters(site, visit):
    player = visit(site.create("ebb-and-flow").here)
    player.page.get_by_label("Zoom out").click()
    before = player.page.get_attribute("#map .live", "viewBox").split()
    player.page.locator("#decision summary").click()
    player.choose("move NK-37")
    after = player.page.get_attribute("#map .live", "viewBox").split()
    assert after[:2] != before[:2] and after[2:] == before[2:]
    hex_ = player.place_of("NK-37")
    number, (x, y) = player.page.locator(".numbers").get_by_text(hex_).bounding_box(), player.point_of(hex_)
    assert number["x"] < x < number["x"] + number["width"] and 0 < y - number["y"] < 30


def test_a_hex_that_is_not_lit_says_why_when_asked(site, visit):
    """Ebb & Flow 10.18: a stack that has lost a step can no longer retreat."""
    seat = site.create("ebb-and-flow", dice="manual").here
    site.act(seat, "move C-189 to 2115", "move C-187 to 2115", "done", "attack 2116 with C-189, C-187", "roll 1")
    while (state := site.game(seat).state).actor == "communist":
        site.act(seat, state.choices("reduce")[0].text)
    site.act(seat, "reduce CW-29")
    player = visit(seat)
    player.click_hex("2117")
    player.press("Why can't I choose it?")
    assert "retreat to 2117 is illegal" in player.text("#answer") and player.count("#answer .forbids") > 0


def test_a_piece_chosen_from_the_panel_is_brought_into_sight(site, visit):
    player = visit(site.create("fire-and-ice").here, size=(820, 1180))
    counter = player.page.locator('.stacks [data-piece="NK-6"]')
    expect(counter).not_to_be_in_viewport()
    player.page.locator("#decision summary").click()
    player.choose("move NK-6 to")
    expect(counter).to_be_in_viewport()
