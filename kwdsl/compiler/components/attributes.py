"""Reads the printed attributes of hexes and pieces from their rows."""

import re
from collections.abc import Sequence

from kwdsl.compiler.check.expressions import Checker
from kwdsl.compiler.check.names import Names, Scope
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import plural
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.expressions import Const
from kwdsl_interpreter.ir.program import CARRIER, Attribute
from kwdsl_interpreter.ir.types import Type, Value

from .map_cache import CachedMap
from .marks import advice_on, check_mark, marks_on, split_marks
from .roster import Roster, SheetRow, attributes_in, key_heading, owner_of
from .sheets import BLANKS, SOURCES, NotANumber, SheetCell, folded, value_of

_FAULT_LIMIT = 10
"""Faulty cells that are reported for one attribute."""
_CLEARING = (*BLANKS, "nothing")


def attribute_key(owner: str, name: ast.Identifier, names: Names) -> str:
    """The key in `Names.attributes` for a new attribute or state. Raises `Problem` if the name is taken."""
    key = f"{owner}.{name.text}" if owner else name.text
    built_in = ["id", CARRIER, *SOURCES] if owner else []
    if owner == "hex":
        built_in += map(plural, names.piece_types)
    if key in names.attributes or name.text in built_in:
        holder = f"A {owner}" if owner else "The game"
        raise Problem(f"{holder} already has a {name.text}.", name.span, "Choose another name.")
    return key


def starting_value(node: ast.Expression | None, type_: Type, names: Names) -> Value:
    """What follows `=` in an attribute or a state, which must be a constant."""
    if node is None:
        return t.empty_value(type_)
    expr = Checker(names).typed(node, Scope(), type_)
    if not isinstance(expr, Const):
        raise Problem("This must be a plain value.", node.span, "Work out anything more in the set-up.")
    if expr.value is None and type_ == t.TRUTH:
        raise Problem("A truth is yes or no, and cannot be nothing.", node.span)
    return expr.value


class PrintedAttributes:
    """`read` enters them into the names, and fills in `defaults` and `given_hexes` as `Components` describes them."""

    def __init__(self, roster: Roster, names: Names, cached: CachedMap | None) -> None:
        self.roster, self.names, self.cached = roster, names, cached
        self.assembly, self.report = roster.assembly, roster.report
        self.defaults: dict[str, Value] = {}
        self.given_hexes: list[tuple[str, int, Span]] = []

    def read(self) -> None:
        names = self.names
        for clause in self.roster.listers():
            owner = owner_of(clause.node)
            for node in attributes_in(clause.node):
                with self.report.catching():
                    key, type_ = attribute_key(owner, node.name, names), names.type(node.type)
                    default = self.defaults[key] = starting_value(node.default, type_, names)
                    check_mark(node, self.roster.declared(owner), names)
                    if self.cached and owner == "hex":
                        names.attributes[key] = self.cached.attributes[key]
                    else:
                        self._check_heading(owner, node)
                        values, sources = self._column(owner, node, type_, default)
                        if node.mark:
                            values, sources = self._with_marks(owner, node, values, sources)
                        attribute = Attribute(owner, node.name.text, type_, clause.rule, values, None, sources)
                        names.attributes[key] = attribute

    def _check_heading(self, owner: str, node: ast.AttributeDef) -> None:
        """An attribute with no default needs a column in some sheet."""
        listed, name = self.roster.rows.get(owner, {}).values(), node.name
        is_needed = not (node.default or node.mark)
        if listed and is_needed and not any(folded(name.text) in row.cells for rows in listed for row in rows):
            headings = next(iter(listed))[0].cells
            help = "Add it to the file, or give it a default with `=`."
            raise unknown("column", name.text, name.span, headings, help)

    def _column(
        self, owner: str, node: ast.AttributeDef, type_: Type, default: Value
    ) -> tuple[tuple[Value, ...], tuple[str, ...]]:
        """The value and the provenance for every place, or for every piece of any type. The last cell given wins."""
        name, marks = node.name.text, self._marks_on(owner, node.name)
        listed, heading, blank = self.roster.rows.get(owner, {}), folded(name), SheetCell("", node.span)
        may_be_blank, is_hex = node.default is not None or default is not None, type_ == t.HEX
        by_text: dict[str, Value] = {"": default} if may_be_blank else {}
        values, sources, faults = [], [], 0
        for subject in self._subjects(owner):
            rows = listed.get(subject.casefold(), [])
            if len(rows) == 1 and (text := rows[0].cells.get(heading, blank).text) in by_text and not is_hex:
                # Most subjects have one row, with a text that has been met before. This path keeps a large map quick.
                values.append(by_text[text])
                sources.append(_provenance(name, rows) if heading in rows[0].cells else "printed")
                continue
            given = [row for row in rows if row.cells.get(heading, blank).text]
            cell, value = given[-1].cells[heading] if given else None, default
            try:
                if cell is not None and type_.member == t.TEXT and self._clears_text(heading, rows, cell):
                    value = "" if default == "" else t.empty_value(type_)
                elif cell is not None:
                    if cell.text not in by_text:
                        by_text[cell.text] = self._value(cell, name, type_, marks)
                    value = by_text[cell.text]
                elif rows and not may_be_blank:
                    where = rows[-1].cells.get(heading) or rows[-1].cells[key_heading(owner)]
                    help = f"Fill it in, or give {name} a default with `=`."
                    raise Problem(f"{subject} has no {name}.", where.span, help)
            except Problem as problem:
                value, faults = None, faults + 1
                if faults <= _FAULT_LIMIT:
                    self.report.error(problem)
            values.append(value if rows else t.empty_value(type_))
            sources.append(_provenance(name, given or [row for row in rows if heading in row.cells]))
            if cell is not None and value is not None and is_hex and owner != "hex":
                self.given_hexes.append((owner, value, cell.span))
            if cell is not None and len(given) > 1:
                self._check_override(f"the {name} of {subject}", given[-2].cells[heading], cell)
        return tuple(values), tuple(sources)

    def _subjects(self, owner: str) -> Sequence[str]:
        """The name of every place, or of every piece, with those of other types blank."""
        names = self.names
        return names.board.places if owner == "hex" else [p.name if p.type == owner else "" for p in names.pieces]

    def _marks_on(self, owner: str, name: ast.Identifier) -> list[str]:
        return marks_on(folded(name.text), self.roster.declared(owner).values())

    def _value(self, cell: SheetCell, name: str, type_: Type, marks: list[str]) -> Value:
        """A dash is no value. So is `nothing`, unless it is one of the type's own."""
        if "()" in marks and re.fullmatch(r"-\d+", cell.text):
            message = f"{cell.text} is what a spreadsheet makes of ({cell.text[1:]})."
            self.report.warn(Problem(message, cell.span, "If that was meant, type it again after an apostrophe."))
        try:
            return value_of(split_marks(cell, marks, type_)[0] if marks else cell, type_, self.names, self.report)
        except Problem as problem:
            if cell.text.casefold() in _CLEARING:
                return t.empty_value(type_)
            if isinstance(problem, NotANumber):
                raise Problem(problem.message, problem.span, advice_on(problem.text, name)) from None
            raise

    def _clears_text(self, heading: str, rows: list[SheetRow], cell: SheetCell) -> bool:
        """A dash can itself be a text, so it clears one only in a row that changes an earlier row."""
        first = rows[0].cells.get(heading)
        is_change = len(rows) > 1 and (first is None or first.text != cell.text)
        return is_change and cell.text.casefold() in _CLEARING and not self.report.reads_as_released()

    def _with_marks(
        self, owner: str, node: ast.AttributeDef, values: tuple[Value, ...], sources: tuple[str, ...]
    ) -> tuple[tuple[Value, ...], tuple[str, ...]]:
        """A `marked` attribute follows the last cell given for its number.

        A column of its own, such as an export has, can also say yes in that row, or say either in a later one.
        """
        assert node.mark and node.marked_on
        own, number = folded(node.name.text), folded(node.marked_on.text)
        type_, marks = self.names.type(self.roster.declared(owner)[number].type), self._marks_on(owner, node.marked_on)
        found, origins = list(values), list(sources)
        for index, subject in enumerate(self._subjects(owner)):
            rows = self.roster.rows.get(owner, {}).get(subject.casefold(), [])
            given = [row for row in rows if _has(row, number) or _has(row, own)]
            if given and _has(last := given[-1], number):
                is_marked = node.mark.text in split_marks(last.cells[number], marks, type_)[1]
                if is_marked or not _has(last, own):
                    found[index], origins[index] = is_marked, _provenance(node.marked_on.text, [last])
        return tuple(found), tuple(origins)

    def _check_override(self, what: str, earlier: SheetCell, later: SheetCell) -> None:
        """Warns where a cell overrides an unrelated variant's, or stands under a condition that cannot limit it."""
        if earlier.text == later.text:
            return
        if self.assembly.are_strangers(earlier.span, later.span):
            message = f"Another variant makes {what} {earlier.text}, at {self.assembly.where(earlier.span)}."
            self.report.warn(Problem(message, later.span, "This one is used, since it is given later."))
        roster = self.roster
        if span := roster.conditional.get(later.span[:2]):
            # One warning serves for all the rows of a clause.
            roster.conditional = {row: other for row, other in roster.conditional.items() if other != span}
            message = f"This changes {what} in every game, whatever its scenario and options."
            help = "Rows always hold. Give the value a column of its own, or use a rule."
            self.report.warn(Problem(message, span, help))


def _has(row: SheetRow, heading: str) -> bool:
    return heading in row.cells and bool(row.cells[heading].text)


def _mark(name: str, row: SheetRow) -> str | None:
    """The provenance whose column in this row lists the attribute, if any does."""
    for source in SOURCES:
        if source in row.cells and name in row.cells[source].text.casefold().split():
            return source
    return None


def _provenance(name: str, rows: list[SheetRow]) -> str:
    """Where a cell comes from, given each sheet's row for it.

    An exported sheet repeats its base's values and marks. A value that it leaves alone is no house rule, and a mark
    that it leaves alone does not hold for a value that it changes.
    """
    if len(rows) == 1:
        return _mark(name, rows[0]) or rows[0].provenance
    source, earlier = "printed", None
    for row in rows:
        mark = _mark(name, row)
        words = sorted(folded(row.cells[folded(name)].text).lstrip("0").split("_"))
        if earlier not in (None, words) and mark == source:
            mark = None
        if mark:
            source = mark
        elif earlier != words or row.provenance != "house":
            source = row.provenance
        earlier = words
    return source
