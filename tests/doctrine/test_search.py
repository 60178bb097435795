"""The tree search. Its strength in long matches is measured by benchmarks/matches.py."""

from random import Random

import pytest
from support import ROOT, flat

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl.bots import BOTS, doctrine_action, search_action
from kwdsl.doctrine.mcts.tree import TreeSearch
from kwdsl.doctrine.strengths import EFFORTS

QUICK = EFFORTS["quick"]
BOARD = """
    rule 0 "A board."
        board of squares labelled "ay" sized 2 by 2
"""


def classic(name, *actions):
    state = kwdsl.load(ROOT / "examples" / "classics" / f"{name}.kw").start()
    for action in actions:
        state = state.apply(action)
    return state


@pytest.fixture
def game(write):
    return lambda sides, rules: kwdsl.load(write("g.kw", f'    game "G"\n    sides {sides}{BOARD}{rules}')).start()


def choices(state, seeds=3):
    return {doctrine_action(state, Random(seed)).text for seed in range(seeds)}


@pytest.mark.parametrize(
    ("side", "opening"), [("crosses", ()), *(("noughts", (f"mark {at}",)) for at in ("a1", "a2", "b2"))]
)
def test_no_line_of_play_beats_it_at_tic_tac_toe(side, opening):
    """Every other opening is one of these, turned."""
    waiting, seen, winners = [classic("tic-tac-toe", *opening)], set(), set()
    while waiting:
        if (state := waiting.pop()) not in seen:
            seen.add(state)
            if state.outcome:
                winners.add(state.outcome.winner)
            else:
                waiting += map(
                    state.apply, [doctrine_action(state, Random(1))] if state.actor == side else state.actions()
                )
    assert side in winners and winners <= {side, None}


@pytest.mark.parametrize("opening", ["a1", "a2", "b2"])
def test_its_reply_at_tic_tac_toe_is_proved_and_not_merely_likely(opening):
    assert classic("tic-tac-toe", f"mark {opening}").advice().summary.endswith("worth exactly 50% with best play.")


def test_even_the_quick_bot_takes_a_win_and_blocks_one():
    threatened = classic("connect-four", *(f"drop {column}" for column in (1, 7, 1, 7, 1)))
    assert {BOTS["quick"](threatened, Random(seed)).text for seed in range(3)} == {"drop 1"}
    assert BOTS["quick"](threatened.apply("drop 7").apply("drop 2"), Random(1)).text == "drop 7"


def test_it_weighs_dice_by_their_odds_and_says_so(game):
    state = game(
        "red, blue",
        """
    rule 1 "Two dice beat 6 in 21 ways of 36, and one die beats 4 in 2 of 6."
        action pair
            roll die on 2d6
            if die is more than 6: red wins
        action single
            roll die on d6
            if die is more than 4: red wins
        sequence
            red must pair or single
            blue wins
    """,
    )
    assert choices(state) == {"pair"}
    assert state.advice("single").summary == "The bot finds `single` worth exactly 33% with best play."
    assert "no doctrine" in flat(state.advice()) and "`single` would be worth" in flat(state.advice())


def test_each_of_three_sides_plays_for_itself_and_a_shared_win_is_a_win(game):
    state = game(
        "red, blue, green",
        """
    rule 1 "Red picks who decides. Blue would rather share with Red than lose, and Green would rather win alone."
        action ask(other: side in sides - red) reads "ask {other}": other must share or refuse
        action share: {red, actor} wins
        action refuse: green wins
        sequence: red must ask
    rule 2 "Green cannot share in a win of Red's."
        before share when actor is green: red wins
    """,
    )
    assert choices(state) == {"ask blue"}
    assert choices(state.apply("ask blue")) == {"share"} and choices(state.apply("ask green")) == {"refuse"}


def test_it_builds_a_set_one_member_at_a_time(game):
    state = game(
        "red, blue",
        """
    rule 1 "One of the 31 sets makes 21."
        piece coin
            worth: number
            | id | worth |
            | A  | 1     |
            | B  | 2     |
            | C  | 4     |
            | D  | 8     |
            | E  | 16    |
        action offer_up(purse: set of coin in coins) reads "give {purse}"
            if (sum of coin.worth for coin in purse) is 21: red wins
        sequence
            red must offer_up
            blue wins
    """,
    )
    assert choices(state) == {"give A, C, E"}


def test_it_stops_when_going_on_loses_and_is_not_thrown_by_a_fault_in_another_line(game):
    state = game(
        "red, blue",
        """
    rule 1 "Whoever jumps loses."
        state zero: number = 0
        action jump: enemy(actor) wins
        action break_down: set zero to 1 / zero
        sequence
            red may jump
            blue may jump or break_down
    """,
    )
    assert choices(state) == {"done"}


def test_a_long_game_costs_less_than_the_work_allowed_and_is_still_played(skirmish):
    state = skirmish('repeal D1, D2, D3, 8\nrule L "x"\n    set last_turn to 5000').start()
    turn = turn_of(state)
    with turn.rules.running:
        (search := TreeSearch(turn, Random(1), QUICK)).run()
    assert 0 < search.world.steps < 100 and not search.finished
    assert sum(search_action(state, Random(seed), QUICK).name == "move" for seed in range(10)) >= 7
    assert "too far off" in flat(state.advice(strength="quick"))


def test_an_unknown_strength_is_refused():
    with pytest.raises(kwdsl.UsageError, match="quick, normal or strong"):
        classic("pig").advice(strength="godlike")
