"""The fast evaluator is held equal to the plain one, which walks every rule with no lifting and no shared caches."""

from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SETTINGS, SKIRMISH, random_game

from kwdsl.api.state import turn_of
from kwdsl.compiler.check.names import Names
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.expressions import Call, Const
from kwdsl_interpreter.machine import Machine
from kwdsl_interpreter.reference import ReferenceEvaluator

pytestmark = pytest.mark.parametrize(("game", "scenario"), SETTINGS)
places = st.tuples(st.integers(0, 1), st.integers(0, 10_000))


def parts(game, scenario, place):
    record = random_game(game, scenario, place[0])
    at = place[1] % len(record.actions)
    state = record.at(at)
    return record, at, turn_of(state).rules.engine, turn_of(state).position


def outcome(evaluator, expr, position):
    try:
        return evaluator.value(expr, position, {})
    except Fault:
        return Fault


@settings(max_examples=5)
@given(place=places)
def test_they_offer_the_same_actions_and_reach_the_same_position(game, scenario, place):
    record, at, engine, position = parts(game, scenario, place)
    plain, pending = ReferenceEvaluator(engine.program), engine.pending(position)
    if isinstance(pending, Prompt):
        slow = Prompt(plain, position, pending.decide)
        assert list(islice(slow.answers(), 150)) == list(islice(pending.answers(), 150))
        assert slow.sample(Random(at)) == pending.sample(Random(at))
    answer = turn_of(record.at(at)).admit(record.actions[at])
    assert Machine(plain).answer(position, answer) == turn_of(record.at(at + 1)).position


@settings(max_examples=2)
@given(place=places, random=st.integers(0, 10**6).map(Random))
def test_they_give_every_definition_the_same_value(game, scenario, place, random):
    _, _, engine, position = parts(game, scenario, place)
    plain, names, compared = ReferenceEvaluator(engine.program), Names.of(engine.program), 0
    # The plain evaluator takes minutes over a doctrine's marches across the map. The skirmish's is small.
    is_small = game == str(SKIRMISH)
    formulas = [f for f in engine.program.formulas.values() if is_small or engine.rules[f.rule].source != "doctrine"]
    for formula in formulas:
        args = []
        for _, type_ in formula.parameters:
            pool = sorted(names.everything(type_.member) or range(1, 20))
            value = frozenset(random.sample(pool, min(3, len(pool)))) if type_.is_collection else random.choice(pool)
            args.append(Const(type_, formula.base.span, value))
        call = Call(formula.base.type, formula.base.span, formula.name, tuple(args))
        expected = outcome(plain, call, position)
        compared += expected is not Fault
        assert outcome(engine.fast, call, position) == expected, formula.name
    assert compared >= len(formulas) // 3
