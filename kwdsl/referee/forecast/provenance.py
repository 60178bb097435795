"""Whether odds rest on reconstructed values."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.explain.reasons import rests_on_reconstructed
from kwdsl_interpreter.ir.expressions import Expr, Field
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.types import Env, Form
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import Visibility

from .modifiers import ScreeningExplainer

Figure = tuple[Expr, Position, Env]
_FORMS = (Form.NUMBER, Form.COLUMN, Form.CELL, Form.KIND, Form.TRUTH)
"""Those of a figure or a result, as against the pieces and places that a battle is about."""
_TRACED = 200
"""The most figures that are traced to their sources, since many dice may fix thousands."""


def figures_fixed(happenings: Iterable[Happening]) -> Iterator[Figure]:
    """Each once, though branches share their first happenings."""
    for step, before, _ in {id(one): one for one in happenings}.values():
        if isinstance(step, Store) and isinstance(step.into, Field) and step.value.type.form in _FORMS:
            yield step.value, before, {}


def any_reconstructed(engine: Engine, side: str | None, visibility: Visibility, figures: Iterable[Figure]) -> bool:
    """Every figure is traced under the one `visibility`, so nothing that the battle would reveal can sway this."""
    explainer = ScreeningExplainer(engine, side, visibility)
    with explainer.sparingly():
        for figure in islice(figures, _TRACED):
            with suppress(Fault):
                if rests_on_reconstructed(explainer.facts(*figure)):
                    return True
    return False
