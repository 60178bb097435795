"""A refusal leads with what decides it, and names the legal way. The expected values are the printed rules'."""

import re
from random import Random

import pytest
from support import flat, labels, play, random_game

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl_interpreter.naming import Words


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """Starts a game's campaign on its real map with only the units that the statements place. Dice are typed."""

    def started(game, beginning, *statements):
        body = "".join(f"        {line}\n" for line in statements)
        path = tmp_path_factory.mktemp("staged") / "staged.kw"
        path.write_text(
            f'variant "Staged" of {game}\nrule S "The scene."\n    box scratch\n    begin at {beginning}\n{body}'
        )
        return kwdsl.Game.new(kwdsl.load(path), "campaign", dice="manual")

    return started


@pytest.fixture
def korean_war(staged):
    def started(*statements):
        opening = "place units, assets, planes in scratch", "set un.initiative_level to 1"
        return play(staged("korean-war", "operations_segment when turn is 5", *opening, *statements), "roll 9")

    return started


@pytest.fixture(scope="module")
def coalition_to_move():
    state = kwdsl.load("drive-on-pyongyang").start()
    while "move first" not in state.decision.forms:
        state = state.apply("done")
    return state.apply("move first")


def lead(explanation):
    """The rule that the text gives first."""
    return next(reason for reason in explanation.reasons if not reason.secondary).rule.label


def test_an_option_that_is_off_is_the_whole_answer(coalition_to_move):
    why = coalition_to_move.why("heavy strike")
    assert (why.legal, lead(why)) == (False, "15.10")
    assert "is off" in str(why) and "offered" not in str(why)
    with_option = kwdsl.load("drive-on-pyongyang").start(options={"heavy_strike": True}).why("heavy strike")
    assert "not part of this game" not in str(with_option) and "support" in str(with_option)


def test_an_airmobile_unit_is_told_to_fly(coalition_to_move):
    why = coalition_to_move.why("move US-101-Amb to 1822")
    assert (why.alternatives, lead(why)) == (("fly US-101-Amb to 1822",), "12.3 flight")
    assert str(why).splitlines()[1] == "  Legal instead: `fly US-101-Amb to 1822`"


def test_a_move_that_is_too_far_is_told_to_go_by_road(coalition_to_move):
    why = coalition_to_move.why("move US-82-Abn to 1519")  # Road mode doubles the movement factor (10.18).
    assert (why.alternatives, lead(why)) == (("move US-82-Abn by road to 1519",), "10.1")
    assert len(str(why).splitlines()) <= 10


def test_a_blocked_move_gives_the_direct_way_and_the_cost_of_the_way_round(korean_war):
    game = play(korean_war("place US-7-Div in 4016", "place NK-1-Div in 3916"), "activate US-7-Div")
    assert lead(game.why("move strategic to 3816 via 3916")) == "7.3 enemy"
    why = game.why("move tactical to 3816")
    text = flat(why)
    assert lead(why) == "7.3 enemy"
    assert "NK-1-Div is in 3916" in text and "The direct way is 4016 → 3916 → 3816" in text
    assert "The cheapest way round" in text and "against 4" in text  # Tactical Movement has 4 points (7.3).
    assert why.alternatives[0] == "move strategic to 3816"
    assert len(str(why).splitlines()) <= 14


def test_a_hex_that_no_way_enters_is_the_reason_and_not_the_distance(scene):
    why = scene("movement", "communist", "place C-29 in 2010", "place US-2 in 2020").state.why("move C-29 to 2020")
    assert "US-2 is in 2020" in flat(why) and "2020 cannot be entered from any side" in flat(why)


def test_a_path_that_was_spelt_out_is_told_of_the_one_that_works(scene):
    state = scene("movement", "communist", "set sky to clear", "place C-29 in 2015").state
    assert state.why("move C-29 to 2113 via 2014, 2013, 2012").alternatives == ("move C-29 to 2113",)


def test_a_retreat_of_two_is_told_of_the_retreat_of_three(korean_war):
    game = korean_war("place US-7-Div in 3020", "place NK-1-Div in 3021")
    game = play(game, "activate US-7-Div", "attack normal", "roll 7", "done")
    why = game.why("retreat NK-1-Div to 3023")
    assert lead(why) == "9.5 short"
    end = why.alternatives[0].split()[-1]
    assert game.why(f"distance(3020, {end})").value == 4  # Three hexes, each farther from the attacker (9.5).


def test_attackers_that_cannot_take_part_are_left_out(scene):
    state = scene("combat", "un", "place US-2 in 2015", "place US-3 in 2520", "place C-29 in 2014").state
    assert state.why("attack 2014 with US-2, US-3").alternatives[0] == "attack 2014 with US-2"


@pytest.fixture(scope="module")
def fire_and_ice(staged):
    units = "place NK-1 in 2941", "place NK-2 in 2942", "place NK-3 in 3042", "place NK-4 in 3142"
    opening = "place counters in scratch", "set hexes.control to communist", "place NK-HQ-I in 3041"
    front = "place NK-15 in 3043", "place RoK-1 in 3044", "set RoK-1.spent to yes"
    return staged("fire-and-ice", "activations when turn is 3 and side is communist", *opening, *units, *front)


def test_a_fifth_unit_is_refused_by_the_limit_although_the_decision_has_passed(fire_and_ice):
    game = play(fire_and_ice, "activate NK-HQ-I", *(f"activate NK-{number}" for number in (1, 2, 3, 4)))
    assert "activate UNIT" not in game.state.decision.forms
    why = game.why("activate NK-15")
    assert (why.legal, lead(why)) == (False, "9.1 number")
    with pytest.raises(kwdsl.ForbiddenAction) as refused:
        game.do("activate NK-15")
    assert lead(refused.value.explanation) == "9.1 number"


def test_a_decision_that_was_declined_is_not_blamed_on_a_limit(fire_and_ice):
    why = play(fire_and_ice, "activate NK-HQ-I", "activate NK-1", "done").why("activate NK-15")
    assert why.legal is False and "9.1 number" not in labels(why)


def test_a_move_in_the_advance_step_is_told_to_advance_and_when_moves_are_made(fire_and_ice):
    game, rolls = play(fire_and_ice, "activate NK-HQ-I", "activate NK-15", "done"), iter(["roll 6", "roll 1"])
    game = game.do(next(action for action in map(str, game.state.actions()) if action.startswith("attack")))
    while "advance UNIT" not in game.state.decision.forms:
        options = [str(action) for action in game.state.actions()]
        chosen = next((action for action in ("give up all", "done") if action in options), options[0])
        game = game.do(next(rolls) if chosen.startswith("roll") else chosen)
    why = game.why("move NK-15 to 3044")
    assert why.alternatives == ("advance NK-15",)
    assert "exploitation movement" in flat(why) and "still to come" in flat(why)


def test_a_claim_is_told_which_condition_each_objective_fails(staged):
    opening = "place counters in scratch", "place NK-1 in 3043", "place RoK-1 in 3046"
    objective = "place Communist-Objective-1a in 3044", "set Communist-Objective-1a.revealed to yes"
    other = "place Communist-Objective-3a in 3042"  # It can be revealed, so there is something to decide.
    game = staged("fire-and-ice", "victory_point_check when turn is 3", *opening, *objective, other)
    why = game.why("claim objectives")
    assert lead(why) == "12.1.3 claim"
    assert "a UN unit is within three hexes of 3044" in flat(why) and "is not revealed" in flat(why)


def test_another_phase_is_said_to_be_to_come_or_over(scene):
    game = scene("movement", "communist", "place C-29 in 2015", "place C-31 in 2520", "place US-2 in 2014")
    early = flat(game.why("attack 2014 with C-29"))
    assert "offered in the Combat Phase" in early and "still to come in this Communist Player Turn" in early
    assert "If it were the Combat Phase now, it would be legal" in early
    assert "it would be illegal. Forbidden by rule 10." in flat(game.why("attack 2014 with C-31"))
    assert "over for this Communist Player Turn" in flat(game.do("done").why("move C-31 to 2521"))


def test_a_refusal_for_the_wrong_time_cites_the_sequence_of_play_without_quoting_it(scene):
    why = scene("movement", "communist", "place C-29 in 2015", "place US-2 in 2014").why("attack 2014 with C-29")
    assert f"by rule {lead(why)}." in flat(why)
    assert why.rules[0].statement not in flat(why) and why.rules[0].statement in flat(why.text(full=True))


def test_a_path_calls_a_box_by_its_title(skirmish):
    book = skirmish('describe casualties: title "the graveyard"')
    program = rules_of(book).program
    places = [program.board.index[name] for name in ("0101", "casualties")]
    assert Words(program).way(places) == "0101 → the graveyard"


def test_a_piece_of_the_side_that_is_not_to_act_is_told_of_its_own_sides_phase(scene):
    units = "place C-29 in 2015", "place US-2 in 2014"
    early = flat(scene("combat", "communist", *units).why("move US-2 to 2013"))
    assert "US-2 belongs to UN, and it is for Communist to act" in early
    assert "still to come in this Game Turn" in early and "Communist Player Turn" not in early
    assert "over for this Game Turn" in flat(scene("movement", "un", *units).why("attack 2014 with C-29"))


def test_a_further_rule_is_given_with_its_first_fact(scene):
    game = scene("movement", "communist", "place C-29 in 2015", "place C-31 in 2013").do("move C-29 to 2014")
    assert re.search(r"Also against it: .*costs.* \[9\.1\]", flat(game.why("move C-29 to 3213")))


def test_the_other_sides_played_actions_were_legal_and_the_secret_part_is_named():
    game = random_game("ebb-and-flow", "historical", 0, 60)
    played = [entry for entry in game.log("un")[:60] if entry.actor == "communist"]
    answers = [game.why(entry.action, at=entry.number - 1, side="un") for entry in played]
    assert all(why.legal and why.rules for why in answers)
    moves = [why for why in answers if why.question.startswith("move") and "was legal" in why.summary]
    assert moves and all("6.7 fog" in labels(why) for why in moves)


def test_only_the_side_to_act_is_given_alternatives(coalition_to_move):
    assert coalition_to_move.why("move US-101-Amb to 1822", "north_korea").alternatives == ()


@pytest.mark.parametrize("name", kwdsl.games())
def test_in_random_play_verdicts_are_brief_and_cite_a_rule_and_alternatives_are_legal(name):
    state, random, earlier, offered = kwdsl.load(name).start(), Random(3), [], 0
    while state.actor and len(earlier) < 90:
        action = str(state.sample(random))
        if state.actor != "chance":
            earlier.append(action)
            why = state.why(random.choice(earlier[-6:]))
            if why.verdict in ("legal", "illegal"):
                assert why.rules and len(str(why).splitlines()) <= 24, str(why)
                assert not re.search(r"(?<![\w'-])([\w-]+) is \1(?![\w'-])|Set to (yes|no)|It goes by", flat(why))
                assert all(state.why(text).legal for text in why.alternatives), str(why)
                offered += len(why.alternatives)
        state = state.apply(action)
    assert offered
