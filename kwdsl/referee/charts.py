"""A rulebook's tables as a reader sees them, with their titles and what their results mean."""

from functools import lru_cache
from itertools import product

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import capitalised
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.ir.types import Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Frozen, Model, Rule
from kwdsl_interpreter.views.wording import Narrator


class Chart(Model):
    """A table that players use, such as a combat results table."""

    name: str
    """The rulebook's name for it."""
    title: str
    """What to call it when showing it."""
    about: str
    """What the rulebook says of it. It may be empty."""
    rows: tuple[tuple[str, ...], ...]
    """The cells as text, a row at a time. The first row holds the headings of the columns."""
    meanings: Frozen[dict[str, str]]
    """What each result means, for those that the rulebook explains."""
    rule: Rule
    """The rule that gives the table."""
    keys: int
    """How many cells at the start of each row are its headings."""
    across: str
    """What the columns stand for, such as "odds". It is empty where their headings say it."""
    titles: Frozen[dict[str, str]]
    """How to show a heading or a cell, where its name will not do."""
    reconstructed: bool
    """Whether any cell is reconstructed, and not taken from the printed game."""


def charts(engine: Engine) -> tuple[Chart, ...]:
    """Those that players use, and not those that only advise a bot."""
    program = engine.program
    return tuple(chart(engine, table) for table in program.tables.values() if not program.is_doctrine(table.rule))


@lru_cache(maxsize=128)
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
        rule=engine.rules[table.rule],
        keys=len(table.keys),
        across=_across(program, table),
        titles={word: program.titles[word] for row in rows for word in row if word in program.titles},
        reconstructed=any("reconstructed" in row for row in table.sources),
    )


def cell_text(program: Program, value: Value, type_: Type) -> str:
    words = Words(program)
    if type_.is_collection:
        members = [words.token(member, type_.member) for member in words.visibility.ordered(value, type_)]
        return (", " if any(" " in member for member in members) else " ").join(members)
    return "" if value is None else words.token(value, type_)


def _across(program: Program, table: Table) -> str:
    """Ratios are odds. Other columns are named after the figure by which some rule picks one."""
    if all(":" in heading for heading in table.columns.headings):
        return "odds"
    for step in (step for block in program.blocks for step in block.code if isinstance(step, Store)):
        if isinstance(step.value, x.Column) and step.value.table == table.name and isinstance(step.value.key, x.Call):
            return program.title_of(step.value.key.formula).removeprefix("the ")
    return ""


def _meanings(engine: Engine, table: Table) -> dict[str, str]:
    narrator, position = Narrator(engine, engine.open_words), Position(engine.program.initial_facts)
    cells = dict.fromkeys(cell for row in table.cells for cell in zip(row, table.types, strict=True))
    found = {cell_text(engine.program, *cell): narrator.meaning(*cell, position) for cell in cells}
    return {result: meaning for result, meaning in sorted(found.items()) if meaning}
