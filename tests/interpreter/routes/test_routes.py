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
