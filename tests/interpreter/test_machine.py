"""The meaning of statements and handlers, on small additions to the example game."""

from fractions import Fraction

import pytest
from support import flat, labels, play

import kwdsl


def value(state, expression):
    return state.ask(expression, side="referee").value


def test_the_sequence_runs_in_order_and_ends_in_a_draw(skirmish):
    state, seen = skirmish().start(), []
    while state.actor:
        seen.append((value(state, "turn"), state.actor, state.phase))
        state = state.apply("done")
    assert seen == [(turn, side, ("Movement",)) for turn in (1, 2) for side in ("red", "blue")]
    assert (state.outcome.winner, state.outcome.rule.number, list(state.actions())) == (None, "3", [])


def test_handlers_run_in_rule_number_order_whatever_their_order_in_the_file(skirmish):
    book = skirmish("""
        rule H10 "Third."
            state digits: number = 0
            after move: set digits to 10 * digits + 3
        rule H2 "Second."
            after move: set digits to 10 * digits + 2
        rule H11 "First."
            before move: set digits to 10 * digits + 1
    """)
    assert value(play(book.start(), "move Able to 0101"), "digits") == 123


def test_instead_replaces_the_body_and_two_of_them_need_despite(skirmish):
    text = 'rule H1 "One."\n    instead of move: place unit in 0401\n'
    text += 'rule H2 "Two."\n    instead of move{}: place unit in 0404\n'
    assert value(play(skirmish(text.format(" despite H1")).start(), "move Able to 0101"), "Able.hex") == "0404"
    with pytest.raises(kwdsl.RulebookError, match="Rules H1 and H2 both apply instead of move"):
        play(skirmish(text.format("")).start(), "move Able to 0101")


def test_skip_put_and_end_amend_the_sequence(skirmish):
    beside = 'rule H0 "Close."\n    before movement or combat when turn is 1 and side is red: place Yoke in 0101\n'
    assert skirmish(beside + 'rule H1 "x"\n    put combat before movement').start().phase == ("Combat",)
    assert skirmish('rule H1 "x"\n    skip movement when side is red').start().actor == "blue"
    assert play(skirmish('rule H1 "x"\n    after move: end movement').start(), "move Able to 0101").actor == "blue"


def test_a_state_can_last_until_an_occasion_ends(skirmish):
    book = skirmish(
        'rule H1 "x"\n    state unit.tired: truth until end of movement\n    after move: set unit.tired to yes'
    )
    moved = play(book.start(), "move Able to 0101")
    assert (value(moved, "Able is tired"), value(play(moved, "done"), "Able is tired")) == (True, False)


def test_looking_back(skirmish):
    book = skirmish("""
        rule H1 "One move a phase. Red wins by waving and leaving 0102."
            forbid move when times move happened this phase is at least 1
            offer wave free
            action wave
            after movement when red did wave this phase and Able in 0102 at start of movement: red wins
    """)
    state = play(book.start(), "wave", "move Able to 0101")
    assert state.outcome.winner == "red"


def test_spending_an_account(skirmish):
    book = skirmish("""
        rule H1 "Red spends three points on digging and resting."
            state dug: number = 0
            before movement when side is red: red may spend 3 points
            action dig(depth: number in 1 to 3): set dug to dug + depth
            offer dig for depth points
    """)
    state = play(book.start(), "dig 2")
    assert (state.decision.owed, state.decision.account) == (1, "points")
    assert [str(action) for action in state.actions()] == ["dig 1", "done"]
    assert "it costs 2, and only 1 is left" in str(state.why("dig 2"))
    assert play(state, "dig 1").decision.owed is None


def test_otherwise_runs_when_nothing_is_on_offer(skirmish):
    book = skirmish('rule H1 "x"\n    before movement\n        red must attack\n        otherwise: blue wins')
    assert book.start().outcome.winner == "blue"


def test_a_dead_end_says_why_the_candidates_fail(skirmish):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish('rule H1 "x"\n    before movement: red must attack').start()
    (found,) = caught.value.diagnostics
    assert (found.line, found.message) == (3, "A side must act here, but no action is legal.")
    assert "Forbidden by rule 6" in found.help


def test_dice_and_draws_are_decisions_with_exact_chances(skirmish):
    book = skirmish("""
        rule H1 "x"
            state total: number = 0
            before movement when total is 0
                roll sum on 2d6
                draw victim from fielded(blue)
                set total to sum
                place victim in casualties
    """)
    state = book.start()
    assert state.actor == "chance"
    assert {str(action): chance for action, chance in state.chances()}["roll 7"] == Fraction(1, 6)
    assert "the result must be 2, 3" in str(state.why("roll 13"))
    state = play(state, "roll 12")
    assert [(str(action), chance) for action, chance in state.chances()] == [
        (f"draw {n}", Fraction(1, 2)) for n in ("Yoke", "Zebra")
    ]
    assert value(play(state, "draw zebra"), "total is 12 and Zebra in casualties") is True


def test_repeat_runs_until_its_condition_and_a_runaway_loop_is_stopped(skirmish):
    loop = 'rule H1 "x"\n    state n: number = 0\n    before movement\n        repeat until n is {}: set n to n + 2'
    assert value(skirmish(loop.format(10)).start(), "n") == 10
    with pytest.raises(kwdsl.RulebookError, match="seems to loop for ever"):
        skirmish(loop.format(11)).start()


def test_a_move_ends_where_an_event_makes_its_next_step_illegal(skirmish):
    book = skirmish('rule H1 "An ambush."\n    after unit enters hex when hex is 0201: place Yoke in 0301')
    assert value(play(book.start(), "move Able to 0301 via 0201"), "Able.hex") == "0201"


def test_numbers_are_exact_and_stages_run_in_the_declared_order(skirmish):
    book = skirmish("""
        rule H1 "x"
            value a = 7 then multiply then round down then add then limit
            add 1/3 to a
            divide a by 2
            value b = 7
            multiply b by 3
            add 1 to b
            limit b to at most 20
    """)
    assert (value(book.start(), "a"), value(book.start(), "b")) == (Fraction(10, 3), 20)
    assert book.start().ask("a").model_dump()["value"] == "10/3"


def test_preferences_leave_only_the_best_and_a_refusal_names_a_better_action(skirmish):
    state = skirmish(
        'rule H1 "Go far."\n    prefer move with greatest path.length\n    prefer move when unit is Baker'
    ).start()
    assert {str(action).split()[1] for action in state.actions() if action.name == "move"} == {"Baker"}
    why = state.why("move Able to 0101")
    assert labels(why) == ["H1"]
    assert "is legal and is preferred" in flat(why)


def test_a_preference_for_the_same_piece_names_a_better_action_of_that_piece(skirmish):
    state = skirmish('rule H1 "Go east."\n    prefer move for the same unit with greatest path.end.column').start()
    for unit in ("Able", "Baker"):
        why = state.why(f"move {unit} to 0101")
        assert labels(why) == ["H1"]
        assert f"`move {unit} to" in next(line for line in flat(why).splitlines() if "is preferred" in line)


@pytest.mark.parametrize(
    ("clause", "column", "message"),
    [
        ("forbid move when 1 / (turn - 1) is 1", 22, "This divides by zero."),
        ("state foe: unit\n    forbid move when foe.strength is 1", 22, "This is nothing here, so it has no strength."),
        ("set last_turn to 3\n    set last_turn to 5", 5, "both set last_turn, and they disagree"),
    ],
)
def test_a_rule_that_cannot_be_evaluated_halts_with_its_place(skirmish, clause, column, message):
    with pytest.raises(kwdsl.RulebookError) as caught:
        skirmish(f'rule H1 "x"\n    {clause}').start()
    (found,) = caught.value.diagnostics
    assert message in found.message
    assert (found.line, found.column) == (3 + clause.count("\n"), column)


def test_transposed_moves_give_equal_states(skirmish):
    start, one, two = skirmish().start(), "move Able to 0101", "move Baker to 0104"
    both = play(start, one, two), play(start, two, one)
    assert len(set(both)) == 1
    assert play(start, one) != play(start, two)
    with pytest.raises(AttributeError):
        start.actor = "blue"


def test_throughout_remembers_a_lapse_that_has_since_been_mended(skirmish):
    book = skirmish("""
        rule H1 "A company that was in the open all phase may signal."
            action signal(unit in fielded(actor))
            offer signal in movement
            forbid signal unless (unit.hex is open) throughout movement
            action hop(unit in fielded(actor), hex): place unit in hex
            offer hop in movement
    """)
    state = play(book.start(), "hop Able 0303", "hop Able 0102")
    assert (state.why("signal Able").legal, state.why("signal Baker").legal) == (False, True)
    assert "it failed after a hop" in flat(state.why("signal Able"))


def test_a_changed_state_is_an_event_and_its_changes_are_traced_to_their_rules(skirmish):
    book = skirmish("""
        rule H1 "Morale."
            state morale: number = 3
            after morale changes when morale is 0: blue wins
        rule H2 "Moving is tiring."
            after move: set morale to morale - unit.strength + 1
    """)
    game = play(kwdsl.Game.new(book), "move Able to 0101")
    assert "At action 1, 3 → 1 by rule H2" in flat(game.why("morale"))
    assert game.do("move Baker to 0104").state.outcome.winner == "blue"


def test_named_stages_round_between_halvings(skirmish):
    book = skirmish("""
        rule H1 "x"
            value v = 9 then multiply for supply then round up then multiply for rivers then round down
            divide v by 2 for rivers
            divide v by 2 for supply
    """)
    assert value(book.start(), "v") == 2


def test_two_rules_that_ask_for_one_reordering_make_it_once(skirmish):
    rules = 'rule H0 "x"\n    state fights: number = 0\n    before combat: set fights to fights + 1\n'
    book = skirmish(rules + "".join(f'rule H{n} "x"\n    put combat before movement\n' for n in (1, 2)))
    assert value(book.start(), "fights") == 1


def test_a_route_can_be_surveyed(skirmish):
    state = skirmish('rule H1 "x"\n    route walk(start: hex) from start paying cost(from, to) within 2').start()
    assert value(state, "reach of walk(0304)") == sorted(
        value(state, "each hex where distance(0304, hex) in 1 to 2 and hex is not 0302")
    )
    assert value(state, "distance along walk(0304) to {0303}") == 2
    assert value(state, "distance along walk(0304) to {0101}") is None


ADJACENT = 'rule H0 "x"\n    before movement when turn is 1 and side is red: place Able in 0402\nrule H1 "x"\n'


def test_with_means_the_set_where_an_action_also_has_a_single_piece(skirmish):
    state = play(skirmish(ADJACENT + "    forbid attack with unit when unit is Able").start(), "done")
    assert state.actor == "blue"


def test_can_needs_to_know_who_acts(skirmish):
    assert (
        value(skirmish('rule H1 "x"\n    define free(unit, actor: side) = can move(unit)').start(), "free(Able, red)")
        is True
    )
    with pytest.raises(kwdsl.RulebookError, match="nothing here says who"):
        skirmish('rule H1 "x"\n    define free(unit) = can move(unit)')


def test_an_event_can_stop_a_move(skirmish):
    book = skirmish("""
        rule H1 "x"
            state unit.pinned: truth
            after unit enters hex when hex is 0201: set unit.pinned to yes
            stop march when unit is pinned
    """)
    assert value(play(book.start(), "move Able to 0301 via 0201"), "Able.hex") == "0201"


def test_a_step_that_one_rule_forbids_need_not_make_sense_to_the_next(skirmish):
    book = skirmish("""
        rule H1 "x"
            table climb
                | terrain | height |
                | open    | 1      |
                | woods   | -      |
            state hex.wet: truth = yes
            forbid march when to is woods and to is wet
            forbid march when climb[to.terrain] is more than 2
    """)
    assert "0303" not in [choice.word for choice in book.start().choices("move Baker")]


def test_a_counting_state_announces_its_changes(skirmish):
    book = skirmish('rule H1 "x"\n    state n: number = 0\n    after turn changes: set n to n + 1')
    assert value(play(book.start(), "done", "done"), "n") == 1


@pytest.mark.parametrize(
    "clause",
    [
        "prefer move with greatest distance along march(unit) to {0504}",
        "state who: side\n    before movement: who wins",
        "state n: number\n    action dig\n    offer dig for 1 points\n    before movement: red must pay n points",
        "state n: number\n    action dig\n    offer dig for n points\n    before movement: red must pay 1 points",
    ],
)
def test_nothing_halts_a_rule_that_needs_a_value(skirmish, clause):
    with pytest.raises(kwdsl.RulebookError, match="This is nothing here"):
        skirmish(f'rule H1 "x"\n    {clause}').start()


def test_odds_may_read_an_outer_occasion_and_survive_a_decision_that_comes_back(skirmish):
    state = play(skirmish(ADJACENT + "    skip combat when side is blue").start(), "done")
    odds = state.odds("attack Yoke with Able", of="result is routed and side is red")
    assert odds.distribution == {False: Fraction(1, 3), True: Fraction(2, 3)}
    looping = "    state n: number = 0\n    action bid: set n to 1\n"
    looping += "    before attack\n        repeat until n is 1: red may bid"
    state = play(skirmish(ADJACENT + looping).start(), "done")
    assert state.why("attack Yoke with Able").legal
    assert state.odds("attack Yoke with Able").distribution == {"undecided": 1}


def test_begin_at_passes_a_loop_that_only_a_decision_would_end(skirmish):
    rules = """
        rule H1 "Red dawdles before each move, and the game starts late."
            state ready: truth = no until end of movement
            action get_ready
                set ready to yes
            before movement: repeat until ready: red must get_ready
            begin at combat when turn is 2
    """
    assert skirmish(rules).start().view().tracks["turn"] == 2


def test_an_end_in_the_last_statement_of_a_step_still_runs_its_after_handlers(skirmish):
    book = skirmish("""
        rule E "x"
            state tidied: truth = no
            procedure quit: end outing
            before movement when turn is 1
                step outing: do quit
            after outing: set tidied to yes
    """)
    assert book.start().ask("tidied").value is True
