"""A rulebook's tables as a reader sees them, with their titles and what their results mean."""

from itertools import product

from kwdsl.authoring.export import cell_text
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Frozen, Model
from kwdsl_interpreter.views.wording import Narrator


class Chart(Model):
    name: str
    title: str
    about: str
    rows: tuple[tuple[str, ...], ...]
    """The headings come first."""
    meanings: Frozen[dict[str, str]]
    """By result, for those that the rulebook explains."""


def chart(engine: Engine, table: Table) -> Chart:
    program = engine.program
    keys = product(*(axis.headings for axis in table.rows))
    rows = [(*table.keys, *table.columns.headings)]
    for key, cells in zip(keys, table.cells, strict=True):
        rows.append((*key, *(cell_text(program, *cell) or "-" for cell in zip(cells, table.types, strict=True))))
    return Chart(
        name=table.name,
        title=capitalised(program.title_of(table.name)),
        about=program.about(table.name),
        rows=tuple(rows),
        meanings=_meanings(engine, table),
    )


def _meanings(engine: Engine, table: Table) -> dict[str, str]:
    narrator, position = Narrator(engine, engine.open_words), Position(engine.program.initial_facts)
    cells = dict.fromkeys(cell for row in table.cells for cell in zip(row, table.types, strict=True))
    found = {cell_text(engine.program, *cell): narrator.meaning(*cell, position) for cell in cells}
    return {result: meaning for result, meaning in sorted(found.items()) if meaning}
