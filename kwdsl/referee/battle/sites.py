"""Where a battle was decided, as an event of the log."""

from collections.abc import Iterator

from kwdsl_interpreter.actions.battles import under_way
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.expressions import Field
from kwdsl_interpreter.ir.instructions import Chance, Store
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.results import Fought
from kwdsl_interpreter.secrecy import Past
from kwdsl_interpreter.views.wording import Narrator

from .forces import Forces


def fought(engine: Engine, side: str | None, happening: Happening, past: Past) -> Iterator[Fought]:
    """One, if this happening gives a battle its result in hexes that the side may know."""
    step, _, after = happening
    if isinstance(step, Store | Chance) and isinstance(step.into, Field):
        battle = under_way(engine.program, after)
        if battle and battle.is_fixed_by(step):
            if places := Forces(Narrator(engine, engine.words(after, side), past), battle, after).places():
                yield Fought(places=places)
