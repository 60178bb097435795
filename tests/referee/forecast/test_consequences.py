"""The expected chances are counted from the printed tables, or by hand for the small game here."""

from fractions import Fraction as F

import pytest

import kwdsl

ATTACK = "attack 2014 with C-29, C-31, C-35"
DUEL = """
    rule T1 "A duel is lost on a roll of 1 to 4, after modifiers. The loser gives up a company."
        action duel odds of total
            step arming: actor may aim or brace
            roll first_die on d6
            fix total = first_die + edge
            if total is at most 4: actor must give_up
            roll second_die on d6
        in duel
            state aimed: truth = no
            value edge reads "the edge" = 0
            action aim: set aimed to yes
            action brace
        action give_up(unit in fielded(actor)) reads "give up {unit}"
            place unit in casualties
        before movement: side may duel
    rule T2 "Aiming adds 2."
        add 2 to edge when aimed
    describe duel
        odds "an edge of {total - first_die}"
        odds "wins" when total is more than 4
        odds "loses" when total is at most 4
        odds "{count of fielded(actor)} left" when second_die is at least 1
"""


def rows(odds):
    return [(row.dice, row.chance, row.lines) for row in odds.rows]


@pytest.fixture
def state(scene):
    """18 against 8 in the clear is +10, and overcast makes it +15: 0/3, 0/3, 0/2, 1/2, 1/2, 1/1."""
    return scene("combat", "communist", "place C-29, C-31, C-35 in 2013", "place ROK-1 in 2014").state


@pytest.fixture
def duel(skirmish):
    return skirmish(DUEL).start()


def test_the_heading_has_the_strengths_and_the_column_and_each_modifier_has_its_rule(state):
    odds = state.odds(ATTACK)
    assert all(figure in odds.heading[0] for figure in ("18 against 8", "+15 column"))
    assert [(modifier.change, modifier.rule.number) for modifier in odds.modifiers] == [("+1", "5.7"), ("+1", "10.21")]
    assert all(len(modifier.causes) <= 1 for modifier in odds.modifiers)


def test_the_rows_give_the_real_losses_with_the_step_for_human_waves(state):
    odds = state.odds(ATTACK)
    assert [(row.dice, row.chance, row.results) for row in odds.rows] == [
        ("1-2", F(1, 3), ("0/3",)),
        ("3", F(1, 6), ("0/2",)),
        ("4-5", F(1, 3), ("1/2",)),
        ("6", F(1, 6), ("1/1",)),
    ]
    assert [row.lines[0] for row in odds.rows] == 2 * ["The attackers lose 1 step"] + 2 * ["The attackers lose 2 steps"]
    assert all(len(row.lines) == 2 for row in odds.rows)
    assert all(outcome.meaning for outcome in odds.outcomes)
    assert odds.assumed == (), "Who takes the losses changes none of these figures."


def test_an_awaited_roll_has_the_same_rows(state):
    (awaited,) = state.apply(ATTACK).compare_odds().answers
    assert awaited.action == "roll"
    assert awaited.rows == state.odds(ATTACK).rows


def test_once_the_result_is_in_it_is_certain_and_the_strengths_are_not_told_again(state):
    paying = state.apply(ATTACK).apply("roll 6")
    odds = paying.odds("reduce C-29")
    assert odds.distribution == {"1/1": 1}
    assert "The attackers lose 2 steps" in odds.heading and "against" not in str(odds)
    assert not any(choice.odds for choice in paying.choices())


def test_a_forced_choice_is_assumed_and_said(duel):
    odds = duel.odds("duel")
    assert odds.heading == ("An edge of 0",)
    assert rows(odds) == [("1-4", F(2, 3), ("Loses", "1 left")), ("5-6", F(1, 3), ("Wins", "2 left"))]
    assert "plays the first `give up UNIT` on offer, when forced to choose" in odds.assumed[-1]
    assert "(as asked)" in duel.odds("duel", assuming=["give up Baker"]).assumed[-1]


def test_each_answer_inside_a_battle_has_odds(duel):
    inside = duel.apply("duel")
    assert {choice.text: choice.odds for choice in inside.choices()} == {"aim": True, "brace": True, "done": True}
    assert [row.chance for row in inside.odds("aim").rows] == [F(1, 3), F(2, 3)]
    assert [row.chance for row in inside.odds("done").rows] == [F(2, 3), F(1, 3)]
    assert [(modifier.change, modifier.rule.number) for modifier in inside.odds("aim").modifiers] == [("+2", "T2")]
    assert inside.odds("aim", of="first_die + edge").distribution == dict.fromkeys(range(3, 9), F(1, 6))


def test_answers_are_compared_side_by_side(duel):
    compared = duel.apply("duel").compare_odds()
    assert [odds.action for odds in compared.answers] == ["done", "aim", "brace"] and not compared.more
    lines = [line.split() for line in str(compared).splitlines()]
    assert ["done", "aim", "brace"] in lines and ["33%", "67%", "33%", "Wins"] in lines


def test_the_comparison_is_bounded(scene):
    state = scene("combat", "communist", "place C-29, C-31 in 2013", "place C-35, C-79 in 2015", "place ROK-1 in 2014")
    compared = state.state.compare_odds()
    assert len(compared.answers) == 8 and compared.more


def test_a_comparison_is_refused_where_nothing_has_odds_and_to_the_other_side(ebb, state):
    with pytest.raises(kwdsl.UsageError, match="Nothing that can be done now has odds"):
        ebb.start().compare_odds()
    with pytest.raises(kwdsl.UsageError, match="Only the side to act"):
        state.compare_odds(side="un")


def test_lines_alone_give_an_action_odds(skirmish):
    book = skirmish("""
        rule T1 "A scout is found on a 5 or 6."
            procedure search: roll die on d6
            action scout: do search
            before movement: side may scout
        describe search: odds "found" when die is at least 5
    """)
    assert book.start().choices()[0].odds
    assert book.start().odds("scout").distribution == {None: F(2, 3), "Found": F(1, 3)}


def test_a_line_waits_for_a_state_that_is_set_after_the_result(skirmish):
    book = skirmish("""
        rule T1 "A 6 is a rout."
            action throw odds of die
                roll die on d6
                if die is 6: set broken to yes
            in throw: state broken: truth = no
            before movement: side may throw
        describe throw: odds "a rout" when broken
    """)
    assert rows(book.start().odds("throw"))[-1] == ("6", F(1, 6), ("A rout",))


def test_rolls_are_not_merged_if_a_later_rule_reads_the_die(skirmish):
    book = skirmish("""
        rule T1 "Two dice are added."
            action throw odds of total
                roll one_die on d6
                roll other_die on d6
                fix total = one_die + other_die
            before movement: side may throw
    """)
    assert book.start().odds("throw").distribution == {n: F(6 - abs(7 - n), 36) for n in range(2, 13)}


def test_a_line_that_rests_on_a_secret_is_left_out_and_that_is_said(skirmish):
    book = skirmish("""
        rule T1 "Strengths are secret."
            hide strength of unit from enemy(unit.side)
            action throw odds of die: roll die on d6
            before movement: side may throw
        describe throw: odds "Zebra is beaten" when die is more than Zebra.strength
    """)
    odds = book.start().odds("throw")
    assert odds.partial and not any(row.lines for row in odds.rows) and "hidden" in str(odds)
    assert rows(book.start().odds("throw", side="referee"))[-1] == ("4-6", F(1, 2), ("Zebra is beaten",))


def test_the_command_compares_when_it_is_given_no_action(run):
    run("new", "ebb-and-flow", "a.json")
    run("do", "a.json", "move C-189 to 2115")
    run("do", "a.json", "done")
    assert "attack 2116 with C-189" in [odds["action"] for odds in run("odds", "a.json", "--json")["answers"]]
    assert "6 against 6" in run("odds", "a.json", "attack 2116 with C-189")
    assert "needs an action" in run("odds", "a.json", "--of", "result", status=2)


def test_a_modifier_names_every_piece_that_it_rests_on(skirmish):
    book = skirmish("""
        rule S "Tired companies attack one column to the left."
            define tired(unit) = unit.side is red
            subtract 1 from shifts when every unit in force satisfies unit is tired
            begin at combat
                place Able in 0101
                place Baker in 0103
                place Yoke in 0102
    """)
    (modifier,) = book.start().odds("attack Yoke with Able, Baker").modifiers
    assert modifier.causes == ("Able is tired", "likewise Baker")
