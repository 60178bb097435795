"""What a grid shows: the counters of one type or one table, as the rules give them before any correction."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from kwdsl.compiler.check.names import Names
from kwdsl.compiler.components.marks import split_marks
from kwdsl.compiler.components.sheets import BLANKS, BRACKETS, REMOVED, SheetCell, folded, refuse_date, value_of
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.referee.charts import cell_text, chart
from kwdsl.referee.rules import CompiledRules
from kwdsl_interpreter.english import capitalised, plural, spaced
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Cell
from kwdsl_interpreter.ir.program import Attribute, Program
from kwdsl_interpreter.ir.tables import Table
from kwdsl_interpreter.ir.types import Form, Type

from .messages import Column, Part

_NOWHERE = Span("", 1)
_MARKED = re.compile(r'^[ \t]+([\w-]+):[ \t]*truth marked "([^"\n]+)" on ([\w-]+)', re.MULTILINE)
_HINTS = {Form.NUMBER: "a number", Form.TEXT: "any text", Form.HEX: "a hex", Form.PLACE: "a hex or a box"}


@dataclass(frozen=True)
class Subject:
    part: Part
    name: str
    title: str
    keys: list[str]
    columns: list[Column]
    rows: dict[tuple[str, ...], list[tuple[str, bool]]]
    """By key, each cell's text and whether it is reconstructed."""
    check: Callable[[str, str], None]
    """Takes a column's name and a text. Raises `Problem` if it is no value for that column."""
    about: str = ""
    meanings: dict[str, str] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)
    may_remove: bool = False

    @property
    def keyword(self) -> str:
        return "piece" if self.part == "counters" else "table"

    def removable(self) -> "Subject":
        """With the column in which a sheet of corrections takes counters out of the game."""
        if self.part != "counters" or any(column.name == REMOVED for column in self.columns):
            return self

        def check(column: str, text: str) -> None:
            """A 1 or an x from a pasted block that is too wide must not remove a counter."""
            if column != REMOVED:
                self.check(column, text)
            elif folded(text) not in ("yes", "no"):
                raise Problem("It must be yes or no.", _NOWHERE)

        columns = [*self.columns, Column(name=REMOVED, title="Removed", hint="", choices=["yes", "no"])]
        rows = {key: [*cells, ("", False)] for key, cells in self.rows.items()}
        return replace(self, columns=columns, rows=rows, check=check, may_remove=True)


def subjects(rules: CompiledRules, part: Part) -> Iterator[Subject]:
    program = rules.program
    if part == "counters":
        return (_counters(rules, type_) for type_ in dict.fromkeys(piece.type for piece in program.pieces))
    return (_table(rules, table) for table in program.tables.values() if not program.is_doctrine(table.rule))


def _column(program: Program, name: str, title: str, type_: Type) -> Column:
    member = type_.member
    choices = ["yes", "no"] if member.form is Form.TRUTH else list(program.kinds.get(member.name, ()))
    hint = "" if member.form in (Form.KIND, Form.TRUTH) else _HINTS.get(member.form, "")
    if type_.is_collection:
        hint = f"several, with spaces between them{f', each {hint}' if hint else ''}"
    return Column(name=name, title=title, hint=hint, choices=choices if member.form in (Form.KIND, Form.TRUTH) else [])


def _counters(rules: CompiledRules, type_: str) -> Subject:
    """A mark such as the brackets of `(4)` is shown on its number, as it is printed, and has no column."""
    program = rules.program
    given = {one.name: one for one in program.attributes.values() if one.owner == type_ and one.sources}
    texts = (text for layer in rules.sources.layers for text in layer.files.values())
    marks: dict[str, list[tuple[str, Attribute]]] = {}
    for name, mark, number in (found for text in texts for found in _MARKED.findall(text)):
        if name in given and number in given:
            marks.setdefault(number, []).append((mark, given.pop(name)))

    def cell(attribute: Attribute, index: int) -> tuple[str, bool]:
        text = cell_text(program, attribute.values[index], attribute.type)
        for mark in (mark for mark, flag in marks.get(attribute.name, ()) if flag.values[index]):
            text = " ".join(f"{mark[0]}{one}{mark[1]}" if mark in BRACKETS else one + mark for one in text.split())
        return text, attribute.sources[index] == "reconstructed"

    names = Names.of(program)

    def check(column: str, text: str) -> None:
        wanted, typed = given[column].type, SheetCell(text, _NOWHERE)
        if known := sorted((mark for mark, _ in marks.get(column, ())), key=len, reverse=True):
            typed = split_marks(typed, known, wanted)[0]
        if text not in BLANKS:
            value_of(typed, wanted, names, Report())

    read = (part for label in program.labels.get(type_, ()) for part in within(program, label))
    tables = (part.table for part in read if isinstance(part, Cell))
    return Subject(
        part="counters",
        name=type_,
        title=capitalised(plural(spaced(type_))),
        keys=["id"],
        columns=[_column(program, name, capitalised(spaced(name)), one.type) for name, one in given.items()],
        rows={
            (piece.name,): [cell(one, index) for one in given.values()]
            for index, piece in enumerate(program.pieces)
            if piece.type == type_
        },
        check=check,
        about=program.about(type_),
        tables={name: program.title_of(name) for name in dict.fromkeys(tables)},
    )


def _table(rules: CompiledRules, table: Table) -> Subject:
    program = rules.program
    with rules.running:
        shown = chart(rules.engine, table)
    types, names = dict(zip(table.columns.headings, table.types, strict=True)), Names.of(program)

    def check(column: str, text: str) -> None:
        """A result with parts is judged by compiling, which alone knows its form."""
        refuse_date(SheetCell(text, _NOWHERE))
        if text not in BLANKS and types[column].form is not Form.CELL:
            value_of(SheetCell(text, _NOWHERE), types[column], names, Report())
        if types[column].form is Form.TRUTH and folded(text) not in ("yes", "no", *BLANKS):
            raise Problem("It must be yes or no.", _NOWHERE)

    keys = product(*(axis.headings for axis in table.rows))
    return Subject(
        part="tables",
        name=table.name,
        title=capitalised(shown.title.removeprefix("The ")),
        keys=list(table.keys),
        columns=[_column(program, name, spaced(name), type_) for name, type_ in types.items()],
        rows={
            key: [(text, source == "reconstructed") for text, source in zip(row[shown.keys :], sources, strict=True)]
            for key, row, sources in zip(keys, shown.rows[1:], table.sources, strict=True)
        },
        check=check,
        about=shown.about,
        meanings=dict(shown.meanings),
    )
