"""The instructions of one block, and what each statement adds to them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, assert_never

from kwdsl.compiler.check.coercion import article, coerced, fits
from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.check.notes import noted
from kwdsl.compiler.check.resolve import OWED
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.lower.offers import Offers
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import CARRIER
from kwdsl_interpreter.ir.types import Form, Type

from .exchanges import Exchange

DICE_LIMIT, FACES_LIMIT = 20, 1000


@dataclass(frozen=True)
class Context:
    """Where a statement stands."""

    rule: int
    scope: Scope
    owner: str
    """The occasion whose fields its variables are, unless they are `private`."""
    private: bool = False
    """Whether a variable is known only to the statements after it, as in a handler or an example."""
    because: x.Expr | None = None
    """The condition that it stands under, for explanations."""
    in_handler: bool = False
    """Whether it stands directly in a handler, and so is not its block's own."""


class Reordering(NamedTuple):
    """A `put`: when `guard` holds, the statement at index `late` runs before the one at index `early`."""

    early: int
    late: int
    guard: x.Guard


class StandingTrigger(NamedTuple):
    """A `whenever`: `block` is opened if `is_due` holds."""

    rule: int
    is_due: x.Expr
    block: int


class Surroundings(Protocol):
    """What the rest of the rulebook has to say about the statements of a block."""

    checker: Checker
    report: Report
    offers: Offers
    variables: list[tuple[x.Field, Scope]]

    def block_for(self, statement: ast.PhaseStatement | ast.StepStatement, context: Context) -> int: ...
    def procedure(self, name: ast.Identifier) -> int: ...
    def reorderings(self, names: Sequence[str], context: Context) -> list[Reordering]: ...


class Code:
    """The instructions of one block, as they are written. A jump is emitted first, and given its target by `aim`."""

    def __init__(self, names: tuple[str, ...], around: Surroundings, standing: Sequence[StandingTrigger] = ()) -> None:
        self.block_names, self.around, self._standing = names, around, standing
        self.checker, self.names = around.checker, around.checker.names
        self.instructions: list[i.Instruction] = []
        self._privates = 0

    @property
    def here(self) -> int:
        return len(self.instructions)

    def emit(self, instruction: i.Instruction) -> int:
        self.instructions.append(instruction)
        return self.here - 1

    def aim(self, *jumps: int) -> None:
        """Points earlier jumps at the next instruction."""
        for jump in jumps:
            step = self.instructions[jump]
            assert isinstance(step, i.Jump | i.Next)
            self.instructions[jump] = replace(step, target=self.here)

    @contextmanager
    def only_if(self, condition: x.Expr, rule: int) -> Iterator[None]:
        """What is emitted inside the `with` is skipped unless the condition holds."""
        jump = self.emit(i.Jump(rule, condition.span, 0, condition))
        yield
        self.aim(jump)

    def test_standing_triggers(self) -> None:
        for rule, is_due, block in self._standing:
            with self.only_if(is_due, rule):
                self.emit(i.Open(rule, is_due.span, block, ()))

    def for_each(self, found: ast.Quantified, body: ast.Body, context: Context) -> None:
        """Runs the statements for each member that makes an `any` true when its turn comes."""
        items = self.checker.members(found.binder, context.scope)
        variable, context = self._variable(found.binder.name, items.type.member, context)
        self._loop(variable, coerced(items, t.list_of(items.type.member), found), found, body, context)

    def statements(self, body: Sequence[ast.Statement], context: Context) -> None:
        """A statement that a `put` may move is emitted in both places, with a flag that says which of them runs."""
        reorderings = self.around.reorderings([_opened_by(node) for node in body], context)
        flags = {
            move: self._private(t.TRUTH, body[move.late].span)
            for move in sorted(reorderings, key=lambda move: move.early)
        }
        for index, node in enumerate(body):
            with self.around.report.catching():
                for move in flags:
                    if move.early == index:
                        self._brought_forward(body[move.late], move, flags, context)
                moved = tuple(flag for move, flag in flags.items() if move.late == index)
                if isinstance(node, ast.Otherwise):
                    if not index or not _takes_otherwise(body[index - 1]):
                        raise Problem("`otherwise` must follow an `if`, a `must` or a `must pay`.", node.span)
                elif moved:
                    with self.only_if(x.Not(t.TRUTH, node.span, x.Or(t.TRUTH, node.span, moved)), context.rule):
                        self._statement(node, (), context)
                else:
                    following = body[index + 1] if index + 1 < len(body) else None
                    otherwise = following.body if isinstance(following, ast.Otherwise) else ()
                    context = self._statement(node, otherwise, context)

    def _brought_forward(
        self, node: ast.Statement, move: Reordering, flags: dict[Reordering, x.Field], context: Context
    ) -> None:
        """Several rules may move the same statement. It runs once, for the first of them that applies."""
        guard, moves = move.guard, list(flags)
        earlier = (flags[other] for other in moves[: moves.index(move)] if other.late == move.late)
        is_first = x.And(t.TRUTH, guard.span, (*(x.Not(t.TRUTH, guard.span, flag) for flag in earlier), guard))
        self.emit(i.Store(guard.rule, guard.span, flags[move], is_first, quiet=True))
        with self.only_if(flags[move], guard.rule):
            self._statement(node, (), context)

    def _statement(self, node: ast.Statement, otherwise: ast.Body, context: Context) -> Context:
        """Gives the context for the statements after it, which differs if it adds a private variable."""
        rule, span, scope = context.rule, node.span, context.scope
        match node:
            case ast.FixStatement():
                value = self.checker.check(node.value, scope)
                field, context = self._variable(node.variable, value.type, context)
                self.emit(i.Store(rule, span, field, value))
            case ast.RollStatement():
                dice, faces, lowest = _dice(node)
                field, context = self._variable(node.variable, t.NUMBER, context)
                self.test_standing_triggers()
                self.emit(i.Chance(rule, span, field, dice, faces, lowest))
            case ast.DrawStatement():
                pool = self.checker.collection(node.pool, scope)
                field, context = self._variable(node.variable, pool.type.member, context)
                self.test_standing_triggers()
                self.emit(i.Chance(rule, span, field, pool=pool))
            case ast.SetStatement():
                into = self._target(node.target, scope)
                value = self.checker.typed(node.value, scope, into.type)
                self.emit(i.Store(rule, span, into, value, because=context.because))
            case ast.PlaceStatement():
                self.emit(self._placement(node, context))
            case ast.ExchangeStatement():
                self._exchange(node, context)
            case ast.DoStatement():
                name, block = node.call.name, self.around.procedure(node.call.name)
                wanted = self.names.occasions[name.text].parameters()
                self.emit(i.Open(rule, span, block, self.checker.arguments(name, node.call.arguments, wanted, scope)))
            case ast.PhaseStatement() | ast.StepStatement():
                self.emit(i.Open(rule, span, self.around.block_for(node, context), ()))
            case ast.IfStatement():
                self._if(node, otherwise, context)
            case ast.ForLoop():
                self._for(node, context)
            case ast.RepeatLoop():
                self._repeat(node, context)
            case ast.DecideStatement():
                self.test_standing_triggers()
                self._ask(self._decision(node, context), otherwise, context)
            case ast.PayStatement():
                self.test_standing_triggers()
                self._ask(self._payment(node, context), otherwise, context)
            case ast.RevealStatement():
                self.names.occasion(node.until)
                self.emit(i.Reveal(rule, span, self._pieces(node.pieces, scope), node.until.text))
            case ast.NoteStatement():
                self.emit(noted(node, self.checker, scope, rule))
            case ast.EndStatement():
                self.names.occasion(node.occasion)
                self.emit(i.End(rule, span, node.occasion.text))
            case ast.CancelStatement():
                self.names.check_occasions(node.occasions)
                self.emit(i.Cancel(rule, span, tuple(name.text for name in node.occasions)))
            case ast.WinStatement():
                self.emit(i.Win(rule, span, self.checker.sides(node.side, scope, or_word="nobody"), context.because))
            case ast.Otherwise():
                pass  # It is lowered with the statement before it.
            case _:
                assert_never(node)
        return context

    def _private(self, type_: Type, span: Span, name: str = "") -> x.Field:
        """A new field of this block, which no rule can name."""
        self._privates += 1
        return x.Field(type_, span, self.block_names[0], f"{name}#{self._privates}")

    def _variable(self, name: ast.Identifier, type_: Type, context: Context) -> tuple[x.Field, Context]:
        """The field that holds a statement's variable, and the context in which the variable is known."""
        if name.text in self.names.attributes:
            help = f"Use another name here, and then: set {name.text} to NAME"
            raise Problem(f"{name.text} is a state, which only `set` can change.", name.span, help)
        if context.private:
            self.names.confined.add(name.text)
            field = self._private(type_, name.span, name.text)
            context = replace(context, scope=context.scope.binding({name.text: field}))
            self.around.variables.append((field, context.scope))
            return field, context
        declared = self.names.occasions[context.owner].fields[name.text]()
        if not fits(type_, declared):
            message = f"{name.text} is {article(declared)} elsewhere in {context.owner}, but {article(type_)} here."
            raise Problem(message, name.span)
        field = x.Field(declared, name.span, context.owner, name.text)
        self.around.variables.append((field, context.scope))
        return field, context

    def _for(self, node: ast.ForLoop, context: Context) -> None:
        """The items are listed once, before the first turn. A variable that names a state counts in that state."""
        name = node.variable
        items = self.checker.collection(node.items, context.scope, name.text)
        member = items.type.member
        items = coerced(items, t.list_of(member), node.items)
        variable: x.Field | x.Read
        if name.text in self.names.attributes:
            variable = self._target(ast.NameExpr(name.span, name.text, name), Scope())
            coerced(x.Local(member, name.span, ""), variable.type, node.items)
        else:
            variable, context = self._variable(name, member, context)
        self._loop(variable, items, node, node.body, context)

    def _loop(
        self,
        variable: x.Field | x.Read,
        items: x.Expr,
        node: ast.ForLoop | ast.Quantified,
        body: ast.Body,
        context: Context,
    ) -> None:
        rule, span = context.rule, node.span
        rest = self._private(items.type, span)
        self.emit(i.Store(rule, span, rest, items, quiet=True))
        top = self.emit(i.Next(rule, span, variable, rest, 0))
        if node.condition:
            self.emit(i.Jump(rule, span, top, self.checker.truth(node.condition, context.scope)))
        self.statements(body, context)
        self.emit(i.Jump(rule, span, top))
        self.aim(top)

    def _repeat(self, node: ast.RepeatLoop, context: Context) -> None:
        top, is_over = self.here, self.checker.truth(node.condition, context.scope)
        with self.only_if(x.Not(t.TRUTH, node.condition.span, is_over), context.rule):
            self.statements(node.body, context)
            self.emit(i.Jump(context.rule, node.span, top))

    def _if(self, node: ast.IfStatement, otherwise: ast.Body, context: Context) -> None:
        condition = self.checker.truth(node.condition, context.scope)
        inner = replace(context, because=condition)
        with self.only_if(condition, context.rule):
            self.statements(node.body, inner)
            done = self.emit(i.Jump(context.rule, node.span, 0)) if otherwise else None
        if done is not None:
            self.statements(otherwise, inner)
            self.aim(done)

    def _offers(self, context: Context, account: ast.Identifier | None = None) -> list[i.Offer]:
        own_names = () if context.in_handler else self.block_names
        return self.around.offers.to_decision(context.scope.occasions, own_names, account)

    def _decision(self, node: ast.DecideStatement, context: Context) -> i.Decide:
        scope = context.scope
        always = x.Guard(t.TRUTH, node.span, context.rule, x.Const(t.TRUTH, node.span, True))
        named = [i.Offer(one.name.text, self.checker.bound_arguments(one, scope), always) for one in node.actions]
        offers = (*named, *self._offers(context))
        side = self.checker.typed(node.side, scope, t.SIDE)
        return i.Decide(context.rule, node.span, side, node.must, node.repeatedly, offers)

    def _payment(self, node: ast.PayStatement, context: Context) -> i.Decide:
        """Emits the store of what is owed, and gives the decision that pays it."""
        balance = x.Field(t.NUMBER, node.span, self.block_names[0], OWED)
        amount = self.checker.typed(node.amount, context.scope, t.NUMBER)
        self.emit(i.Store(context.rule, node.span, balance, amount, quiet=True))
        side = self.checker.typed(node.side, context.scope, t.SIDE)
        offers = tuple(self._offers(context, node.account))
        decide = i.Decide(context.rule, node.span, side, node.must, True, offers, node.account.text, balance)
        return replace(decide, at_least=node.payment is ast.Payment.PAY_AT_LEAST)

    def _ask(self, decide: i.Decide, otherwise: ast.Body, context: Context) -> None:
        """The block for when nothing is on offer comes just after a jump that skips it."""
        self.emit(replace(decide, otherwise=self.here + 2 if otherwise else None, attached=context.in_handler))
        if otherwise:
            done = self.emit(i.Jump(context.rule, decide.span, 0))
            self.statements(otherwise, context)
            self.aim(done)

    def _target(self, node: ast.Expression, scope: Scope) -> x.Field | x.Read:
        """What `set` may change: a field or a state. The state of a set of pieces stands for that of each."""
        found = self.checker.check(node, scope)
        if isinstance(found, x.Over) and isinstance(node, ast.Dot) and isinstance(found.body, x.Read):
            found = replace(found.body, subject=found.source)
        if isinstance(found, x.Field) and (found.owner or len(found.among) == 1):
            return replace(found, owner=found.owner or min(found.among), among=frozenset())
        if isinstance(found, x.Read):
            attribute = self.names.attributes[found.attribute]
            if attribute.owner and (attribute.values is None or attribute.name == CARRIER):
                raise Problem("A piece's place is changed with `place` or `move`.", node.span)
            if attribute.column is not None and found.attribute not in self.names.settings:
                return found
        help = "Only a `state` can be set. To change a `value`, write `set` directly under the rule."
        if isinstance(found, x.Cell):
            help = f"To change a cell for the whole game, write `extend table {found.table}` under a rule."
        raise Problem(f"{node.text} cannot be changed in play.", node.span, help)

    def _pieces(self, pieces: ast.PieceList, scope: Scope) -> x.Expr:
        """One set. The unions form a balanced tree, so that a long set-up line does not nest deeply."""
        sets = []
        for node in pieces.members:
            found = self.checker.check(node, scope)
            if found.type.member.form is not Form.PIECE:
                raise Problem(f"This is {article(found.type)}, but pieces are needed here.", node.span)
            sets.append(coerced(found, t.set_of(found.type.member), node))
        while len(sets) > 1:
            pairs = [tuple(sets[index : index + 2]) for index in range(0, len(sets), 2)]
            sets = [x.Op(two[0].type, pieces.span, Builtin.UNION, two) if len(two) == 2 else two[0] for two in pairs]
        return sets[0]

    def _exchange(self, node: ast.ExchangeStatement, context: Context) -> None:
        def fixed(value: x.Expr) -> x.Expr:
            field = self._private(value.type, node.span)
            self.emit(i.Store(context.rule, node.span, field, value, quiet=True))
            return field

        lists = (ast.PieceList(one.span, one.text, (one,)) for one in (node.old, node.new))
        old, new = (fixed(self._pieces(one, context.scope)) for one in lists)
        exchange = Exchange(node, context.rule, self.checker.resolver, old, new)
        origin, carrier = fixed(exchange.origin), fixed(exchange.carrier) if exchange.carrier else None
        for store in exchange.kept_states():
            self.emit(replace(store, because=context.because))
        self.emit(exchange.arrival())
        for condition, placement in exchange.loadings(carrier):
            with self.only_if(condition, context.rule):
                self.emit(placement)
        self.emit(exchange.departure(origin))

    def _placement(self, node: ast.PlaceStatement, context: Context) -> i.Instruction:
        rule, scope = context.rule, context.scope
        match node.placing:
            case ast.Placing.PLACE_IN | ast.Placing.MOVE_TO:
                place = self.checker.typed(node.destination, scope, t.PLACE)
                is_entering = node.placing is ast.Placing.MOVE_TO
                return i.Place(rule, node.span, self._pieces(node.pieces, scope), place, is_entering)
            case ast.Placing.MOVE_ALONG:
                pieces = self._pieces(node.pieces, scope)
                return i.Walk(rule, node.span, pieces, self.checker.typed(node.destination, scope, t.PATH))
            case ast.Placing.PLACE_ON:
                pieces = self._pieces(node.pieces, scope)
                cargo = pieces.type.member
                carrier = self.names.attributes.get(f"{cargo.name}.{CARRIER}")
                if carrier is None:
                    help = f"Put it `in` a place, or declare what carries it: carry {cargo} on TYPE"
                    raise Problem(f"Nothing carries {article(cargo)}.", node.pieces.span, help)
                found = self.checker.typed(node.destination, scope, carrier.type)
                return i.Place(rule, node.span, pieces, replace(found, type=carrier.type), False)
            case _:
                assert_never(node.placing)


def _opened_by(node: ast.Statement) -> str:
    """The name by which a `put` may refer to a statement, if it has one."""
    if isinstance(node, ast.PhaseStatement | ast.StepStatement):
        return node.occasion
    return node.call.name.text if isinstance(node, ast.DoStatement) else ""


def _takes_otherwise(node: ast.Statement) -> bool:
    return isinstance(node, ast.IfStatement) or (isinstance(node, ast.DecideStatement | ast.PayStatement) and node.must)


def _dice(node: ast.RollStatement) -> tuple[int, int, int]:
    """The number of dice, their faces and the lowest face."""
    dice, faces = (int(part[:9] or 1) for part in node.dice.text.split("d"))
    if not (0 < dice <= DICE_LIMIT and 0 < faces <= FACES_LIMIT):
        raise Problem(f"A roll is of 1 to {DICE_LIMIT} dice, with 1 to {FACES_LIMIT} faces.", node.dice.span)
    if node.lowest and not re.fullmatch(r"\d{1,6}", node.lowest.text):
        raise Problem("A die's lowest face is a whole number.", node.lowest.span)
    return dice, faces, int(node.lowest.text) if node.lowest else 1
