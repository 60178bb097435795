import dataclasses
import json
from enum import Enum
from fractions import Fraction
from typing import get_args, get_origin, get_type_hints

import pytest
from pyrsistent import plist, pmap, pset

from kwdsl.compiler.load.files import gather
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.storage.codec import CLASSES, decode, encode
from kwdsl.storage.paths import bundled_games
from kwdsl_interpreter.frozen import FrozenDict, FrozenList
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.position import Entries, Position
from kwdsl_interpreter.routes.steps import Path


def reachable(*roots):
    """Our classes that the annotations of the roots' fields lead to. An enum is written by name, so it ends a path."""
    found, waiting = set(), list(roots)
    while waiting:
        hint = waiting.pop()
        waiting += get_args(hint)
        cls = get_origin(hint) or hint
        if isinstance(cls, type) and cls.__module__.startswith("kwdsl") and cls not in found:
            found.add(cls)
            if not issubclass(cls, Enum):
                waiting += get_type_hints(cls).values()
    return found


def test_every_class_that_a_program_or_a_position_can_hold_is_listed():
    """`Path` is the one value of the rules language that has a class of ours, and `Value` does not name it."""
    found = reachable(Program, Position, Path)
    assert found - set(CLASSES) == set()
    assert set(CLASSES) - found <= {FrozenDict, FrozenList}
    assert len({cls.__name__ for cls in CLASSES}) == len(set(CLASSES))


@pytest.mark.parametrize(
    "value",
    [
        None,
        [1, [True, "é\ud800", []], 0.5],
        ((), (1,), frozenset({(1, 2)}), Fraction(-1, 3)),
        {(1, "a"): [2], None: {}},
        (Entries({"a": 1}), FrozenDict({1: 2}), FrozenList([1])),
        (plist(), plist([1, 2]), pmap({"a": (1,)}), pset([1])),
        (Form.SET, "set", *Builtin),
        Path("walk", (1,), (2, 3), Fraction(3, 2)),
    ],
)
def test_a_value_comes_back_with_its_types(value):
    again = decode(encode(value))
    assert (again, repr(again), encode(again)) == (value, repr(value), encode(value))


def test_what_was_shared_stays_shared():
    column = tuple(range(3))
    first, (second,), equal = decode(encode([column, (column,), tuple(range(3))]))
    assert first is second and first is not equal


@pytest.mark.parametrize("game", bundled_games())
def test_each_games_program_comes_back(game):
    program = compile_sources(gather(game).for_play()).program
    again = decode(encode(program))
    assert dataclasses.astuple(again) == dataclasses.astuple(program)


def test_a_class_that_is_not_listed_is_named():
    with pytest.raises(TypeError, match="builtins.set is not among"):
        encode([({1},)])


@pytest.mark.parametrize("name", ["os.system", "eval", "Machine", "plist", "__builtins__", "Definition", "@"])
def test_decoding_builds_only_listed_classes(name):
    with pytest.raises(ValueError, match="cannot be decoded"):
        decode(json.dumps({name: ["true"]}).encode())
