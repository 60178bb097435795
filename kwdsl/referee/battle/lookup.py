"""The table that a battle's result is read from, found by watching the rule that fixes it."""

from collections.abc import Iterable, Sequence

from kwdsl.referee.charts import chart
from kwdsl_interpreter.actions.battles import Battle, opened_by
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Cell
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Value
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.reference import ReferenceEvaluator

from .results import Lookup


def may_use_table(program: Program, battle: Battle, block: int) -> bool:
    steps = (step for one in opened_by(program, block) for step in program.blocks[one].code)
    values = (step.value for step in steps if isinstance(step, Store) and battle.is_fixed_by(step))
    return any(isinstance(part, Cell) for value in values for part in within(program, value))


def lookup(engine: Engine, fixings: Iterable[Happening]) -> Lookup | None:
    """`fixings` are the ways in which the result is or may be fixed. None of them may rest on a secret."""
    cells = set[tuple[str, int, int]]()
    for step, before, _ in fixings:
        if isinstance(step, Store):
            watcher = _Watcher(engine.program)
            watcher.value(step.value, before, {})
            cells.update([found for cell, found in watcher.cells if cell.type.form is step.into.type.form][-1:])
    if len({table for table, _, _ in cells}) != 1:
        return None
    tables, rows, columns = zip(*cells, strict=True)
    return Lookup(
        chart=chart(engine, engine.program.tables[tables[0]]),
        column=columns[0] if len(set(columns)) == 1 else None,
        rows=tuple(sorted(set(rows))),
    )


class _Watcher(ReferenceEvaluator):
    """Notes each cell that is read. One whose keys are read from other tables comes after those."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.cells: list[tuple[Cell, tuple[str, int, int]]] = []

    def find_cell(self, expr: Cell, keys: Sequence[Value]) -> tuple[int, int]:
        row, column = super().find_cell(expr, keys)
        self.cells.append((expr, (expr.table, row, column)))
        return row, column
