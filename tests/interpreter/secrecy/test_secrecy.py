"""Secrecy follows the data, and goes no further."""

import pytest
from support import ROOT, labels, play

import kwdsl

VARIANTS = ROOT / "examples" / "variants"
PLAN = """
    rule H1 "Only Red knows the plan."
        state plan: number = {plan}
        hide plan from blue{when}
"""
UNSEEN = """
    rule H1 "Red sees a Blue company only in column 4."
        hide place of unit from red when unit.side is blue and unit.hex is not nothing and unit.hex.column is not 4
"""


@pytest.fixture(scope="module")
def night():
    return kwdsl.Game.new(kwdsl.load(VARIANTS / "ebb-and-flow" / "hidden-movement.kw"), dice="manual")


@pytest.fixture
def planned(skirmish):
    def started(rules, plan=4, when=""):
        return kwdsl.Game.new(skirmish(PLAN.format(plan=plan, when=when) + rules), dice="manual")

    return started


def told(game, question):
    """The values that Red and Blue are given."""
    answers = (game.why(question, side=side) for side in ("red", "blue"))
    return tuple("unknown" if answer.verdict == "unknown" else answer.value for answer in answers)


def test_the_site_that_was_stocked_is_known_only_to_north_korea():
    game = kwdsl.Game.new(kwdsl.load(VARIANTS / "drive-on-pyongyang" / "decoy-sites.kw"), seed=1).do("stock WMD-Anju")
    for question in ("site", "site.hex", "site is WMD-Anju"):
        why = game.why(question, side="coalition")
        assert (why.verdict, labels(why)) == ("unknown", ["H1"])
    assert game.why("site", side="north_korea").value == "WMD-Anju"


def test_a_hidden_move_does_not_give_away_its_path(night):
    game = night.do("move NK-45 to 3812")
    assert game.why("path", side="un").verdict == "unknown"
    assert game.why("path", side="communist").value[-1] == "3812"


def test_a_unit_that_comes_into_sight_does_not_show_where_it_was(night):
    assert night.why("C-189.hex", side="un").verdict == "unknown"
    game = night.do("move C-189 to 2115 directly")
    assert game.why("C-189.hex", side="un").value == "2115"
    assert game.log("un")[-1].action == "move C-189 to 2115"
    for asked in (game, game.state):
        assert asked.why("C-189.hex at start of game_turn", side="un").verdict == "unknown"
        assert asked.why("C-189.hex at start of game_turn", side="communist").value == "2014"
        assert asked.why("US-1Cv.hex at start of game_turn", side="un").value == "2220"
    assert game.why("path", side="un").verdict == "unknown"


def test_what_was_seen_earlier_stays_known_and_what_lay_under_a_stack_does_not(ebb):
    game = play(kwdsl.Game.new(ebb), "move C-189 to 2115", "move C-191 to 1816")
    assert game.why("C-189.hex at start of game_turn", side="un").value == "2014"
    assert game.why("C-191.hex", side="un").value == "1816"
    assert game.why("C-191.hex at start of game_turn", side="un").verdict == "unknown"


def test_a_unit_that_goes_out_of_sight_does_not_show_where_it_went(skirmish):
    book = skirmish(f"{UNSEEN}        before movement when turn is 1 and side is red: place Yoke in 0404")
    game = play(kwdsl.Game.new(book), "done", "move Yoke to 0504")
    assert [entry.action for entry in game.log("red")] == ["done", "move in secret"]


def test_a_hex_in_plain_sight_is_known_to_be_empty(skirmish):
    state = skirmish(UNSEEN).start()
    assert state.ask("count of 0402.units").value == 0
    assert state.ask("count of 0302.units").verdict == "unknown"


def test_what_is_worked_out_from_a_secret_is_secret(planned):
    game = planned("""
        procedure muse(hint: number)
            fix twice = hint * 2
            fix plain = turn + 1
            if plan is 4: fix mood = 1
            otherwise: fix mood = 2
            for each_one in {plan}: red must ponder
        action ponder
        before movement: do muse(plan + 1)
    """)
    for asked in (game, game.state):
        found = [told(asked, name) for name in ("hint", "twice", "mood", "each_one", "plain")]
        assert found == [(5, "unknown"), (10, "unknown"), (1, "unknown"), (4, "unknown"), (2, 2)]
    assert [effect.text for effect in game.do("ponder").do("done").log("blue")[-1].effects] == ["plain: 2"]


def test_a_choice_or_a_die_is_as_secret_as_the_state_that_it_reaches(planned):
    game = planned("""
        procedure file_away(figure: number): set plan to figure
        action decide(aim: number in 1 to 3)
            roll luck on d6
            roll weather on d6
            fix both = aim + luck
            do file_away(both)
        offer decide in movement
    """)
    game = play(game, "decide 2", "roll 3", "roll 5")
    assert [entry.action for entry in game.log("blue")] == ["decide in secret", "roll in secret", "roll 5"]
    assert [entry.action for entry in game.log("red")] == ["decide 2", "roll 3", "roll 5"]
    found = [told(game, name) for name in ("aim", "luck", "both", "figure", "weather")]
    assert found == [(2, "unknown"), (3, "unknown"), (5, "unknown"), (5, "unknown"), (5, 5)]


def test_only_the_side_that_pays_is_told_a_secret_price(planned):
    state = planned("""
        action toil
        offer toil for 1 dues
        before movement: red must pay plan dues
    """).state
    assert [state.view(side).decision.owed for side in ("red", "blue")] == [4, None]
    assert state.view("blue").decision.prompt == "Red must pay a secret amount in dues: toil."


def test_a_state_that_is_shown_at_last_keeps_its_past(planned):
    rules = """
        action replan(aim: number in 1 to 9): set plan to aim
        offer replan in movement
        define kept = plan is (plan at start of game)
        define steady = (plan is 4) throughout game
    """
    one, two = (play(planned(rules, 4, " unless plan is 7"), f"replan {n}", "replan 7") for n in (4, 5))
    assert told(one, "plan") == (7, 7)
    assert (told(one, "kept"), told(one, "steady")) == ((False, "unknown"), (False, "unknown"))
    assert one.why("plan", side="blue") == two.why("plan", side="blue")
    assert "4 → 5" in str(two.why("plan", side="red"))


def test_a_tally_of_secret_choices_is_secret(skirmish):
    game = kwdsl.Game.new(
        skirmish("""
            rule H1 "A company may be named the leader, in secret."
                state unit.leader: truth = no
                hide leader of unit from enemy(unit.side)
                action appoint(unit in fielded(actor)): set unit.leader to yes
                offer appoint in movement
                forbid appoint when unit did appoint this game
        """)
    ).do("appoint Able")
    assert told(game, "Able did appoint this game") == (True, "unknown")
    assert told(game, "Baker did appoint this game") == (False, "unknown")
    assert told(game.do("move Able to 0101"), "Able did move this phase") == (True, True)


def test_a_battles_result_is_read_out_though_its_column_rests_on_unseen_supply(night):
    game = play(night, "move C-189 to 2115", "done", "attack 2116 with C-189", "roll 3")
    for question in ("die", "result", "attackers", "defenders", "attacker_loss"):
        assert game.why(question, side="un").value == game.why(question, side="referee").value is not None


def test_advice_does_not_rest_on_a_hidden_printed_value(write):
    rules = """
        game "Sample"
        language 1
        sides red, blue
        rule 1 "Red may probe a fort whose strength it cannot see."
            board of squares labelled "xxyy" sized 2 by 2
            piece unit
                side: side
                strength: number
                | id   | side | strength |
                | Fort | blue | {}        |
                | Camp | red  | 3        |
            hide strength of unit from enemy(unit.side)
            action probe
                odds of taken
                roll die on d6
                fix taken = die is more than Fort.strength
            sequence
                place Fort in 0101
                red may probe
        doctrine D1 "Probe if it may work."
            score probe by 6 * expected (taken)
    """
    weak, strong = (kwdsl.load(write("game.kw", rules.format(n))).start().advice() for n in (1, 6))
    assert weak == strong
    assert weak.summary == "The bot would play `probe`, worth 3."


def test_advice_does_not_rest_on_a_value_stored_from_a_secret(planned):
    rules = """
        procedure muse
            fix hint = plan
            blue must bet
        in muse: action bet(stake: number in 1 to 9)
        before movement: do muse
    doctrine D9 "Bet near the hint."
        score bet by 100 - (stake - hint) * (stake - hint)
    """
    assert planned(rules, 2).state.advice() == planned(rules, 8).state.advice()
