"""What must hold of every game and scenario, tried on the positions of seeded random games."""

import pickle
from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SETTINGS, random_game

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.api.state import turn_of
from kwdsl.authoring.invariants import broken_invariants
from kwdsl.bots import doctrine_action

pytestmark = pytest.mark.parametrize(("game", "scenario"), SETTINGS)

places = st.tuples(st.integers(0, 1), st.integers(0, 10_000))
randoms = st.integers(0, 10**6).map(Random)


def position(game, scenario, place):
    record = random_game(game, scenario, place[0])
    return record, place[1] % len(record.actions)


def mutated(state, text, random):
    """A near miss: one word of an action changed for another of its sort, or one more piece named."""
    view, words = state.view(), text.replace(",", "").split()
    pieces, hexes = [piece.name for piece in view.pieces], [hex_.name for hex_ in view.hexes]
    at = random.randrange(len(words))
    if words[at] in hexes:
        words[at] = hexes[(hexes.index(words[at]) + random.choice((-23, -22, -2, -1, 1, 2, 22, 45))) % len(hexes)]
    elif words[at] in pieces:
        words[at] = f"{words[at] * random.randrange(2)} {random.choice(pieces)}"
    return " ".join(words)


def test_random_games_keep_every_invariant(game, scenario):
    for seed in range(2):
        record = random_game(game, scenario, seed)
        assert [broken_invariants(record.at(n)) for n in range(len(record.actions) + 1)] == [[]] * (
            len(record.actions) + 1
        )


@settings(max_examples=15)
@given(place=places, random=randoms)
def test_an_old_state_never_changes(game, scenario, place, random):
    record, at = position(game, scenario, place)
    state = later = record.at(at)
    before = pickle.loads(pickle.dumps(state)), hash(state), state.view("referee")
    for _ in range(5):
        later = later.apply(later.sample(random)) if later.actor else later
    assert (state, hash(state), state.view("referee")) == before
    assert state.apply(record.actions[at]) == record.at(at + 1)


def told(explanation):
    """Not which reasons are secondary: `why` also answers for a later phase, which makes a forecast of less use."""
    return [(one.text, one.role, one.rule) for reason in explanation.reasons for one in reason.walk()]


@settings(max_examples=15)
@given(place=places, random=randoms)
def test_why_agrees_with_apply(game, scenario, place, random):
    record, at = position(game, scenario, place)
    state = record.at(at)
    legal = str(state.sample(random))
    assert state.why(legal).legal is True
    for text in (mutated(state, legal, random), mutated(state, legal, random), random.choice(record.actions)):
        why = state.why(text)
        try:
            state.apply(text)
        except kwdsl.MalformedAction:  # `why` may read it loosely, but must then say how.
            assert why.reading or why.legal is not True
        except kwdsl.IllegalAction as error:
            assert (why.legal, told(why)) == (False, told(error.explanation))
            assert why.rules or not isinstance(error, kwdsl.ForbiddenAction)
        else:
            assert why.legal is True
            assert why.rules


@settings(max_examples=15)
@given(place=places, random=randoms)
def test_every_listed_action_applies_and_its_text_parses_back(game, scenario, place, random):
    record, at = position(game, scenario, place)
    state = record.at(at)
    listed = list(islice(state.actions(), 400))
    assert listed
    assert len(set(listed)) == len(listed)
    for action in random.sample(listed, min(len(listed), 8)):
        assert state.apply(action) == state.apply(str(action).upper())
        turn = turn_of(state)
        assert turn.text(turn.admit(str(action)), turn.words(turn.viewer())) == action.text


@settings(max_examples=15)
@given(place=places, random=randoms)
def test_every_chain_of_choices_ends_in_a_legal_action(game, scenario, place, random):
    record, at = position(game, scenario, place)
    state = record.at(at)
    choice = random.choice(state.choices())
    while not choice.complete or (random.random() < 0.3 and state.choices(choice.text)):
        choice = random.choice(state.choices(choice.text))
    assert state.why(choice.text).legal


@settings(max_examples=2)
@given(place=places)
def test_saving_and_opening_gives_an_equal_state(game, scenario, tmp_path, place):
    record, at = position(game, scenario, place)
    typed = kwdsl.Game.new(record.book, scenario, options=record.options, dice="manual")
    for action in record.actions[:at]:
        typed = typed.do(action)
    typed.save(tmp_path / "game.json")
    opened = kwdsl.Game.open(tmp_path / "game.json")
    assert (opened.state, hash(opened.state), opened.notice) == (record.at(at), hash(record.at(at)), None)


def games_with_fighting(game, scenario):
    """Random play may never come to a battle, but the bot does."""
    yield from (random_game(game, scenario, seed) for seed in range(2))
    record, random = kwdsl.Game.new(kwdsl.load(game), scenario, seed=1), Random(1)
    while record.state.actor and len(record.actions) < 300:
        record = record.do(doctrine_action(record.state, random))
    yield record


def test_odds_sum_to_one_and_hold_what_happened(game, scenario):
    tried = 0
    for record in games_with_fighting(game, scenario):
        verbs = {action.template[0] for action in rules_of(record.book).program.actions.values() if action.odds_of}
        for at in [at for at, text in enumerate(record.actions[:-2]) if text.split()[0] in verbs][:3]:
            turn = turn_of(record.at(at))
            text = turn.text(turn.admit(record.actions[at]), turn.words(None))  # The referee knows no handles.
            odds, rolled = record.at(at).odds(text, side="referee"), record.at(at + 1).chances()
            tried += 1
            assert sum(odds.distribution.values()) == 1
            if rolled and record.at(at + 2).actor != "chance" and list(odds.distribution) != [None]:
                assert sum(chance for _, chance in rolled) == 1
                assert record.why(odds.of, at + 2, "referee").value in odds.distribution
        if tried:
            break
    assert tried


def test_each_side_can_read_its_log_and_view(game, scenario):
    record = random_game(game, scenario)
    for side in record.book.sides:
        assert len(record.log(side, since=-min(40, len(record.actions)))) == min(40, len(record.actions))
        assert kwdsl.View.model_validate_json(record.state.view(side).model_dump_json()).side == side
