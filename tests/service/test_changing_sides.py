"""A person keeps a seat, and with it the side that the rules give to its player."""

from random import Random

import pytest
from support import flat, play

import kwdsl
from kwdsl.bots import doctrine_action
from kwdsl.service import Service
from kwdsl.service.messages import Refusal

AUCTION = """
    game "Auction"
    sides red "Red", blue "Blue"
    rule 1 "The players bid for Red."
        kind player: ann "Ann", bob "Bob"
        use common/bidding with prize = red, highest_bid = 3
    rule 2 "Each side picks a number in secret. Then Red wins."
        board of flat hexes, even columns lower labelled "xxyy" sized 3 by 3
        state side.plan: number = 0
        action plan(n: number in 1 to 3) reads "plan {n}": set actor.plan to n
        hide plan of side from enemy(side)
        sequence
            phase "Planning": for side in sides: side must plan
            red wins
"""


@pytest.fixture
def start(write):
    return kwdsl.Game.new(kwdsl.load(write("rules/auction.kw", AUCTION)))


class Table:
    """Ann has the seat that starts as Red, and Bob the other."""

    def __init__(self, folder, game, bob="link"):
        self.service = Service(folder)
        seating = self.service.store.add(game, {"red": "link", "blue": bob}, None).current().seating
        self.ann, self.bob, self.referee = seating.sides["red"], seating.sides["blue"], seating.referee

    def call(self, name, seat, **more):
        return self.service.call(name, {"seat": seat, **more})

    def change(self, name, seat, **more):
        return self.call(name, seat, revision=self.call("status", seat).revision, **more)


def test_the_higher_bidder_decides_sees_and_wins_as_the_side_that_was_bid_for(start, tmp_path):
    table = Table(tmp_path, start)
    table.change("act", table.ann, action="bid 1")
    assert "red.bid" not in table.call("view", table.bob).view.tracks
    table.change("act", table.bob, action="bid 2")
    for seat in (table.ann, table.bob):
        told = {line.text for line in table.call("log", seat).entries[-1].story}
        assert told >= {"Ann bid 1.", "Bob bid 2.", "Bob plays Red and Ann plays Blue."}
    with pytest.raises(Refusal, match="this seat does not play it"):
        table.change("act", table.ann, action="plan 3")
    table.change("act", table.bob, action="plan 3")

    anns, bobs = (table.call("view", seat).view for seat in (table.ann, table.bob))
    assert (anns.side, bobs.side, anns.players) == ("blue", "red", {"red": "Bob", "blue": "Ann"})
    assert (anns.tracks.get("red.plan"), bobs.tracks["red.plan"]) == (None, 3)
    with pytest.raises(Refusal, match="sees only as blue"):
        table.call("view", table.ann, side="red")
    seats = table.call("seats", table.referee)
    assert (seats.titles, seats.sides["red"]) == ({"red": "Ann (Blue)", "blue": "Bob (Red)"}, table.ann)

    table.change("act", table.ann, action="plan 1")
    assert table.call("view", table.ann).view.outcome.summary.startswith("Red wins for Bob by rule 2")


def test_a_supposed_change_of_sides_shows_no_secret(start, tmp_path):
    table = Table(tmp_path, play(start, "bid 1", "bid 0", "plan 3"))
    view = table.call("view", table.bob, suppose=["set red.player to bob"], force=True).view
    assert (view.side, view.players["red"], view.tracks.get("red.plan")) == ("blue", "Bob", None)


def test_only_force_takes_back_a_change_of_sides_in_a_game_with_secrets(start, tmp_path):
    table = Table(tmp_path, play(start, "bid 1", "bid 2"))
    with pytest.raises(Refusal, match="only the referee can take this back"):
        table.change("undo", table.bob)
    table.change("undo", table.referee, force=True)
    assert table.call("view", table.bob).view.side == "blue"


def test_without_secrets_it_is_the_player_who_chose_that_may_take_it_back(write, tmp_path):
    path = write("rules/pie.kw", PIE)
    table = Table(tmp_path, kwdsl.Game.new(kwdsl.load(path)).do("swap"))
    with pytest.raises(Refusal, match="another side's"):
        table.change("undo", table.ann)
    table.change("undo", table.bob)
    assert table.call("view", table.bob).view.side == "blue"


PIE = """
    game "Pie"
    sides red, blue
    rule 1 "The second player may take Red, which then wins."
        board of flat hexes, even columns lower labelled "xxyy" sized 3 by 3
        kind player: ann, bob
        state side.player: player one for each seat
        action swap: set red.player to actor.player
        action rest
        sequence
            blue may swap
            red must rest
            red wins
    doctrine D1 "Red is the better side."
        score position by 1 when actor is red
"""


def test_a_bot_takes_the_better_side_and_then_plays_it(write, tmp_path):
    start = kwdsl.Game.new(kwdsl.load(write("rules/pie.kw", PIE)))
    assert doctrine_action(start.state, Random(0)).text == "swap"
    table = Table(tmp_path, start, bob="bot")
    while table.service.bots.move_all():
        pass
    found = table.call("view", table.ann)
    assert (found.view.outcome.winner, found.players) == ("red", {"red": "bot", "blue": "link"})


def test_a_record_keeps_the_players_and_an_edit_can_move_them(start, tmp_path):
    play(start, "bid 1", "bid 2").save(tmp_path / "a.json")
    game = kwdsl.Game.open(tmp_path / "a.json")
    assert game.state.seats == {"red": "blue", "blue": "red"}
    assert "set red.player to bob" in game.export("scenario", side="referee")
    assert game.edit("set blue.player to bob", force=True).state.seats == {"red": "red", "blue": "blue"}
    with pytest.raises((kwdsl.UsageError, kwdsl.RulebookError), match="Every side must have a player"):
        game.edit("set red.player to nothing", force=True)


def test_a_decision_outside_any_phase_cannot_start_a_scenario(write):
    game = kwdsl.Game.new(kwdsl.load(write("pie.kw", PIE))).do("swap")
    with pytest.raises(kwdsl.UsageError, match="the sequence of play"):
        game.export("scenario")


def test_of_three_players_only_the_displaced_one_moves(write):
    text = (
        PIE.replace("red, blue", "red, blue, green")
        .replace("ann, bob", "ann, bob, cy")
        .replace("blue may", "green may")
    )
    state = kwdsl.load(write("three.kw", text)).start().apply("swap")
    assert state.view("red").players == {"red": "Cy", "blue": "Bob", "green": "Ann"}


def test_at_the_prompt_the_bot_keeps_its_seat(write, run):
    kwdsl.Game.new(kwdsl.load(write("pie.kw", PIE))).save("a.json")
    text = flat(run("play", "a.json", "--bot", "red", typed="swap\nquit\n"))
    assert "Bob plays red" in text and "red>" in text
    assert kwdsl.Game.open("a.json").actions == ("swap",)
