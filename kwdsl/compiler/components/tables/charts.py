"""A table's cells as they are written, and what `extend table` makes of them."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, product, zip_longest
from math import prod
from typing import NamedTuple

from kwdsl.compiler.assemble.clauses import Assembly, Placed
from kwdsl.compiler.components.rows import provenance_of, rows_of
from kwdsl.compiler.components.sheets import (
    DELETE_COLUMN,
    DELETE_ROW,
    SOURCES,
    SheetCell,
    folded,
    is_aside,
    refuse_date,
)
from kwdsl.compiler.diagnostics import Problem, Report
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, suggestion

from .headings import Ranges, low_end, range_of, read_headings

_MARK = re.compile(rf"\s*\(({'|'.join(SOURCES)})\)$")


class Entry(NamedTuple):
    cell: SheetCell
    source: str
    rule: int


@dataclass(frozen=True)
class Chart:
    """A table whose cells are still text."""

    keys: list[SheetCell]
    """The headings of the columns that name a row."""
    labels: list[list[SheetCell]]
    """Each row's heading under each key."""
    columns: list[SheetCell]
    entries: list[list[Entry]]

    def axes(self) -> list[list[SheetCell]]:
        """The headings under each key. With several keys, each combination must be there."""
        if len(self.keys) == 1:
            return [[label[0] for label in self.labels]]
        axes = [_distinct(list(column)) for column in zip(*self.labels, strict=True)]
        for label, wanted in zip_longest(self.labels, islice(product(*axes), len(self.labels) + 1)):
            if not label or not wanted or _place(label) != _place(list(wanted)):
                message = f"The row for {_named(list(wanted))} should come next." if wanted else "This row is a repeat."
                help = "Every part of a table has the same rows, in the same order."
                raise Problem(message, (label or self.labels[-1])[0].span, help)
        return axes

    def by_place(self) -> Iterator[tuple[list[SheetCell], Entry]]:
        """Each entry, with the headings of its row and then of its column."""
        for label, row in zip(self.labels, self.entries, strict=True):
            yield from (([*label, column], entry) for column, entry in zip(self.columns, row, strict=True))


def read_chart(clause: Placed[ast.TableDef | ast.TableExtension], keys: list[str], assembly: Assembly) -> Chart:
    """`keys` are those that follow `by`. Without any, the first column names the row."""
    name, body, count = clause.node.name, clause.node.rows, len(keys) or 1
    rows = rows_of(body, assembly.sources)
    header, *lines = (_trimmed(rows) if isinstance(body, ast.Sheet) else rows) or [[]]
    for key, heading in zip(keys, header, strict=False):
        if key and folded(heading.text) != folded(key):
            raise Problem(f"The table's rows go by {key}, so that must head this column.", heading.span)
    if len(header) <= count or not lines:
        message = f"The table {name.text} needs a row of headings and at least one row and column of cells."
        raise Problem(message, name.span)
    for line in lines:
        if len(line) != len(header):
            cells = "1 cell" if len(line) == 1 else f"{len(line)} cells"
            message = f"This row has {cells}, but there are {len(header)} headings."
            is_alone = len(line) == 1 and len(header) > 2
            help = DELETE_ROW if is_alone else ""
            if len(line) > len(header):
                help = "If the last cell is a remark, delete it."
            raise Problem(message, line[0].span, help)
    for cell in (cell for row in (header, *lines) for cell in row):
        refuse_date(cell)
    labels = [line[:count] for line in lines]
    for above, label in pairwise(labels if count > 1 else ()):  # With several keys, a blank repeats the heading above.
        label[:] = (
            cell if cell.text else SheetCell(over.text, cell.span) for over, cell in zip(above, label, strict=True)
        )
    default = provenance_of(body, clause)
    if body.provenance is None and assembly.rules[clause.rule].source == "reconstructed":
        default = "reconstructed"

    def entry(cell: SheetCell) -> Entry:
        mark = _MARK.search(cell.text)
        return Entry(SheetCell(_MARK.sub("", cell.text), cell.span), mark[1] if mark else default, clause.rule)

    return Chart(header[:count], labels, header[count:], [list(map(entry, line[count:])) for line in lines])


def extended(
    chart: Chart, clause: Placed[ast.TableExtension], rounding: bool, assembly: Assembly, report: Report
) -> Chart:
    """A blank keeps the old cell. A new row or column must be whole, and one headed by a number goes in its order."""
    more = read_chart(clause, [key.text for key in chart.keys], assembly)
    before = [*chart.axes(), chart.columns]
    given = [*map(list, zip(*more.labels, strict=True)), more.columns]
    joined = [old + new for old, new in zip(before, given, strict=True)]
    readings = [read_headings([cell.text for cell in axis], rounding, report) for axis in joined]

    def place_of(headings: Iterable[SheetCell]) -> Hashable:
        return tuple(_identity(cell, ranges) for cell, ranges in zip(headings, readings, strict=True))

    entries, seen = {place_of(headings): entry for headings, entry in chart.by_place()}, set[Hashable]()
    for headings, entry in more.by_place():
        if (place := place_of(headings)) in seen:
            raise Problem(f"The cell for {_named(headings)} is given twice.", entry.cell.span)
        seen.add(place)
        if entry.cell.text:
            old = entries.get(place, entry).cell
            if old.text != entry.cell.text and assembly.are_strangers(old.span, entry.cell.span):
                message = f"Another variant makes this cell {old.text}, at {assembly.where(old.span)}."
                report.warn(Problem(message, entry.cell.span, "This one is used, since it is given later."))
            entries[place] = entry
    axes = [_in_order(_distinct(axis, ranges), ranges) for axis, ranges in zip(joined, readings, strict=True)]
    if len(entries) < prod(map(len, axes)):
        lacking = next(list(headings) for headings in product(*axes) if place_of(headings) not in entries)
        raise _incomplete(clause.node.name.text, lacking, before, assembly)
    labels = [list(label) for label in product(*axes[:-1])]
    rows = [[entries[place_of([*label, column])] for column in axes[-1]] for label in labels]
    return Chart(chart.keys, labels, axes[-1], rows)


def is_excerpt(chart: Chart, whole: Chart) -> bool:
    """Whether it has under half of the other's cells, and none of its own."""
    own, others = ({_place(headings) for headings, _ in one.by_place()} for one in (chart, whole))
    return own < others and 2 * len(own) < len(others)


def _incomplete(name: str, lacking: list[SheetCell], before: list[list[SheetCell]], assembly: Assembly) -> Problem:
    new, axis = next((cell, axis) for cell, axis in zip(lacking, before, strict=True) if cell not in axis)
    what, known = "column" if axis is before[-1] else "row", [cell.text for cell in axis]
    help = "" if range_of(new.text) else suggestion(new.text, known)
    help = help or f"Its {what}s are {listed(known)}, at {assembly.where(axis[0].span)}."
    if is_aside(new.text):
        help = DELETE_COLUMN if what == "column" else DELETE_ROW
    heading = new.text or "without a heading"
    message = f"The table {name} has no {what} {heading} yet, and a new one needs a cell for {_named(lacking)}."
    return Problem(message, new.span, help)


def _named(headings: list[SheetCell]) -> str:
    return listed(cell.text for cell in headings)


def _identity(heading: SheetCell, ranges: Ranges | None = None) -> Hashable:
    """What two spellings of one heading share, such as `+1` and `1`. Without `ranges`, it is read alone."""
    return (ranges[heading.text] if ranges else range_of(heading.text)) or folded(heading.text)


def _place(headings: list[SheetCell]) -> Hashable:
    return tuple(map(_identity, headings))


def _distinct(headings: list[SheetCell], ranges: Ranges | None = None) -> list[SheetCell]:
    found: dict[Hashable, SheetCell] = {}
    for heading in headings:
        found.setdefault(_identity(heading, ranges), heading)
    return list(found.values())


def _in_order(headings: list[SheetCell], ranges: Ranges) -> list[SheetCell]:
    """Sorted if they are all numbers, and otherwise as they are."""
    lows = {heading: low_end(found) for heading in headings if (found := ranges[heading.text])}
    return sorted(headings, key=lows.__getitem__) if len(lows) == len(headings) else headings


def _trimmed(rows: list[list[SheetCell]]) -> list[list[SheetCell]]:
    """A sheet's grid without its title rows and its empty columns."""
    while len(rows) > 1 and sum(bool(cell.text) for cell in rows[0]) < 2:
        rows = rows[1:]
    used = [i for i in range(max(map(len, rows))) if any(i < len(row) and row[i].text for row in rows)]
    return [[row[i] for i in used if i < len(row)] for row in rows]
