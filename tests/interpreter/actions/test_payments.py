"""`must pay at least`. In the example game Able has a strength of 3, and Baker of 2."""

import pytest
from support import flat, play

EXCHANGE = """
rule H1 "An exchange."
    action forfeit(unit in fielded(actor)): place unit in casualties
    offer forfeit for unit.strength points
    state left: number = 99
    before movement when side is red and turn is 1
        red must pay {amount} points
        {then}
"""


@pytest.fixture
def exchange(skirmish):
    return lambda amount, then="set left to owed", more="": skirmish(
        EXCHANGE.format(amount=amount, then=then) + more
    ).start()


def offered(state):
    return sorted(map(str, state.actions()))


def test_only_a_payment_of_at_least_so_much_can_be_overpaid(exchange):
    assert offered(exchange("2")) == ["forfeit Baker"]
    assert offered(exchange("at least 2")) == ["forfeit Able", "forfeit Baker"]


@pytest.mark.parametrize(("lost", "left"), [(["Able"], 0), (["Baker", "Able"], -2)])
def test_it_ends_as_soon_as_it_is_covered(exchange, lost, left):
    state = play(exchange("at least 3"), *(f"forfeit {name}" for name in lost))
    assert state.ask("left").value == left


def test_otherwise_runs_when_all_is_not_enough(exchange):
    state = play(exchange("at least 6", then="otherwise: set left to owed"), "forfeit Able", "forfeit Baker")
    assert state.ask("left").value == 1


def test_a_cancelled_overpayment_is_given_back(exchange):
    state = exchange("at least 2", more="    before forfeit when unit is Able: cancel forfeit\n")
    assert state.apply("forfeit Able").decision.owed == 2


def test_the_prompt_and_the_explanation_say_at_least(exchange):
    state = exchange("at least 2")
    assert state.decision.prompt == "Red must pay at least 2 in points: forfeit."
    assert "It pays 3, and at least 2 in points must be paid" in flat(state.why("forfeit Able"))


def test_the_explanation_says_what_is_left_to_pay(exchange):
    assert "Points: this takes 2, and leaves 3 of 5." in flat(exchange("5").why("forfeit Baker"))
