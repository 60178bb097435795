"""Faults of play that can be seen beforehand: clauses that apply together and disagree, and loops with no way out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from kwdsl.compiler.assemble.clauses import Assembly
from kwdsl.compiler.diagnostics import Problem
from kwdsl_interpreter.errors import Fault, Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.formulas import Formula, Modifier
from kwdsl_interpreter.ir.program import CARRIER, PLACES, Program
from kwdsl_interpreter.ir.types import Env, Form, Name, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator

from .conditions import are_exclusive, implies, never_both_apply

_CASES_TRIED = 20_000


class Failure(NamedTuple):
    problem: Problem
    is_sure: bool
    """Whether play fails whenever it comes there."""


class Failures:
    def __init__(self, assembly: Assembly, program: Program) -> None:
        self.assembly, self.program = assembly, program
        self._evaluator, self._position = ReferenceEvaluator(program), Position(program.initial_facts)

    def found(self, is_wanted: Callable[[Span], bool]) -> Iterator[Failure]:
        """Comparing two `set` clauses is slow, so it is skipped where the line to blame is not wanted."""
        for formula in self.program.formulas.values():
            for one, other in combinations(formula.sets, 2):
                if is_wanted(other.guard.span):
                    yield from self._rival_sets(formula, one, other)
        for block in self.program.blocks:
            for index, step in enumerate(block.code):
                if isinstance(step, i.Instead):
                    for guards in combinations(step.guards, 2):
                        if _apply_together(*guards):
                            yield self._clash(*guards, f"both apply instead of {block.names[0]}")
                elif isinstance(step, i.Jump) and step.target < index and isinstance(block.code[step.target], i.Jump):
                    yield from self._endless(block.code[step.target : index + 1])

    def _fixed(self, expr: x.Expr, env: Env) -> Value:
        """The value, if it is the same all game and needs only `env`. Otherwise None."""
        if not (self._evaluator.reads.of(expr).static and x.free_names(expr) <= env.keys()):
            return None
        try:
            return self._evaluator.value(expr, self._position, env)
        except Fault:
            return None

    def _disagree(self, one: Modifier, other: Modifier, env: Env) -> bool:
        amounts = self._fixed(one.amount, env), self._fixed(other.amount, env)
        return None not in amounts and amounts[0] != amounts[1]

    def _rival_sets(self, formula: Formula, one: Modifier, other: Modifier) -> Iterator[Failure]:
        guards = one.guard, other.guard
        if never_both_apply(*guards):
            return
        if _apply_together(*guards) and self._disagree(one, other, {}):
            yield self._clash(*guards, f"both set {formula.name}, and they disagree")
        elif all(self._evaluator.reads.of(guard).static for guard in guards):
            for env in islice(self._cases(formula.parameters), _CASES_TRIED):
                if all(self._fixed(guard, env) for guard in guards) and self._disagree(one, other, env):
                    arguments = ", ".join(self._named(p.type, env[p.name]) for p in formula.parameters)
                    case = f"{formula.name}({arguments})" if arguments else formula.name
                    yield self._clash(*guards, f"both set {case}, and they disagree")._replace(is_sure=False)
                    return

    def _cases(self, parameters: Sequence[Name]) -> Iterator[Env]:
        """Each choice of the pieces, hexes and words. Two hexes are taken to be a step, and so to touch."""
        board = self.program.board
        hexes = [parameter.name for parameter in parameters if parameter.type.is_place]
        others = [parameter for parameter in parameters if parameter.type.form in (Form.PIECE, Form.KIND)]
        places: list[tuple[int, ...]] = [(hex_,) for hex_ in range(len(board.labels))] if hexes else [()]
        if len(hexes) > 1:
            places = [(hex_, near) for (hex_,) in places for near in board.neighbours[hex_] if board.is_hex(near)]
        for *values, where in product(*(self._members(parameter.type) for parameter in others), places):
            env = dict(zip((parameter.name for parameter in others), values, strict=True))
            env |= zip(hexes, where, strict=False)
            if len(env) < len(parameters):
                return
            yield env

    def _members(self, type_: t.Type) -> Sequence[Value]:
        return self.program.pieces_of(type_.name) if type_.form is Form.PIECE else self.program.kinds[type_.name]

    def _named(self, type_: t.Type, value: Value) -> str:
        if type_.form is Form.PIECE:
            return str(self.program.pieces[value].name)
        return str(self.program.board.places[value] if type_.is_place else value)

    def _clash(self, one: x.Guard, other: x.Guard, what: str) -> Failure:
        message = f"This line and the one at {self.assembly.where(one.span)} {what}."
        first, second = (self.program.rules[guard.rule].label for guard in (one, other))
        fix = f"`despite {first}` to this one, or `despite {second}` to that one"
        if one.rule == other.rule:
            fix = f"`despite {first}` to the one that should win"
        help = f"Give them conditions that never hold together, or add {fix}."
        is_sure = all(self._fixed(guard, {}) for guard in (one, other))
        return Failure(Problem(message, other.span, help), is_sure)

    def _endless(self, loop: Sequence[i.Instruction]) -> Iterator[Failure]:
        """`loop` is the code of a `repeat`, which starts with the jump that leaves it."""
        test = loop[0]
        assert isinstance(test, i.Jump)
        if test.unless is None or (goes_round := self._fixed(test.unless, {})) is False:
            return
        steps = self._run_by(loop)
        if any(isinstance(step, i.Win | i.End) for step in steps) or self._may_change(test.unless, steps):
            return
        waits = any(isinstance(step, i.Decide | i.Chance) for step in steps)
        message = "This loop never ends." if goes_round else "Once this loop starts, it never ends."
        help = "Nothing in it changes what `until` tests, and it has no `end` or `wins`."
        yield Failure(Problem(message, loop[-1].span, help), bool(goes_round) and not waits)

    def _run_by(self, code: Sequence[i.Instruction]) -> list[i.Instruction]:
        """These instructions, and those of each block that they may open. Unlisted actions, like resigning, are not."""
        program, steps, opened = self.program, list(code), set[int]()
        for step in steps:
            blocks: list[int] = []
            if isinstance(step, i.Open):
                blocks = [step.block]
            elif isinstance(step, i.Decide):
                offers = (o for o in (*step.offers, *program.free_offers) if o.manner is not i.Manner.UNLISTED)
                blocks = [program.actions[offer.action].block for offer in offers]
            elif isinstance(step, i.Place | i.Walk):
                blocks = [index for name, index in program.block_index.items() if name.endswith(" enters")]
            elif isinstance(into := _written(step), x.Read):
                blocks = [index for name, index in program.block_index.items() if name == f"{into.attribute} changes"]
            for index in set(blocks) - opened:
                opened.add(index)
                steps += program.blocks[index].code
        return steps

    def _may_change(self, condition: x.Expr, steps: Sequence[i.Instruction]) -> bool:
        written = [_written(step) for step in steps]
        keys = {into.key for into in written if isinstance(into, x.Field)}
        states = {into.attribute for into in written if isinstance(into, x.Read)}
        moves = any(isinstance(step, i.Place | i.Walk) for step in steps)
        opens = any(isinstance(step, i.Open | i.Decide | i.Commit | i.Place | i.Walk) for step in steps)
        for part in within(self.program, condition):
            match part:
                case x.Field() if part.key in keys:
                    return True
                case x.Tally() | x.Throughout() if opens:
                    return True
                case x.Occupants() if moves:
                    return True
                case x.Read():
                    attribute = self.program.attributes[part.attribute]
                    is_whereabouts = attribute.column == PLACES or attribute.name == CARRIER
                    if part.attribute in states or (moves and is_whereabouts) or (opens and attribute.until):
                        return True
        return False


def _apply_together(one: x.Guard, other: x.Guard) -> bool:
    """Whether one of them cannot apply without the other."""
    if one.exceptions or other.exceptions or are_exclusive(one.condition, other.condition):
        return False
    return implies(one.condition, other.condition) or implies(other.condition, one.condition)


def _written(step: i.Instruction) -> x.Field | x.Read | None:
    match step:
        case i.Store() | i.Chance():
            return step.into
        case i.Next():
            return step.variable
        case i.Decide():
            return step.balance
    return None
