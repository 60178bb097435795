"""Every type of ours that a public name takes, gives or holds can be imported."""

import inspect
from typing import get_args, get_type_hints

import pytest
from pydantic import BaseModel

import kwdsl
import kwdsl.asgi


def annotations(found):
    """Of a function; or of a class's public fields, properties and methods."""
    if not inspect.isclass(found):
        yield from get_type_hints(found).values()
        return
    is_model = issubclass(found, BaseModel)
    fields = {name: one.annotation for name, one in found.model_fields.items()} if is_model else get_type_hints(found)
    yield from (hint for name, hint in fields.items() if not name.startswith("_"))
    for base in (one for one in found.__mro__ if is_ours(one)):
        for name, member in list(vars(base).items()):
            function = next(
                filter(None, (getattr(member, part, None) for part in ("fget", "func", "__func__"))), member
            )
            is_public = not name.startswith("_") or (name == "__init__" and issubclass(found, Exception))
            if is_public and inspect.isfunction(function):
                yield from annotations(function)


def is_ours(hint):
    return inspect.isclass(hint) and hint.__module__.startswith("kwdsl")


def reached(roots):
    seen, pending = (
        set(),
        [*roots, *(hint for root in roots if not inspect.isclass(root) for hint in annotations(root))],
    )
    while pending:
        hint = pending.pop()
        pending += hint if isinstance(hint, list) else get_args(hint)
        if is_ours(hint) and hint not in seen:
            seen.add(hint)
            if issubclass(hint, BaseModel):
                hint.model_rebuild()
            pending += annotations(hint)
    return seen


@pytest.mark.parametrize("module", [kwdsl, kwdsl.asgi], ids=lambda module: module.__name__)
def test_every_type_within_reach_is_public(module):
    own = [getattr(module, name) for name in module.__all__]
    public = {*own, *(getattr(kwdsl, name) for name in kwdsl.__all__)}
    assert sorted(f"{one.__module__}.{one.__name__}" for one in reached(own) - public) == []


def test_the_walk_goes_through_methods_fields_and_unions():
    assert {kwdsl.Option, kwdsl.PieceView, kwdsl.Fought, kwdsl.Lookup} <= reached([kwdsl.Game])
