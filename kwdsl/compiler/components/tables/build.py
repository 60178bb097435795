"""Checks a table's headings and cells, and gives them types."""

import re
from collections import Counter
from contextlib import suppress

from kwdsl.compiler.assemble.clauses import Assembly, Placed, is_a
from kwdsl.compiler.check.coercion import article
from kwdsl.compiler.check.names import Names
from kwdsl.compiler.components.sheets import (
    BLANKS,
    DELETE_COLUMN,
    DELETE_ROW,
    THOUSANDS,
    SheetCell,
    folded,
    is_aside,
    number_in,
)
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.tables import Axis, Table
from kwdsl_interpreter.ir.types import Form, Type, Value
from kwdsl_interpreter.limits import check_deadline

from .charts import Chart, extended, is_excerpt, read_chart
from .headings import Range, Ranges, basic_range, doubt_about, range_of, read_headings, step_of, thousands_doubt

HEADING_LIMIT = 2000


def build_table(clause: Placed[ast.TableDef], assembly: Assembly, names: Names, report: Report) -> Table:
    """With `reads`, every cell is a result that has parts. Otherwise the whole table, or each column, has one type."""
    node, name = clause.node, clause.node.name.text
    chart = _chart(clause, assembly, report)
    cells = [[entry.cell for entry in row] for row in chart.entries]
    rounding, row_axes = node.rounds_down, []
    for heading, keyed in zip(chart.keys, chart.axes(), strict=True):
        row_axes.append(_axis(keyed, rounding, "row", names, report))
        _check_kind(folded(heading.text), row_axes[-1], keyed, names)
    column_axis = _axis(chart.columns, rounding, "column", names, report)
    parts: dict[str, tuple[tuple[str, Value], ...]] = {}
    if node.reads:
        types = [Type(Form.CELL, name)] * len(cells[0])
        parts = _parts(node.reads, [cell for row in cells for cell in row])
    else:
        whole = _common_type([cell for row in cells for cell in row], names, "")
        columns = zip(chart.columns, zip(*cells, strict=True), strict=True)
        types = [whole or _column_type(list(column), names, folded(heading.text)) for heading, column in columns]
        _note_odd_cell(name, cells, types, names, report)
    return Table(
        name=name,
        rule=clause.rule,
        keys=tuple(heading.text for heading in chart.keys),
        rows=tuple(row_axes),
        columns=column_axis,
        types=tuple(types),
        cells=tuple(tuple(_value(*pair, names, report) for pair in zip(row, types, strict=True)) for row in cells),
        sources=tuple(tuple(entry.source for entry in row) for row in chart.entries),
        rules=tuple(tuple(entry.rule for entry in row) for row in chart.entries),
        parts=parts,
    )


def _chart(clause: Placed[ast.TableDef], assembly: Assembly, report: Report) -> Chart:
    """Its cells, with those of each `extend table`."""
    name, old = clause.node.name, clause.replaces
    chart = _own_chart(clause, assembly)
    _refuse_blanks(chart)
    with suppress(Problem):  # A fault in the table that has been replaced does not matter.
        if old and is_a(old, ast.TableDef) and is_excerpt(chart, _own_chart(old, assembly)):
            help = f"To change these cells and keep the rest, write `extend table {name.text}`."
            report.warn(Problem(f"This drops most of the table {name.text}.", name.span, help))
    for extension in (one for one in assembly.of(ast.TableExtension) if one.node.name.text == name.text):
        if extension.conditions:
            help = "For a time only, declare a second table, and `set` a value from it."
            raise Problem("A table's cells hold for the whole game.", extension.node.name.span, help)
        chart = extended(chart, extension, clause.node.rounds_down, assembly, report)
    return chart


def _own_chart(clause: Placed[ast.TableDef], assembly: Assembly) -> Chart:
    return read_chart(clause, [key.text for key in clause.node.keys], assembly)


def _refuse_blanks(chart: Chart) -> None:
    """A blank is more likely a slip, unless its row or column is there only for people to read."""
    for label, row in zip(chart.labels, chart.entries, strict=True):
        for heading, (cell, _, _) in zip(chart.columns, row, strict=True):
            if cell.text:
                continue
            if is_aside(heading.text) or (heading is chart.columns[-1] and _is_lone_word(heading, chart.columns)):
                where = heading if heading.text else cell
                raise Problem(
                    "This column has blank cells, and looks like no part of the table.", where.span, DELETE_COLUMN
                )
            if len(row) > 1 and not any(entry.cell.text for entry in row):
                raise Problem("This row has a heading, but no cells.", label[-1].span, DELETE_ROW)
            raise Problem("This cell is blank.", cell.span, "Fill it in, or write a dash if it has no value.")


def _is_lone_word(heading: SheetCell, headings: list[SheetCell]) -> bool:
    return len(headings) > 1 and [cell for cell in headings if range_of(cell.text) is None] == [heading]


def _axis(cells: list[SheetCell], rounding: bool, what: str, names: Names, report: Report) -> Axis:
    """Headings are distinct words, or rising ranges of numbers."""
    if len(cells) > HEADING_LIMIT:
        raise Problem(f"A table may have at most {HEADING_LIMIT:,} {what}s.", cells[HEADING_LIMIT].span)
    headings = tuple(cell.text for cell in cells)
    ranges = read_headings(headings, rounding, report)
    if not _are_mostly_numbers([ranges[heading] for heading in headings]):
        return _word_axis(cells, what, names)
    try:
        bounds = _bounds(cells, ranges, rounding, what)
    except Problem as problem:
        if _are_mostly_numbers([basic_range(heading) for heading in headings]):
            raise
        # Such headings can also be words, and a table that no rule looks up by them does no harm.
        report.warn(problem)
        return _word_axis(cells, what, names)
    if doubt := doubt_about(cells, ranges, rounding):
        report.warn(doubt)
    return Axis(headings, (), bounds, rounding)


def _are_mostly_numbers(ranges: list[Range | None]) -> bool:
    return 2 * ranges.count(None) < len(ranges)


def _word_axis(cells: list[SheetCell], what: str, names: Names) -> Axis:
    """The words are spelt as in the kind that has most of them."""
    words = tuple(folded(cell.text) for cell in cells)
    for index, cell in enumerate(cells):
        if words[index] in words[:index]:
            headed = f"headed {cell.text}" if cell.text else "with no heading"
            raise Problem(f"There are two {what}s {headed}.", cell.span)
    spellings = ({folded(member): member for member in members} for members in names.kinds.values())
    spelling = max(spellings, key=lambda known: sum(word in known for word in words))
    return Axis(tuple(cell.text for cell in cells), tuple(spelling.get(word, word) for word in words))


def _bounds(cells: list[SheetCell], ranges: Ranges, rounding: bool, what: str) -> tuple[Range, ...]:
    """Raises `Problem` unless they rise, with no overlap, and with no gap unless the table rounds."""
    bounds: list[Range] = []
    for cell in cells:
        if (found := ranges[cell.text]) is None:
            help = "Write a number, a range such as 3-5, a ratio such as 3:1, or an end such as 7 or more."
            if is_aside(cell.text):
                help = DELETE_COLUMN if what == "column" else DELETE_ROW
            message = f"The other {what} headings are numbers, but {cell.text or 'a blank'} is not."
            raise Problem(message, cell.span, help)
        bounds.append(found)
    for index, (cell, (low, high)) in enumerate(zip(cells, bounds, strict=True)):
        if low is not None and high is not None and low > high:
            raise Problem(f"The range {cell.text} runs backwards.", cell.span, "Write a ratio with a colon, as in 3:1.")
        before, earlier = bounds[index - 1][1], cells[index - 1].text
        if index and (before is None or low is None or low <= before):
            help = "Headings must rise from first to last, and each number may have only one."
            raise Problem(f"The {what} {cell.text} overlaps {earlier}, or is out of order.", cell.span, help)
        if index and not rounding and before is not None and low != before + step_of(ranges):
            help = f"Add the missing {what}, or write `rounding down` after the table's name."
            raise Problem(f"There is a gap between the {what}s {earlier} and {cell.text}.", cell.span, help)
    return tuple(bounds)


def _check_kind(corner: str, axis: Axis, cells: list[SheetCell], names: Names) -> None:
    """Rows headed by a kind's name must be exactly its members."""
    members = names.kinds.get(corner)
    if members is None or not axis.words:
        return
    for word, cell in zip(axis.words, cells, strict=True):
        if word not in members:
            help = DELETE_ROW if is_aside(cell.text) else suggestion(word, members)
            raise Problem(f"{cell.text or 'A blank'} is not a known {corner}.", cell.span, help)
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
            raise Problem(f"Each other cell of this column is {article(found)}, but {odd.text} is not.", odd.span, help)
    return t.TEXT


def _note_odd_cell(table: str, cells: list[list[SheetCell]], types: list[Type], names: Names, report: Report) -> None:
    """Finds a cell that makes its column text, in a table whose cells are mostly of another type.

    That is an error only if a rule needs the columns to be alike. It is warned of if it looks like a slip.
    """
    if t.TEXT not in types:
        return
    filled = [pair for row in cells for pair in zip(row, types, strict=True) if pair[0].text not in BLANKS]
    type_of = {text: _common_type([cell], names, "") for text, cell in {one.text: one for one, _ in filled}.items()}
    counts = Counter(type_of[cell.text] if type_ == t.TEXT else type_ for cell, type_ in filled)
    usual = next((type_ for type_, count in counts.most_common() if type_ and 2 * count >= len(filled)), None)
    odd = next((cell for cell, type_ in filled if type_ == t.TEXT and type_of[cell.text] is None), None)
    if usual and odd:
        help = suggestion(odd.text, names.kinds.get(usual.name, ()))
        message = f"{odd.text} is not {article(usual)}, as most cells of {table} are."
        names.odd_cells[table] = Problem(message, odd.span, help or "Correct it, or split the cells with `reads`.")
        column = next(column for column in zip(*cells, strict=True) if odd in column)
        if help or any(type_of.get(cell.text) == usual for cell in column) and counts[None] == 1:
            report.warn(names.odd_cells[table])


def _value(cell: SheetCell, type_: Type, names: Names, report: Report) -> Value:
    if cell.text in BLANKS:
        return False if type_ == t.TRUTH else None
    if type_.form is Form.KIND:
        return next(word for word in names.kinds[type_.name] if folded(word) == folded(cell.text))
    if type_.form is Form.NUMBER:
        if THOUSANDS.fullmatch(cell.text) and "," in cell.text:
            report.warn(thousands_doubt(cell))
        return number_in(cell, report)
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
