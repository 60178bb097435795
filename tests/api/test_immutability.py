"""Nothing that the public interface returns can be used to change a later answer."""

import copy
import dataclasses
import gc
import json
import operator
import pickle
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

import pytest
from pydantic import BaseModel
from support import play

import kwdsl
from kwdsl.api.state import turn_of

MORE = """
    option fog "It changes nothing."
    rule H1 "Hexes, pieces and the game hold collections too."
        state hex.visitors: set of unit
        state unit.trail: set of hex
        state movers: set of unit
        after move
            set movers to movers + unit
            set unit.trail to unit.trail + unit.hex
            set unit.hex.visitors to movers
    show unit as "Moved" with badge "M" when unit in movers
"""
ATOMS = (str, int, Fraction, type(None))
WRAPPERS = (kwdsl.Rulebook, kwdsl.State, kwdsl.Game, kwdsl.Action)


@pytest.fixture
def game(skirmish):
    """A game with typed dice, just after an attack has been rolled."""
    game, random = kwdsl.Game.new(skirmish(MORE), options={"fog": True}, dice="manual"), Random(1)
    while not (game.actions and game.actions[-1].startswith("roll") and game.state.ask("movers").value):
        game = game.do(game.state.sample(random))
    return game


def answers(game):
    """What each public call returns, by its name."""
    book, rolling, state, attack = game.book, game.at(-1), game.at(-2), game.actions[-2]
    with pytest.raises(kwdsl.IllegalAction) as refused:
        state.apply("move Able to 9999")
    end, random = game.state, Random(1)
    while end.actor:
        end = end.apply(end.sample(random))
    return {
        "games": kwdsl.games(),
        "load": book,
        "Rulebook.start": book.start(),
        "State.actions": list(islice(state.actions(), 5)),
        "State.advice": state.advice(),
        "State.apply": state.apply(attack),
        "State.ask": state.ask("movers"),
        "State.battle": [state.battle(attack), rolling.battle()],
        "Game.battle": game.battle(),
        "Rulebook.charts": book.charts(),
        "State.chances": rolling.chances(),
        "State.choices": [state.choices(), book.start().choices("move Able")],
        "State.edit": state.edit("place Baker in 0101", force=True),
        "State.suppose": state.suppose(attack, side="referee"),
        "Game.edit": game.undo(force=True).edit("place Baker in 0101", force=True),
        "State.odds": [state.odds(attack), state.odds(attack, "movers")],
        "State.compare_odds": state.compare_odds(),
        "State.sample": [state.sample(Random(1)), end],
        "State.view": [state.view(side) for side in (*book.sides, "referee")],
        "State.why": [state.why(attack), refused.value.explanation],
        "State.why_not": state.why_not("move", "Able"),
        "State.how": state.how("move Able to 0101"),
        "Game.how": game.how("move Able to 0101", 0),
        "Game.advice": game.advice(at=0),
        "Game.at": state,
        "Game.do": game.undo(force=True).do(game.actions[-1]),
        "Game.dumps": game.dumps(),
        "Game.loads": kwdsl.Game.loads(game.dumps()),
        "State.svg": [state.svg(), state.svg("red")],
        "Game.export": game.export("page", "outcome"),
        "Game.log": game.log(),
        "Game.new": game,
        "Game.under": game.under(book),
        "Game.undo": game.undo(force=True),
        "Game.viewer": game.viewer(),
        "Game.why": game.why(state.odds(attack).of),
    }


def attributes(thing):
    """The names of its public fields and properties."""
    fields = getattr(thing, "__dict__", ())
    properties = (name for name, member in vars(type(thing)).items() if isinstance(member, property))
    return [name for name in (*fields, *properties) if not name.startswith("_")]


def parts(thing):
    if isinstance(thing, Mapping):
        return [*thing.keys(), *thing.values()]
    if isinstance(thing, list | tuple):
        return list(thing)
    assert isinstance(thing, (BaseModel, *WRAPPERS)), f"This test does not know how to change a {type(thing)}."
    return [getattr(thing, name) for name in attributes(thing)]


def reachable(thing, seen) -> Iterator[object]:
    """Every object in a result that is not an atom, each after its own parts."""
    if not isinstance(thing, ATOMS) and id(thing) not in seen:
        seen[id(thing)] = thing
        for part in parts(thing):
            yield from reachable(part, seen)
        yield thing


def described(thing):
    """A copy that shares nothing with the original."""
    return repr(thing) if isinstance(thing, ATOMS) else [type(thing).__name__, *map(described, parts(thing))]


def changes(thing):
    """Each ordinary way to change an object, as a function and its further arguments."""
    if isinstance(thing, Mapping):
        key = next(iter(thing), "new")
        yield from ((operator.setitem, key, "x"), (operator.delitem, key), (operator.ior, {"new": "x"}))
        calls = [("update", {"new": "x"}), ("setdefault", "other", "x"), ("pop", key), ("popitem",), ("clear",)]
    elif isinstance(thing, list):
        yield from ((operator.iadd, ["x"]), (operator.imul, 2), (operator.setitem, 0, "x"), (operator.delitem, 0))
        calls = [("append", "x"), ("extend", "x"), ("insert", 0, "x"), ("remove", "x"), ("reverse",), ("pop",)]
        calls += [("clear",), ("sort",)]
    else:
        calls = []
        for name in (*attributes(thing), "new"):
            yield from ((setattr, name, "x"), (delattr, name))
    yield from ((operator.methodcaller(*call),) for call in calls)


def is_refused(thing, change, *args):
    try:
        change(thing, *args)
    except (TypeError, AttributeError, ValueError):
        return True
    except LookupError:
        pass
    return False


def test_every_public_call_is_tried(game):
    classes = (kwdsl.Rulebook, kwdsl.State, kwdsl.Game)
    methods = {f"{one.__name__}.{name}" for one in classes for name in vars(one) if callable(getattr(one, name))}
    assert {name for name in methods if "._" not in name} - set(answers(game)) == {"Game.open", "Game.save"}


def test_no_change_to_any_result_alters_a_later_answer(game):
    before = described(answers(game))
    for thing in list(reachable(answers(game), {})):
        for change in list(changes(thing)):
            is_refused(thing, *change)
    assert described(answers(game)) == before


def test_every_object_and_all_that_it_holds_refuses_every_change(game):
    """Only a list or dict that a call or a property makes afresh for its caller may be changed."""
    objects = [one for one in reachable(answers(game), {}) if isinstance(one, (BaseModel, *WRAPPERS))]
    stored = [value for one in objects for name, value in getattr(one, "__dict__", {}).items() if name[0] != "_"]
    containers = [one for value in stored if isinstance(value, Mapping | list) for one in reachable(value, {})]
    assert any(isinstance(one, list) and one for one in containers)
    for thing in objects + containers:
        assert [change for change in list(changes(thing)) if not is_refused(thing, *change)] == [], type(thing)


def test_the_private_parts_of_an_object_cannot_be_changed_either(game):
    for thing in (game, game.book, game.state, game.at(0).sample(Random(1))):
        names = [name for kind in type(thing).__mro__ for name in getattr(kind, "__slots__", ())]
        for name in (*names, "__dict__"):
            assert is_refused(thing, setattr, name, {}) and is_refused(thing, delattr, name)
        assert is_refused(thing, lambda one: vars(one).update(text="x"))
        assert is_refused(thing, lambda one: one.__dict__.clear())


def test_what_is_frozen_still_serves_as_a_dict_or_a_list(game):
    view, value = game.state.view(), game.state.ask("movers").value
    assert isinstance(value, list) and value == list(value) == view.tracks["movers"]
    for frozen in (value, view.tracks, view.titles, view.hexes[0].attributes, view.looks[0].traits):
        assert isinstance(frozen, dict | list)
        assert json.loads(json.dumps(frozen)) == pickle.loads(pickle.dumps(frozen)) == copy.deepcopy(frozen) == frozen
    assert pickle.loads(pickle.dumps(view)) == copy.deepcopy(view) == view
    assert kwdsl.View.model_validate_json(view.model_dump_json()) == view


def test_a_dump_is_ordinary_and_is_the_callers_own(game):
    before = described(answers(game))
    for model in [one for one in reachable(answers(game), {}) if isinstance(one, BaseModel)]:
        for thing in list(reachable(model.model_dump(), {})):
            assert type(thing) in (dict, list, tuple)
            with suppress(AttributeError):
                thing.clear()
    assert described(answers(game)) == before


def test_a_sampled_action_is_only_its_text_anywhere_else(skirmish):
    start = skirmish().start()
    action = next(one for seed in range(99) if (one := start.sample(Random(seed))).name == "move")
    assert vars(action) == dataclasses.asdict(action) == {"text": action.text, "name": "move", "free": False}
    assert pickle.dumps(action) == pickle.dumps(kwdsl.Action(action.text, action.name))
    assert start.apply(action) == start.apply(action.text)
    assert start.apply(dataclasses.replace(action, text="done")) == start.apply("done")
    with pytest.raises(kwdsl.ForbiddenAction):
        play(start, action, action)


def test_a_sampled_action_does_not_keep_its_state_alive(skirmish):
    state = skirmish().start()
    action, turn = state.sample(Random(1)), weakref.ref(turn_of(state))
    del state
    gc.collect()
    assert turn() is None and action.text
