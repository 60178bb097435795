"""What generated code needs from the evaluator that runs it."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import expressions_of, within
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.memo import Holdings, Latest, Memo
from kwdsl_interpreter.meter import Clause, Meter
from kwdsl_interpreter.position import Position

from .incremental import has_support
from .writer import Function

KEYS_KEPT = 4096
_SHORT = 6


class Host(Evaluator):
    """The caches that all of one program's generated functions share. `FastEvaluator` adds the abstract methods."""

    def __init__(self, program: Program, meter: Meter | None = None) -> None:
        super().__init__(program)
        self.meter = meter
        """If there is one, it is told of the time that each clause takes."""
        self.holdings: Callable[[int, str], Holdings] = cache(lambda _, name: Holdings(program.pieces_of(name)))
        """By a column that says what holds each piece, and a type of piece, the index that turns it round."""
        self.patience = 0 if meter else 50
        """How often a part of the sequence or an action's search is run plainly, before code is generated for it."""
        self.memos: Callable[[Formula], Memo[Value] | Latest[Value]] = cache(self._memo)
        """Where a definition that does not read the control stack keeps its results."""
        self.constants: Callable[[Formula], dict[Value, Value]] = cache(lambda _: {})
        """The same for one that reads nothing that can change."""
        self.is_costly: Callable[[Formula], bool] = cache(self._is_costly)
        self.has_support: Callable[[Formula], bool] = cache(partial(has_support, self.reads))
        self.at_start_of = cache(_at_start_of)
        self.inlined_size = cache(self._inlined_size)
        self.stack_mark = [object()]
        """Generated code puts a new object here whenever a definition reads the control stack.

        A definition that finds the same mark before and after its body has not read the stack, so its result holds
        in other positions too. Another thread's mark can only make a result be kept for less long.
        """

    @abstractmethod
    def function(self, expr: x.Expr, given: Sequence[str] = ()) -> Function:
        """`function(position, env, *given)` gives the expression's value."""

    @abstractmethod
    def formula(self, formula: Formula) -> Function:
        """`function(position, *arguments)` gives the definition's value."""

    @abstractmethod
    def prefiltered(self, source: x.Expr, condition: x.Expr, name: str, taken: Sequence[str]) -> Function:
        """`function(position, *taken)` gives the members of a fixed source that meet a condition that reads no fact."""

    @abstractmethod
    def reaching(self, trip: x.Trip) -> Function:
        """`function(position, *arguments, goal)` says whether a route reaches a goal."""

    def timed(self, clause: Clause, function: Function) -> Function:
        return self.meter.timed(clause, function) if self.meter else function

    def cells(self, expr: x.Cell) -> Function:
        """`function(*keys)` gives a table's cell."""

        @lru_cache(maxsize=KEYS_KEPT)
        def cell(*keys: Value) -> Value:
            row, column = self.find_cell(expr, keys)
            return self.program.tables[expr.table].cells[row][column]

        return cell

    def _is_costly(self, formula: Formula) -> bool:
        """Whether it searches, or loops over more than a few constants, by itself or through another definition."""
        if not self.reads.of_declaration(formula).costly:
            return False
        parts = (part for top in expressions_of(formula) for part in within(self.program, top, enter=False))
        return any(self.reads.own(part).costly and not (isinstance(part, x.Over) and is_short(part)) for part in parts)

    def _memo(self, formula: Formula) -> Memo[Value] | Latest[Value]:
        return Latest() if self.has_support(formula) else Memo(self.reads.of_declaration(formula).columns)

    def _inlined_size(self, expr: x.Expr) -> int:
        """The number of its nodes, with those of the definitions that may be inlined in it."""
        size = 1 + sum(map(self.inlined_size, x.parts_of(expr)))
        if isinstance(expr, x.Call):
            called = self.program.formulas[expr.formula]
            if not self.reads.of_declaration(called).costly:
                size += self.inlined_size(called.base)
        return size


def is_short(loop: x.Over) -> bool:
    """Whether a loop is over a few constants, such as directions, and holds no other. It can then be written out."""
    if not isinstance(loop.source, x.Const) or not 0 < len(loop.source.value or ()) <= _SHORT:
        return False
    left = [part for part in (loop.where, loop.body) if part]
    for part in left:
        if isinstance(part, x.Over | x.Throughout | x.Trip | x.Can):
            return False
        left += x.parts_of(part)
    return True


def _at_start_of(occasion: str) -> Callable[[Position], Position]:
    """`Position.at_start_of`, but the same position gives the same object, which the caches recognise by identity."""
    last: tuple[Position | None, Position] = None, Position(())

    def at_start(position: Position) -> Position:
        nonlocal last
        asked, found = last
        if asked is not position:
            found = position.at_start_of(occasion)
            last = position, found
        return found

    return at_start
