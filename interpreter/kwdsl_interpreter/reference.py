"""The reference evaluator: a direct walk of the expression, with every check made and every rule noted.

Explanations are built on it, and the fast evaluator is tested against it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import assert_never

from .actions.legal import can
from .errors import FAST_PATH_ERRORS, Fault, Secret
from .evaluator import Evaluator, first_lapse, read_field, read_tally
from .ir import expressions as x
from .ir.arithmetic import total
from .ir.builtins import Builtin
from .ir.formulas import Change, Formula, Modifier
from .ir.program import PLACES, Program, state_of
from .ir.types import Env, Form, Value
from .limits import TooLarge, check_deadline
from .position import Facts, Position
from .routes.steps import Steps, fill_parameters, survey, trip_envs, walks_to
from .visibility import Visibility

_TROUBLES = {
    ZeroDivisionError: "This divides by zero.",
    IndexError: "This asks for an item that is not there.",
    KeyError: "This asks for an item that is not there.",
}

# An enum's members are slow to look up, and these are needed at almost every node.
_PIECE, _IS, _ORDERING = Form.PIECE, Builtin.IS, (Builtin.FIRST, Builtin.IN_ORDER)


def _absent(expr: x.Expr, outcome: str) -> Fault:
    """The fault of a part that is nothing. It names no piece, since a side may be shown it."""
    is_hex = isinstance(expr, x.Read) and expr.attribute.endswith(".hex")
    message = f"This is nothing here, {outcome}."
    return Fault(f"{message} The piece is off the map." if is_hex else message, expr.span)


def _checked(expr: x.Expr, work: Callable[..., Value], *args: Value) -> Value:
    try:
        return work(*args)
    except TooLarge as error:
        raise Fault(str(error), expr.span) from None


class ReferenceEvaluator(Evaluator):
    """With a `visibility`, reading what it hides raises `Secret`. `seen` collects the rules that applied.

    A `searcher` takes over the route searches that touch no secret, which are slow to walk.
    """

    def __init__(
        self, program: Program, visibility: Visibility | None = None, searcher: Evaluator | None = None
    ) -> None:
        super().__init__(program)
        self.visibility = visibility or Visibility(program)
        self.searcher = searcher
        if searcher:  # It outlives this evaluator, and has most of the analysis already.
            self.reads = searcher.reads
        self.seen: set[int] = set()
        self._touching: dict[x.Expr, bool] = {}
        self._memos: list[tuple[Facts, dict[Hashable, Value]]] = []

    @property
    def all_seeing(self) -> Evaluator:
        return self.searcher or self

    def applied(self, rule: int) -> None:
        self.seen.add(rule)

    def value(self, expr: x.Expr, position: Position, env: Env) -> Value:
        match expr:
            case x.Local():
                return env[expr.name]
            case x.Const():
                if expr.type.form is _PIECE:
                    self.visibility.check(expr.value, "id")
                return expr.value
            case x.Read():
                return self._read(expr, position, env)
            case x.Op(args=(subject, x.Const(value=piece))) if expr.builtin is _IS and subject.type.form is _PIECE:
                # That a piece in plain view is not some hidden one tells nothing.
                found = self.value(subject, position, env)
                if found is not None and piece in self.visibility.handles:
                    self.visibility.check(found, "id")
                return found == piece
            case x.Op():
                return self._operate(expr, [self.value(arg, position, env) for arg in expr.args])
            case x.Call():
                return self._call(expr, position, env)
            case x.Guard():
                holds = self.value(expr.condition, position, env)
                holds = holds and not any(self.value(other, position, env) for other in expr.exceptions)
                if holds:
                    self.seen.add(expr.rule)
                return bool(holds)
            case x.And():
                return all(self.value(part, position, env) for part in expr.parts)
            case x.Or():
                return any(self.value(part, position, env) for part in expr.parts)
            case x.Not():
                return not self.value(expr.part, position, env)
            case x.If():
                branch = expr.then if self.value(expr.condition, position, env) else expr.otherwise
                return self.value(branch, position, env)
            case x.Over():
                return self._gather(expr, position, env)
            case x.Field():
                found = read_field(expr, position)
                if expr.type.form is Form.PIECE and found is not None:
                    self.visibility.check(found, "place")
                return found
            case x.Occupants():
                place, wanted = self.value(expr.place, position, env), expr.type.member.name
                here = (piece for piece, at in enumerate(position.facts[PLACES]) if at == place and at is not None)
                unseen = [piece for piece in self.visibility.unseen if self.program.pieces[piece].type == wanted]
                self.visibility.check_in_sight(unseen, [place])  # Even an empty place tells where they are not.
                for piece in unseen:
                    if place is not None and position.facts[PLACES][piece] == place:
                        self.visibility.check(piece, "place")
                return frozenset(piece for piece in here if self.program.pieces[piece].type == wanted)
            case x.Cell():
                row, column = self.find_cell(expr, [self.value(key, position, env) for key in expr.keys])
                table = self.program.tables[expr.table]
                self.seen |= {table.rule, table.rules[row][column]}
                return table.cells[row][column]
            case x.Column():
                key = self.value(expr.key, position, env)
                return self.find_column(expr, key, self.value(expr.shift, position, env) if expr.shift else 0)
            case x.Within():
                return position.frame(expr.occasion) is not None
            case x.Earlier():
                return self.value(expr.part, position.at_start_of(expr.occasion), env)
            case x.Tally():
                return read_tally(expr, position, self.value(expr.subject, position, env) if expr.subject else None)
            case x.Reaches():
                return self._reaches(expr, position, env)
            case x.Survey():
                self.seen.add(self.program.routes[expr.trip.route].rule)
                return survey(self if self.touches_secrets(expr) else self.all_seeing, position, expr, env)
            case x.Throughout():
                return first_lapse(expr, position, env) is None and self.value(expr.part, position, env)
            case x.Can():
                return can(self, position, expr, env)
            case x.Trip():
                raise AssertionError("A trip has no value of its own.")
            case _:
                assert_never(expr)

    def touches_secrets(self, expr: x.Expr) -> bool:
        """`may_be_secret`, remembered."""
        if expr not in self._touching:
            self._touching[expr] = self.may_be_secret(expr)
        return self._touching[expr]

    def may_be_secret(self, expr: x.Expr) -> bool:
        """Whether an expression can read anything of a kind that the visibility hides."""
        hidden = {name for names in self.visibility.hidden.values() for name in names}
        return bool(hidden) and self.reads_any(expr, hidden)

    def earlier(self, occasion: str, position: Position) -> ReferenceEvaluator:
        """The evaluator for the facts at the start of an occasion, when other things may have been hidden."""
        return self

    def reads_any(self, expr: x.Expr, hidden: Collection[str]) -> bool:
        """Whether an expression can read an attribute with one of these names, of a piece or of the game."""
        return not self.reads.attributes(expr).isdisjoint(hidden)

    def members(self, expr: x.Over, position: Position, env: Env, *, every: bool = False) -> Iterator[Env]:
        """The environments of the members that meet the condition, or of every one."""
        source = self.value(expr.source, position, env)
        if source is None:
            raise _absent(expr.source, "so it has no members")
        for member in self.visibility.ordered(source, expr.source.type):
            check_deadline(expr.span)
            inner = {**env, expr.name: member}
            if every or expr.where is None or self.value(expr.where, position, inner):
                yield inner

    def chosen_set(self, formula: Formula, position: Position, env: Env) -> Modifier | None:
        """The `set` that replaces a value's base, if one applies."""
        applying = [modifier for modifier in formula.sets if self.value(modifier.guard, position, env)]
        for other in applying[1:]:
            if self.value(other.amount, position, env) != self.value(applying[0].amount, position, env):
                raise self.clash(applying[0].guard, other.guard, f"both set {formula.name}, and they disagree")
        return applying[0] if applying else None

    def _read(self, expr: x.Read, position: Position, env: Env) -> Value:
        attribute = self.program.attributes[expr.attribute]
        self.seen.add(attribute.rule)
        values = attribute.values if attribute.column is None else position.facts[attribute.column]
        if expr.subject is None:
            self.visibility.check(None, attribute.name)
            return values
        subject = self.value(expr.subject, position, env)
        if subject is None:
            raise _absent(expr.subject, f"so it has no {attribute.name}")
        if attribute.owner == "side":
            self.visibility.check(None, state_of(subject, attribute.name))
        elif attribute.owner != "hex":
            self.visibility.check(subject, "place" if attribute.column == PLACES else attribute.name)
        if attribute.column == PLACES and attribute.name == "hex" and not self.program.board.is_hex(values[subject]):
            return None
        return values[subject]

    def _operate(self, expr: x.Op, args: list[Value]) -> Value:
        if expr.builtin in _ORDERING and expr.type.member.form is Form.PIECE:
            for piece in args[0] or ():
                self.visibility.check(piece, "id")
        try:
            return self.operations[expr.builtin](*args)
        except TooLarge as error:
            raise Fault(str(error), expr.span) from None
        except FAST_PATH_ERRORS as error:
            for arg, found in zip(expr.args, args, strict=True):
                if found is None:
                    raise _absent(arg, "and the rule needs a value") from None
            raise Fault(_TROUBLES.get(type(error), "This needs a whole number."), expr.span) from None

    def _gather(self, expr: x.Over, position: Position, env: Env) -> Value:
        members = self.members(expr, position, env)
        match expr.mode:
            case x.Gather.ANY:
                return next(members, None) is not None
            case x.Gather.EACH:
                return frozenset(inner[expr.name] for inner in members)
            case x.Gather.SET:
                assert expr.body
                values = [self.value(expr.body, position, inner) for inner in members]
                found = frozenset().union(*values) if expr.body.type.is_collection else frozenset(values)
                return found - {None}
            case x.Gather.SUM:
                return _checked(expr, total, self._numbers(expr, position, members))
            case x.Gather.LEAST:
                return min(self._numbers(expr, position, members), default=None)
            case x.Gather.GREATEST:
                return max(self._numbers(expr, position, members), default=None)
            case _:
                assert_never(expr.mode)

    def _numbers(self, expr: x.Over, position: Position, members: Iterator[Env]) -> list[Value]:
        assert expr.body
        values = [self.value(expr.body, position, inner) for inner in members]
        if None in values:
            raise _absent(expr.body, "and the rule needs a number")
        return values

    def _remembered(self, position: Position) -> dict[Hashable, Value]:
        """The cache for a position's facts. A few tables are kept, since a rule may look back and forth."""
        for facts, memo in self._memos:
            if facts == position.facts:
                return memo
        self._memos = [(position.facts, {}), *self._memos[:3]]
        return self._memos[0][1]

    def _call(self, expr: x.Call, position: Position, env: Env) -> Value:
        formula = self.program.formulas[expr.formula]
        inner = {p.name: self.value(arg, position, env) for p, arg in zip(formula.parameters, expr.args, strict=True)}
        if self.reads.of_declaration(formula).stack:
            return self._formula(formula, position, inner)
        memo, key = self._remembered(position), (formula, *inner.values())
        if key not in memo:
            memo[key] = self._formula(formula, position, inner)
        return memo[key]

    def _formula(self, formula: Formula, position: Position, env: Env) -> Value:
        check_deadline(formula.base.span)
        self.seen.add(formula.rule)
        chosen = self.chosen_set(formula, position, env)
        result = self.value(chosen.amount if chosen else formula.base, position, env)
        for stage in formula.stages:
            applying = [modifier for modifier in stage.modifiers if self.value(modifier.guard, position, env)]
            if result is None and (applying or stage.rounding):
                raise Fault(f"{formula.name} is nothing here, so it cannot be changed.", formula.base.span)
            if stage.rounding:
                result = stage.rounding(result)
            for modifier in applying:
                amount = self.value(modifier.amount, position, env)
                if amount is None or (amount == 0 and modifier.change is Change.DIVIDE):
                    raise Fault(f"This is {'nothing' if amount is None else 'zero'} here.", modifier.amount.span)
                result = _checked(modifier.amount, modifier.applied, result, amount)
                if modifier.rounding:
                    result = modifier.rounding(result)
        return result

    def _reaches(self, expr: x.Reaches, position: Position, env: Env) -> bool:
        route, goal = self.program.routes[expr.trip.route], self.value(expr.goal, position, env)
        party = [Steps(self, position, route, inner) for inner in trip_envs(self, position, expr.trip, env)]
        self.seen.add(route.rule)
        if self.searcher and not self.touches_secrets(expr):
            return bool(self.searcher.value(expr, position, env))
        used = fill_parameters(route)
        if used is None or len(party) != 1 or self.reads.of_declaration(route).stack:
            return walks_to(party, goal)
        steps = party[0]
        if steps.barred or steps.start is None:
            return False
        memo, key = self._remembered(position), (route, goal, *(steps.env[name] for name in used))
        if key not in memo:
            try:
                memo[key] = steps.filled(goal)
            except (Secret, Fault):  # The fill looks at steps that this walker may never come to.
                return walks_to(party, goal)
        return bool(memo[key][steps.start])
