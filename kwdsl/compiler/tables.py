"""Checks a table's headings and cells, and gives them types."""

import re
from fractions import Fraction
from itertools import islice, pairwise, product, zip_longest

from ..interpreter import types as t
from ..interpreter.errors import Span
from ..interpreter.limits import heed
from ..interpreter.operations import exact
from ..interpreter.tables import Axis, Bound, Table
from ..interpreter.types import Type, Value
from ..interpreter.words import listed, suggestion
from .assemble import Clause
from .diagnostics import Problem
from .names import Names
from .sheets import SOURCES, Cell, folded, number_of, refuse_date, rows_of, source_of
from .sources import Sources
from .syntax import Node

_MARK = re.compile(rf"\s*\(({'|'.join(SOURCES)})\)$")
HEADING_LIMIT = 2000
_BLANKS = ("-", "–", "—")


def build_table(clause: Clause, rule_source: str, names: Names, sources: Sources) -> Table:
    node = clause.node
    name, body, keys = node[0].text, node[4], node.items(1)
    count = len(keys) or 1
    rows = (
        _trimmed(rows_of(body, sources))
        if body.kind == "sheet"
        else [_split(row, sources) for row in body if row.kind == "ROW"]
    )
    header, *lines = (row for row in rows if not all(re.fullmatch(r":?-{3,}:?", cell.text) for cell in row))
    if len(header) <= count or not lines:
        raise Problem(
            f"The table {name} needs a row of headings and at least one row and column of cells.", node[0].span
        )
    for line in lines:
        if len(line) != len(header):
            raise Problem(f"This row has {len(line)} cells, but there are {len(header)} headings.", line[0].span)
    for key, heading in zip(keys, header, strict=False):
        if folded(heading.text) != folded(key.text):
            raise Problem(f"The table's rows go by {key.text}, so that must head this column.", heading.span)
    default = source_of(body, clause, "reconstructed" if rule_source == "reconstructed" else "printed")
    marks = [[_MARK.search(cell.text) for cell in line[count:]] for line in lines]
    cells = [[Cell(_MARK.sub("", cell.text), cell.span) for cell in line[count:]] for line in lines]
    for cell in (cell for row in (header, *lines) for cell in row):
        refuse_date(cell)
    for cell in (cell for row in cells for cell in row if not cell.text):
        raise Problem("This cell is blank.", cell.span, "Fill it in, or write a dash if it has no value.")
    rounding, row_axes = node.parts[3] is not None, []
    for heading, keyed in zip(header, _row_headings([line[:count] for line in lines]), strict=False):
        row_axes.append(_axis(keyed, rounding, "row", names))
        _check_kind(folded(heading.text), row_axes[-1], keyed, names)
    parts: dict[str, tuple[tuple[str, Value], ...]] = {}
    if node.parts[2]:
        types = [Type("cell", name)] * len(cells[0])
        parts = _parts(node[2][0], [cell for row in cells for cell in row])
    else:
        whole = _common_type([cell for row in cells for cell in row], names, "")
        columns = zip(header[count:], zip(*cells, strict=True), strict=True)
        types = [whole or _column_type(list(column), names, folded(heading.text)) for heading, column in columns]
    return Table(
        name=name,
        rule=clause.rule,
        keys=tuple(heading.text for heading in header[:count]),
        rows=tuple(row_axes),
        columns=_axis(header[count:], rounding, "column", names),
        types=tuple(types),
        cells=tuple(tuple(_value(cell, type_, names) for cell, type_ in zip(row, types, strict=True)) for row in cells),
        sources=tuple(tuple(mark[1] if mark else default for mark in row) for row in marks),
        parts=parts,
    )


def _row_headings(lines: list[list[Cell]]) -> list[list[Cell]]:
    """The headings under each key. With several keys, a blank repeats the one above, and each combination is there."""
    if len(lines[0]) == 1:
        return [[line[0] for line in lines]]
    for above, line in pairwise(lines):
        line[:] = (cell if cell.text else Cell(over.text, cell.span) for over, cell in zip(above, line, strict=True))
    distinct = [list({folded(c.text): c for c in column[::-1]}.values()) for column in zip(*lines, strict=True)]
    axes = [sorted(cells, key=lambda cell: cell.span.line) for cells in distinct]
    for line, wanted in zip_longest(lines, islice(product(*axes), len(lines) + 1)):
        if not line or not wanted or [folded(c.text) for c in line] != [folded(c.text) for c in wanted]:
            found = (
                f"The row for {listed(c.text for c in wanted)} should come next." if wanted else "This row is a repeat."
            )
            raise Problem(
                found, (line or lines[-1])[0].span, "Every part of a table has the same rows, in the same order."
            )
    return axes


def _split(row: Node, sources: Sources) -> list[Cell]:
    file, line, column, _ = row.span
    raw = (sources.text(file) or "").split("\n")[line - 1][column - 1 :].rstrip()
    found = re.finditer(r"\|\s*([^|]*?)\s*(?=\||$)", raw.removesuffix("|"))
    return [Cell(cell[1], Span(file, line, column + cell.start(1), column + cell.end(1))) for cell in found]


def _trimmed(rows: list[list[Cell]]) -> list[list[Cell]]:
    """A sheet's grid without its title rows and its empty columns."""
    while len(rows) > 1 and sum(bool(cell.text) for cell in rows[0]) < 2:
        rows = rows[1:]
    used = [i for i in range(max(map(len, rows))) if any(i < len(row) and row[i].text for row in rows)]
    return [[row[i] for i in used if i < len(row)] for row in rows]


def _bound(text: str) -> Bound:
    if ratio := re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?):([1-9]\d{0,8}(?:\.\d{1,9})?)", text):
        return exact(Fraction(ratio[1]) / Fraction(ratio[2]))
    return number_of(text)


def _range(text: str) -> tuple[Bound, Bound] | None:
    if (single := _bound(text)) is not None:
        return single, single
    for pattern, is_low in ((r"(?:≥|>=) ?(.+)|(.+?)(?:\+| or more)", True), (r"(?:≤|<=) ?(.+)|(.+) or less", False)):
        if (found := re.fullmatch(pattern, text)) and (bound := _bound(found[1] or found[2])) is not None:
            return (bound, None) if is_low else (None, bound)
    found = re.fullmatch(r"(.+?)(?: to | ?[-–] ?)(.+)", text)
    low, high = map(_bound, found.groups()) if found else (None, None)
    return None if low is None or high is None else (low, high)


def _axis(cells: list[Cell], rounding: bool, what: str, names: Names) -> Axis:
    if len(cells) > HEADING_LIMIT:
        raise Problem(f"A table may have at most {HEADING_LIMIT:,} {what}s.", cells[HEADING_LIMIT].span)
    headings, ranges = tuple(cell.text for cell in cells), [_range(cell.text) for cell in cells]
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


def _check_kind(corner: str, axis: Axis, cells: list[Cell], names: Names) -> None:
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


def _common_type(cells: list[Cell], names: Names, heading: str) -> Type | None:
    texts = {cell.text for cell in cells} - set(_BLANKS)
    if all(number_of(text) is not None for text in texts):
        return t.NUMBER
    words = set(map(folded, texts))
    if words <= {"yes", "no"}:
        return t.TRUTH
    kinds = [kind for kind, members in names.kinds.items() if words <= set(map(folded, members))]
    return Type("kind", heading if heading in kinds else kinds[0]) if kinds else None


def _column_type(cells: list[Cell], names: Names, heading: str) -> Type:
    """Text, unless the cells share a type. One odd cell among several that do is taken for a slip."""
    if found := _common_type(cells, names, heading):
        return found
    for odd in cells if len(cells) > 2 else ():
        heed(odd.span)
        if found := _common_type([cell for cell in cells if cell is not odd], names, heading):
            help = suggestion(odd.text, names.kinds.get(found.name, ()))
            raise Problem(f"Each other cell of this column is a {found}, but {odd.text} is not.", odd.span, help)
    return t.TEXT


def _value(cell: Cell, type_: Type, names: Names) -> Value:
    if cell.text in _BLANKS:
        return False if type_ == t.TRUTH else None
    if type_.form == "kind":
        return next(word for word in names.kinds[type_.name] if folded(word) == folded(cell.text))
    return {"number": number_of(cell.text), "truth": folded(cell.text) == "yes"}.get(type_.form, cell.text)


def _parts(template: Node, cells: list[Cell]) -> dict[str, tuple[tuple[Value, Value], ...]]:
    """What a table's `reads` picks out of each cell: numbers, and whether marks are there.

    Where there are marks, a number may be left out, and is then 0. A dash has no marks.
    """
    pieces = re.split(r"\{(\w+)(?:=([^{}]+))?\}", template.text)
    parts = list(zip(pieces[1::3], pieces[2::3], strict=True))
    has_marks, pattern = any(mark for _, mark in parts), re.escape(pieces[0])
    for (_, mark), after in zip(parts, pieces[3::3], strict=True):
        part = re.escape(mark) if mark else r"[+-]?\d{1,9}"
        pattern += rf"\s*({part}){'?' * has_marks}\s*{re.escape(after)}"
    found: dict[str, dict[Value, Value]] = {
        name: {None: False if mark else 0} if has_marks else {} for name, mark in parts
    }
    for cell in (cell for cell in cells if cell.text not in _BLANKS):
        match = re.fullmatch(pattern, cell.text, re.IGNORECASE)
        if match is None:
            help = "Each part in braces is a whole number" + ", or the mark after its = sign" * has_marks
            raise Problem(f'{cell.text} does not fit the form "{template.text}".', cell.span, f"{help}.")
        for (name, mark), text in zip(parts, match.groups(), strict=True):
            found[name][cell.text] = text is not None if mark else int(text or 0)
    return {name: tuple(values.items()) for name, values in found.items() if values}
