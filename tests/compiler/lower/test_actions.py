"""`with unit in PARAMETER`, on an action that has two sets of units."""

from support import flat

DUEL = """
rule H1 "A duel."
    action duel(ours: set of unit, theirs: set of unit) reads "duel {ours} against {theirs}"
    offer duel in movement
rule H2 "Able starts none."
    forbid duel with unit in ours when unit is Able
"""


def test_a_ban_looks_only_at_the_set_that_it_names(skirmish):
    state = skirmish(DUEL).start()
    assert state.why("duel Baker against Able").legal
    assert "Forbidden by rule H2" in flat(state.why("duel Able, Baker against Yoke"))


def test_an_exception_may_name_the_other_set(skirmish):
    state = skirmish(DUEL + 'rule H3 "x"\n    allow duel with unit in theirs when unit is Yoke despite H2').start()
    assert state.why("duel Able against Baker, Yoke").legal
    assert not state.why("duel Able, Yoke against Baker").legal


def test_an_exception_on_the_same_set_is_for_the_same_member(skirmish):
    state = skirmish(DUEL + 'rule H3 "x"\n    allow duel with unit in ours when unit is Baker despite H2').start()
    assert not state.why("duel Able, Baker against Yoke").legal
