"""The evaluator behind every answer that a side is given."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property, lru_cache

from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.evaluator import Evaluator, read_field, read_tally
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.visibility import Visibility

from .fields import FieldSecrets, pieces_in
from .past import Memory, Past, depth_of, outermost_first

_UNREAD: set[int] = set()
"""Stands for `seen` until a caller that wants the rules which applied puts its own set there."""


@lru_cache(maxsize=4096)
def _subjects_of(program: Program, formula: Formula) -> tuple[x.Call, frozenset[str]]:
    """A call of a formula on its own parameters, and the types of piece and states of the game that it can meet."""
    span = formula.base.span
    args = tuple(x.Local(parameter.type, span, parameter.name) for parameter in formula.parameters)
    call = x.Call(formula.base.type, span, formula.name, args)
    parts = list(within(program, call))
    types = {part.type.member.name for part in parts if part.type.member.form is Form.PIECE}
    if "" in types:
        types = {piece.type for piece in program.pieces}
    read = (program.attributes[part.attribute] for part in parts if isinstance(part, x.Read))
    states = (name for one in read if one.owner in ("", "side") for name in program.hidden_as(one))
    return call, frozenset((*types, *states))


@lru_cache(maxsize=1 << 14)
def _stack_reads(program: Program, expr: x.Expr) -> tuple[x.Expr, ...]:
    """The parts that read an occasion's fields, tallies or earlier facts. Each field is given once."""
    parts = [part for part in within(program, expr) if isinstance(part, x.Field | x.Earlier | x.Throughout | x.Tally)]
    return tuple({(one.path, one.among) if isinstance(one, x.Field) else one: one for one in parts}.values())


class SideEvaluator(ReferenceEvaluator):
    """Raises `Secret` for what `visibility` hides, and for any field, tally or earlier fact that would give it away.

    It may also be run forward from its position, as for odds. What it stores on the way is known.
    """

    def __init__(self, referee: Evaluator, visibility: Visibility, past: Past | None = None) -> None:
        super().__init__(visibility.program, visibility, referee)
        self.past, self.has_secrets = past, bool(visibility.hideable)
        self._earlier: dict[int, SideEvaluator] = {}
        self.seen = _UNREAD

    @cached_property
    def _secret_subjects(self) -> set[str]:
        """The types of piece of which anything might be hidden, and the states of the game that might be."""
        found = set[str]()
        for secrets in (self.visibility.hideable, self.visibility.hidden):
            found.update(secrets.get(None, ()), (self.program.pieces[one].type for one in secrets if one is not None))
        return found

    def _formula(self, formula: Formula, position: Position, env: Env) -> Value:
        """One that is slow to walk, and can come near no secret, is left to the referee's evaluator."""
        reads = self.reads.of_declaration(formula)
        if reads.costly and self.seen is _UNREAD and not (reads.stack and self.has_secrets):
            call, subjects = _subjects_of(self.program, formula)
            if subjects.isdisjoint(self._secret_subjects):
                return self.all_seeing.value(call, position, env)
        return super()._formula(formula, position, env)

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.visibility.whole, self.past)

    @cached_property
    def fields(self) -> FieldSecrets:
        whole = self.visibility.whole
        return FieldSecrets(
            self.memory,
            self if whole is self.visibility else SideEvaluator(self.all_seeing, whole, self.past),
            self._at,
        )

    def _at(self, position: Position, past: Past | None) -> SideEvaluator:
        return SideEvaluator(self.all_seeing, Visibility.of(self.all_seeing, position, self.visibility.side), past)

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        if self.has_secrets:
            match expr:
                case x.Read() if expr.type.member.form is Form.PIECE:
                    return self._pieces_held(expr, position, env)
                case x.Field():
                    return self._field(expr, position)
                case x.Earlier():
                    return self._at_start(expr, position, env)
                case x.Tally():
                    subject = self.value(expr.subject, position, env) if expr.subject else None
                    if self._depth(expr.occasion, position) is not None:
                        self.memory.check_tally(expr, subject)
                    return read_tally(expr, position, subject)
                case x.Throughout():
                    self._check_watch(expr, position, env)
        return super().value(expr, position, env)

    def earlier(self, occasion: str, position: Position) -> SideEvaluator:
        depth = self._depth(occasion, position) if self.has_secrets else None
        if depth is None:
            return self
        if depth not in self._earlier:
            self._earlier[depth] = SideEvaluator(self.all_seeing, self.memory.at_start(depth))
        self._earlier[depth].seen = self.seen
        return self._earlier[depth]

    def is_out_of_sight(self) -> bool:
        """Whether a piece is entering a hex unseen. The side may not know even that there was such a moment."""
        frames = enumerate(self.memory.frames) if self.has_secrets else ()
        return any(f.names[0].endswith(" enters") and self.fields.hider(at, "hex") is not None for at, f in frames)

    def may_be_secret(self, expr: x.Expr) -> bool:
        if not self.has_secrets:
            return False
        kinds = {name for names in self.visibility.hideable.values() for name in names}
        for part in _stack_reads(self.program, expr):
            match part:
                case x.Field():
                    try:
                        with suppress(Fault):
                            self._field(part, self.visibility.position)
                    except Secret:
                        return True
                case x.Earlier() | x.Throughout() if self.visibility.position.frame(part.occasion):
                    if self.reads_any(part.part, kinds):
                        return True
                case x.Tally():
                    depth = depth_of(self.memory.frames, part.occasion)
                    if depth is not None and self._may_be_unseen(part, depth) and not self.memory.is_own(depth):
                        return True
        return super().may_be_secret(expr)

    def _may_be_unseen(self, tally: x.Tally, depth: int) -> bool:
        """Whether `check_tally` might refuse it for some subject."""
        if tally.subject and any(hide.piece_type == tally.subject.type.name for hide in self.program.hides):
            return True
        is_count = tally.type.form is not Form.TRUTH
        return self.memory.hider_of_tally(depth, tally.deed, tally.parameter, None, is_count=is_count) is not None

    def _depth(self, occasion: str, position: Position) -> int | None:
        """The depth of an occasion that is open at the side's own position, and not only in what is foreseen."""
        frames = outermost_first(position)
        depth = depth_of(frames, occasion)
        return depth if depth is not None and self.memory.holds(frames, depth) else None

    def _field(self, field: x.Field, position: Position) -> Value:
        value, frames = read_field(field, position), outermost_first(position)
        owners = {field.owner} if field.owner else field.among
        holders = (at for at, frame in enumerate(frames) if field.key in frame.fields)
        depth = max(at for at in holders if not owners or not owners.isdisjoint(frames[at].names))
        if self.memory.holds(frames, depth) and self.memory.frames[depth].fields.get(field.key, self) == value:
            if (rule := self.fields.hider(depth, field.key)) is not None:
                raise Secret(rule)
        for piece in pieces_in(value, field.type):
            self.visibility.check(piece, "place")
        return value

    def _pieces_held(self, read: x.Read, position: Position, env: Env) -> Value:
        """A state that holds a piece would let that piece be followed while it is hidden."""
        value = super().value(read, position, env)
        if read.subject and self.program.attributes[read.attribute].owner == "hex":
            hideable = self.visibility.concealable(read.type.member.name)
            self.visibility.check_in_sight(hideable, [self.value(read.subject, position, env)])
        for piece in pieces_in(value, read.type):
            self.visibility.check(piece, "place")
        return value

    def _at_start(self, expr: x.Earlier, position: Position, env: Env) -> Value:
        """A piece can be followed between then and now only if it has its name at both times."""
        then = self.earlier(expr.occasion, position)
        value = then.value(expr.part, position.at_start_of(expr.occasion), env)
        if then is not self:
            outer = x.free_names(expr.part)
            parts = within(self.program, expr.part, enter=False)
            given = (p for p in parts if isinstance(p, x.Field) or (isinstance(p, x.Local) and p.name in outer))
            pieces = [piece for part in given for piece in pieces_in(self.value(part, position, env), part.type)]
            for piece in (*pieces, *pieces_in(value, expr.type)):
                then.visibility.check(piece, "id")
                self.visibility.check(piece, "id")
        return value

    def _check_watch(self, expr: x.Throughout, position: Position, env: Env) -> None:
        """It is known only if its condition could be seen to hold or fail at every moment."""
        self.value(expr.part, position, env)
        depth = self._depth(expr.occasion, position)
        hideable = self.visibility.hideable
        kinds = {name: rule for names in hideable.values() for name, rule in names.items()}
        if depth is None or not self.reads_any(expr.part, set(kinds)):
            return
        facts = position.facts
        for happening, older, is_last in self.memory.since_opening(depth):
            if happening.after.facts is not facts:
                facts = happening.after.facts
                with suppress(Fault):
                    self._at(happening.after, older).value(expr.part, happening.after, env)
            if is_last:
                return
        wary = Visibility.of(self.all_seeing, position, self.visibility.side, trusted=frozenset())
        ReferenceEvaluator(self.program, wary, self.searcher).value(expr.part, position, env)
