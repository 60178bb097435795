"""Games whose move trees are known. The figures are OpenSpiel's, and owe nothing to this engine."""

from collections import Counter
from fractions import Fraction
from functools import cache

import pytest
from support import ROOT

import kwdsl
from kwdsl.authoring.check import check
from kwdsl.authoring.examples.suite import run_examples

FOLDER = ROOT / "examples" / "classics"


def start(name, **options):
    return kwdsl.load(FOLDER / f"{name}.kw").start(options=options)


def walked(state):
    """The number of games with each winner, and of nodes. Equal states are worked out once."""

    @cache
    def below(state):
        if state.outcome:
            return Counter({state.outcome.winner: 1, "nodes": 1})
        return sum((below(state.apply(action)) for action in state.actions()), Counter(nodes=1))

    return below(state), below.cache_info().currsize


def levels(state, depth):
    """For each length, the number of sequences of actions and of distinct positions."""
    level = Counter({state: 1})
    for _ in range(depth):
        after = Counter()
        for state, ways in level.items():
            for action in state.actions():
                after[state.apply(action)] += ways
        level = after
        yield level.total(), len(level)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.kw")), ids=lambda path: path.stem)
def test_examples_pass(path):
    results = run_examples(path)
    assert (results.failed, results.unexercised, check(path)) == (0, (), [])


def test_tic_tac_toe():
    counts, states = walked(start("tic-tac-toe"))
    assert (counts, states) == ({"crosses": 131_184, "noughts": 77_904, None: 46_080, "nodes": 549_946}, 5_478)


def test_connect_four():
    assert list(levels(start("connect-four"), 5)) == [(7, 7), (49, 49), (343, 238), (2_401, 1_120), (16_807, 4_263)]


def test_breakthrough():
    assert [ways for ways, _ in levels(start("breakthrough"), 3)] == [22, 484, 11_132]


def test_hex():
    counts, _ = walked(start("hex", size="three"))
    assert (counts["black"], counts["black"] + counts["white"], counts[None]) == (165_600, 257_760, 0)


def test_pig():
    @cache
    def chances(state):
        if state.outcome:
            return Counter({state.outcome.winner: Fraction(1)})
        options = state.chances() or [(action, Fraction(1, len(list(state.actions())))) for action in state.actions()]
        shares = (Counter({k: v * p for k, v in chances(state.apply(action)).items()}) for action, p in options)
        return sum(shares, Counter())

    state = start("pig", length="tiny")
    counts, _ = walked(state)
    assert [counts[winner] for winner in ("first", "second", None)] == [893, 730, 3_044]
    assert chances(state) == {
        "first": Fraction(1915, 5184),
        "second": Fraction(29575, 124416),
        None: Fraction(48881, 124416),
    }
