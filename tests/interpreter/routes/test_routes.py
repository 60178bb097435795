import pytest

from kwdsl.api.state import turn_of
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.routes.steps import explore, party_of


@pytest.mark.parametrize("cost", ["1", "0", "if to.row is 2 then 0 else 1", "to.column / 3", "1 / (to.row + 16)"])
def test_both_evaluators_find_the_same_paths_in_the_same_order(skirmish, cost):
    state = skirmish(f'rule H1 "x"\n    route roam from 0302 paying ({cost}) within 2').start()
    engine = turn_of(state).rules.engine
    fast, plain = (
        explore(party_of(evaluator, turn_of(state).position, "roam", (), False)).whole()
        for evaluator in (engine.fast, ReferenceEvaluator(engine.program))
    )
    assert fast == plain and len(fast) > 6


@pytest.mark.parametrize(
    ("terms", "ban", "expected"),
    [
        ("paying 2 within 2", "no", True),
        ("paying 3 within 2", "no", False),
        ("paying 0 within 0", "no", True),
        ("paying 1 within 2", "to in neighbours(0302)", False),
        ("paying 1 within 2", "first_step and to is not 0303", True),
        ("paying (if to is 0303 then 3 else 1) within 2", "first_step and to is not 0303", False),
        ("exactly 2", "not first_step", False),
    ],
)
def test_both_evaluators_know_whether_there_is_any_step(skirmish, terms, ban, expected):
    turn = turn_of(skirmish(f'rule H1 "x"\n    route roam from 0302 {terms}\n    forbid roam when {ban}').start())
    for evaluator in (turn.rules.engine.fast, ReferenceEvaluator(turn.rules.program)):
        party = party_of(evaluator, turn.position, "roam", (), False)
        assert party[0].has_step(party) is expected
