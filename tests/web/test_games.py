"""In each game, by clicks: a refused move, a move, and a battle through to its losses."""

import pytest
from playwright.sync_api import expect

import kwdsl


def place(player, piece):
    return player.game.state.ask(f"{piece}.place", "referee").value


def is_refused(player, hex_, rule):
    before = player.game.actions
    player.click_hex(hex_)
    assert "Not allowed" in player.text("#why") and rule in player.text("#why .forbids")
    assert player.count(".lights .line.barred") == 1 and player.count(".lights .ring") > 0
    assert player.game.actions == before


def moves(player, piece, hex_):
    costs = {choice.word: choice.cost for choice in player.game.state.choices(player.text(".draft").strip(" …"))}
    assert player.page.text_content(f'.costs text[data-place="{hex_}"]') == str(costs[hex_])
    player.click_hex(hex_)
    assert "Allowed" in player.text("#why") and place(player, piece) != hex_
    player.click_hex(hex_)
    assert place(player, piece) == hex_
    assert player.count(f'.stacks [data-place="{hex_}"] [data-piece="{piece}"]') == 1


def shows_odds(player):
    odds = player.game.state.odds(player.text(".draft"))
    rows = [row.split("\t")[:2] for row in player.page.locator("table.odds tr").all_inner_texts()]
    assert rows == [[outcome.text, str(outcome.chance)] for outcome in odds.outcomes] != []


def fights(player, expression):
    """Confirms the attack, and takes each decision that follows until `expression` shows a loss."""
    before = player.game.state.ask(expression, "referee").value
    player.confirm()
    for _ in range(12):
        if player.game.state.ask(expression, "referee").value < before:
            return
        assert "battle" in player.game.state.decision.occasions
        if player.count(".stacks .offered") == 1:
            player.click_hex(player.page.get_attribute(".stacks .offered", "data-place"))
        player.take_any_action()
    pytest.fail("The battle cost nobody anything.")


def ebb_and_flow(player):
    player.click_piece("C-189")
    is_refused(player, "2016", "8.3 stop")
    moves(player, "C-189", "2115")
    player.choose("done")
    player.click_hex("2116")
    player.click_piece("C-189")
    shows_odds(player)
    assert "column shift" in player.text("#why")
    fights(player, "sum of steps(unit) for unit in forces(communist)")


def drive_on_pyongyang(player):
    player.choose("done")
    player.choose("move first")
    player.click_piece("US-4-Mech")
    is_refused(player, "1814", "10.7")
    moves(player, "US-4-Mech", "1716")
    player.choose("done")
    player.click_hex("1914")
    player.click_piece("US-1-Cav")
    shows_odds(player)
    fights(player, "count of forces(north_korea)")


def korean_war(player):
    player.click_piece("NK-1-Div")
    player.confirm()
    player.choose("move tactical to")
    is_refused(player, "4114", "7.3 enemy")
    moves(player, "NK-1-Div", "4214")
    player.choose("attack normal")
    shows_odds(player)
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
    player.click_piece("NK-1")
    player.choose("attack 1944 with NK-1 as meeting")
    player.take_any_action()
    player.click_hex("1944")
    shows_odds(player)
    fights(player, "count of units(un)")


@pytest.mark.parametrize("game", kwdsl.games())
def test_a_refusal_a_move_and_a_battle(site, visit, game):
    player = visit(site.create(game).here)
    assert player.game.state.decision.rule.statement in player.text("#prompt")
    globals()[game.replace("-", "_")](player)
    assert kwdsl.Game.open(next(site.folder.glob("*.json"))).state == player.game.state


def test_a_piece_chosen_from_the_panel_is_brought_into_sight(site, visit):
    player = visit(site.create("fire-and-ice").here, size=(820, 1180))
    counter = player.page.locator('.stacks [data-piece="NK-12"]')
    expect(counter).not_to_be_in_viewport()
    for folded in player.page.locator("#prompt details:not([open]) summary").all():
        folded.click()
    player.choose("move NK-12 to")
    expect(counter).to_be_in_viewport()
