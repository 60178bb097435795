"""Checks a table's headings and cells, and gives them types."""

import re
from contextlib import suppress

from kwdsl.compiler.assemble.clauses import Assembly, Placed, is_a
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.tables import Axis, Table
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.limits import check_deadline

from .charts import Chart, extended, is_excerpt, range_of, read_chart
from .sheets import BLANKS, SheetCell, folded

HEADING_LIMIT = 2000


def build_table(clause: Placed[ast.TableDef], assembly: Assembly, names: Names, report: Report) -> Table:
    """With `reads`, every cell is a result that has parts. Otherwise the whole table, or each column, has one type."""
    node, name = clause.node, clause.node.name.text
    chart = _chart(clause, assembly, report)
    cells = [[entry.cell for entry in row] for row in chart.entries]
    rounding, row_axes = node.rounds_down, []
    for heading, keyed in zip(chart.keys, chart.axes(), strict=True):
        row_axes.append(_axis(keyed, rounding, "row", names))
        _check_kind(folded(heading.text), row_axes[-1], keyed, names)
    parts: dict[str, tuple[tuple[str, Value], ...]] = {}
    if node.reads:
        types = [Type(Form.CELL, name)] * len(cells[0])
        parts = _parts(node.reads, [cell for row in cells for cell in row])
    else:
        whole = _common_type([cell for row in cells for cell in row], names, "")
        columns = zip(chart.columns, zip(*cells, strict=True), strict=True)
        types = [whole or _column_type(list(column), names, folded(heading.text)) for heading, column in columns]
    return Table(
        name=name,
        rule=clause.rule,
        keys=tuple(heading.text for heading in chart.keys),
        rows=tuple(row_axes),
        columns=_axis(chart.columns, rounding, "column", names),
        types=tuple(types),
        cells=tuple(tuple(_value(cell, type_, names) for cell, type_ in zip(row, types, strict=True)) for row in cells),
        sources=tuple(tuple(entry.source for entry in row) for row in chart.entries),
        rules=tuple(tuple(entry.rule for entry in row) for row in chart.entries),
        parts=parts,
    )


def _chart(clause: Placed[ast.TableDef], assembly: Assembly, report: Report) -> Chart:
    """Its cells, with those of each `extend table`."""
    name, old = clause.node.name, clause.replaces
    chart = _own_chart(clause, assembly)
    for _, entry in chart.by_place():
        if not entry.cell.text:
            raise Problem("This cell is blank.", entry.cell.span, "Fill it in, or write a dash if it has no value.")
    with suppress(Problem):  # A fault in the table that has been replaced does not matter.
        if old and is_a(old, ast.TableDef) and is_excerpt(chart, _own_chart(old, assembly)):
            help = f"To change these cells and keep the rest, write `extend table {name.text}`."
            report.warn(Problem(f"This drops most of the table {name.text}.", name.span, help))
    for extension in (one for one in assembly.of(ast.TableExtension) if one.node.name.text == name.text):
        if extension.conditions:
            help = "For a time only, declare a second table, and `set` a value from it."
            raise Problem("A table's cells hold for the whole game.", extension.node.name.span, help)
        chart = extended(chart, extension, assembly, report)
    return chart


def _own_chart(clause: Placed[ast.TableDef], assembly: Assembly) -> Chart:
    return read_chart(clause, [key.text for key in clause.node.keys], assembly)


def _axis(cells: list[SheetCell], rounding: bool, what: str, names: Names) -> Axis:
    """Headings are distinct words, spelt as in the kind that has most of them; or rising ranges of numbers."""
    if len(cells) > HEADING_LIMIT:
        raise Problem(f"A table may have at most {HEADING_LIMIT:,} {what}s.", cells[HEADING_LIMIT].span)
    headings, ranges = tuple(cell.text for cell in cells), [range_of(cell.text) for cell in cells]
    if None in ranges:
        words = tuple(folded(heading) for heading in headings)
        for index, cell in enumerate(cells):
            if ranges[index] is None and sum(found is not None for found in ranges) * 2 > len(ranges):
                help = "Write a number, a range such as 3-5, a ratio such as 3:1, or an end such as 7 or more."
                raise Problem(
                    f"The other {what} headings are numbers, but {cell.text or 'a blank'} is not.", cell.span, help
                )
            if words[index] in words[:index]:
                raise Problem(f"There are two {what}s headed {cell.text}.", cell.span)
        spellings = ({folded(member): member for member in members} for members in names.kinds.values())
        spelling = max(spellings, key=lambda known: sum(word in known for word in words))
        return Axis(headings, tuple(spelling.get(word, word) for word in words))
    bounds = tuple(found for found in ranges if found)
    for index, (cell, (low, high)) in enumerate(zip(cells, bounds, strict=True)):
        if low is not None and high is not None and low > high:
            raise Problem(f"The range {cell.text} runs backwards.", cell.span, "Write a ratio with a colon, as in 3:1.")
        before = bounds[index - 1][1]
        if index and (before is None or low is None or low <= before):
            help = "Headings must rise from first to last, and each number may have only one."
            raise Problem(
                f"The {what} {cell.text} overlaps {headings[index - 1]}, or is out of order.", cell.span, help
            )
        if index and not rounding and before is not None and low != before + 1:
            help = f"Add the missing {what}, or write `rounding down` after the table's name."
            raise Problem(f"There is a gap between the {what}s {headings[index - 1]} and {cell.text}.", cell.span, help)
    return Axis(headings, (), bounds, rounding)


def _check_kind(corner: str, axis: Axis, cells: list[SheetCell], names: Names) -> None:
    """Rows headed by a kind's name must be exactly its members."""
    members = names.kinds.get(corner)
    if members is None or not axis.words:
        return
    for word, cell in zip(axis.words, cells, strict=True):
        if word not in members:
            raise Problem(f"{cell.text} is not a known {corner}.", cell.span, suggestion(word, members))
    if missing := [member for member in members if member not in axis.words]:
        raise Problem(
            f"The table has no row for {listed(missing)}.", cells[-1].span, "Add one. A dash stands for no value."
        )


def _common_type(cells: list[SheetCell], names: Names, heading: str) -> Type | None:
    """If several kinds have all the words, the one that the `heading` names is preferred."""
    texts = {cell.text for cell in cells} - set(BLANKS)
    if all(number_of(text) is not None for text in texts):
        return t.NUMBER
    words = set(map(folded, texts))
    if words <= {"yes", "no"}:
        return t.TRUTH
    kinds = [kind for kind, members in names.kinds.items() if words <= set(map(folded, members))]
    return Type(Form.KIND, heading if heading in kinds else kinds[0]) if kinds else None


def _column_type(cells: list[SheetCell], names: Names, heading: str) -> Type:
    """Text, unless the cells share a type. One odd cell among several that do is taken for a mistake."""
    if found := _common_type(cells, names, heading):
        return found
    for odd in cells if len(cells) > 2 else ():
        check_deadline(odd.span)
        if found := _common_type([cell for cell in cells if cell is not odd], names, heading):
            help = suggestion(odd.text, names.kinds.get(found.name, ()))
            raise Problem(f"Each other cell of this column is a {found}, but {odd.text} is not.", odd.span, help)
    return t.TEXT


def _value(cell: SheetCell, type_: Type, names: Names) -> Value:
    if cell.text in BLANKS:
        return False if type_ == t.TRUTH else None
    if type_.form is Form.KIND:
        return next(word for word in names.kinds[type_.name] if folded(word) == folded(cell.text))
    if type_.form is Form.NUMBER:
        return number_of(cell.text)
    return folded(cell.text) == "yes" if type_.form is Form.TRUTH else cell.text


def _parts(template: ast.String, cells: list[SheetCell]) -> dict[str, tuple[tuple[Value, Value], ...]]:
    """What a table's `reads` picks out of each cell: numbers, and whether marks are there.

    Where there are marks, a number may be left out, and is then 0. A dash has no marks.
    """
    pieces = re.split(r"\{(\w+)(?:=([^{}]+))?\}", template.text)
    parts = list(zip(pieces[1::3], pieces[2::3], strict=True))
    has_marks, pattern = any(mark for _, mark in parts), re.escape(pieces[0])
    for (_, mark), after in zip(parts, pieces[3::3], strict=True):
        part = re.escape(mark) if mark else r"[+-]?\d{1,9}"
        group = f"({part})?" if has_marks else f"({part})"
        pattern += rf"\s*{group}\s*{re.escape(after)}"
    found: dict[str, dict[Value, Value]] = {
        name: {None: False if mark else 0} if has_marks else {} for name, mark in parts
    }
    for cell in (cell for cell in cells if cell.text not in BLANKS):
        match = re.fullmatch(pattern, cell.text, re.IGNORECASE)
        if match is None:
            help = "Each part in braces is a whole number"
            if has_marks:
                help += ", or the mark after its = sign"
            raise Problem(f'{cell.text} does not fit the form "{template.text}".', cell.span, f"{help}.")
        for (name, mark), text in zip(parts, match.groups(), strict=True):
            found[name][cell.text] = text is not None if mark else int(text or 0)
    return {name: tuple(values.items()) for name, values in found.items() if values}
