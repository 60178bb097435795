"""What an edit can set, and where it can begin, for a front end that knows no game."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.explain.timing import title_of_block
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.instructions import Open
from kwdsl_interpreter.ir.program import Beginning, Program
from kwdsl_interpreter.ir.types import SIDE, TRUTH, Env, Form, Type, Value
from kwdsl_interpreter.ir.wording import Aspect, Hole
from kwdsl_interpreter.machine import Machine
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import NO_ENTRIES, Position
from kwdsl_interpreter.results import Model

from .ahead.walk import counted
from .turn import Turn

Sort = Literal["word", "words", "truth", "number", "hex"]
_SORTS: dict[Form, Sort] = {Form.KIND: "word", Form.TRUTH: "truth", Form.NUMBER: "number", Form.HEX: "hex"}


class Setting(Model):
    """A state that an edit can set, or that tells apart the times that a phase comes round."""

    name: str
    """As it is typed: `set NAME to VALUE`, `set SUBJECT.NAME to VALUE`, or `when NAME is VALUE`."""
    title: str
    """What to call it when showing it."""
    owner: str = ""
    """Whose it is: `side`, `hex` or a type of piece. It is empty for a state of the game."""
    sort: Sort
    """What kind of value it takes. For `words`, that is a set of the `values`, typed as `{one, other}`."""
    values: dict[str, str] = {}
    """The title of each value, by how it is typed. It is empty if any number or hex will do."""
    bookkeeping: bool = False
    """Whether it is something that the rules keep for themselves, and that no counter, map or track shows."""


class Phase(Model):
    """A phase or step at which an edit can have play begin."""

    name: str
    """As it is typed after `begin at`."""
    title: str
    """What to call it when showing it."""
    depth: int
    """How many phases and steps it stands in."""
    when: tuple[Setting, ...]
    """What tells apart the times that it comes round."""


class Editable(Model):
    """What an edit can change in this game."""

    states: tuple[Setting, ...]
    """The states that `set` accepts, with the `bookkeeping` ones last."""
    phases: tuple[Phase, ...]
    """The phases and steps that `begin at` accepts, in the order of play."""


def editable(turn: Turn) -> Editable:
    """Which phases come round can rest on any fact, so the turn must hold no secret of the asker's."""
    with turn.rules.running:
        states = sorted(_states(turn.rules.program), key=lambda state: state.bookkeeping)
        return Editable(states=tuple(states), phases=tuple(_phases(turn)) if turn.position.stack else ())


def _titled(program: Program, values: tuple[Value, ...], type_: Type) -> dict[str, str]:
    words = Words(program)
    return {words.token(value, type_): words.shown(value, type_) for value in values}


def _states(program: Program) -> Iterator[Setting]:
    shown, fixed = _shown(program), {"scenario", *program.options, *counted(program)}
    for key, one in program.attributes.items():
        member = one.type.member
        sort = _SORTS.get(one.type.form) or ("words" if (one.type.form, member.form) == (Form.SET, Form.KIND) else None)
        if one.column and sort and key not in fixed:
            values = (
                program.kinds[member.name] if member.form is Form.KIND else (True, False) if sort == "truth" else ()
            )
            yield Setting(
                name=one.name,
                title=capitalised(program.title_of(key)),
                owner=one.owner,
                sort=sort,
                values=_titled(program, values, member),
                bookkeeping=key not in shown,
            )


def _shown(program: Program) -> set[str]:
    """The attributes that go into the counters, the map or the tracks."""
    exprs = [expr for label in program.labels.values() for expr in label]
    exprs += (expr for look in program.looks for expr in (look.condition, *look.traits.values()))
    for remark in (one for one in program.remarks if one.aspect is Aspect.TRACK):
        exprs += (part.expr for part in remark.parts if isinstance(part, Hole))
    read = {part.attribute for expr in exprs for part in within(program, expr) if isinstance(part, x.Read)}
    return {key for key in read if not program.attributes[key].until}


class _Lookout(Evaluator):
    """Notes each position at which its `condition` is tested, and says that it fails."""

    def __init__(self, fast: Evaluator) -> None:
        super().__init__(fast.program)
        self.condition, self._fast = x.Const(TRUTH, fast.program.blocks[0].code[0].span, False), fast
        self.positions: list[Position] = []

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        if expr is self.condition:
            self.positions.append(position)
            return False
        return self._fast.value(expr, position, env)


def _phases(turn: Turn) -> Iterator[Phase]:
    """Runs through the sequence as `begin at` does, and notes how things stand as each phase or step opens."""
    program, lookout = turn.rules.program, _Lookout(turn.rules.engine.fast)
    *_, game = turn.position.frames()
    start, never = Position(turn.position.facts).pushed(game._replace(pc=0, fields=NO_ENTRIES)), lookout.condition
    for kind in ("phase", "step"):
        with suppress(Fault):  # The sequence has run out.
            Machine(lookout).seek(start, Beginning(kind, never, 0, x.Guard(TRUTH, never.span, x.NO_RULE, never)))
    times: dict[str, list[Position]] = {}
    for position in sorted(lookout.positions, key=_point):
        step = program.blocks[position.top.block].code[position.top.pc]
        assert isinstance(step, Open)
        times.setdefault(program.blocks[step.block].names[0], []).append(position)
    for name, positions in times.items():
        step = program.blocks[positions[0].top.block].code[positions[0].top.pc]
        assert isinstance(step, Open)
        depth = sum(not {"phase", "step"}.isdisjoint(frame.names) for frame in positions[0].frames())
        title = capitalised(title_of_block(program, step.block))
        yield Phase(name=name, title=title, depth=depth, when=tuple(_distinctions(program, name, positions)))


def _point(position: Position) -> list[int]:
    """Where it is in each open occasion, outermost first. All but the innermost have passed the opening of the next."""
    return [frame.pc - bool(inner) for inner, frame in enumerate(position.frames())][::-1]


def _distinctions(program: Program, name: str, positions: list[Position]) -> Iterator[Setting]:
    """The counted states, and the sides that the occasions around a phase were opened for, where those vary."""
    found: dict[str, tuple[Type, list[Value]]] = {}
    for attribute in map(program.attributes.__getitem__, counted(program)):
        if attribute.column is not None and not attribute.owner:
            found[attribute.name] = attribute.type, [one.facts[attribute.column] for one in positions]
    for outer in program.occasions[name].scope[:-1]:
        for key in (key for key, type_ in program.occasions[outer].fields.items() if type_ == SIDE):
            found[key] = SIDE, [frame.fields.get(key) for one in positions if (frame := one.frame(outer))]
    for key, (type_, seen) in found.items():
        values = [value for value in dict.fromkeys(seen) if value is not None]
        if len(values) > 1 and type_.form in (Form.NUMBER, Form.KIND):
            values.sort(key=program.kinds[type_.name].index if type_.form is Form.KIND else None)
            title = capitalised(program.title_of(key))
            yield Setting(name=key, title=title, sort=_SORTS[type_.form], values=_titled(program, tuple(values), type_))
