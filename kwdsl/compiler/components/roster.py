"""Collects the rows that list hexes and pieces. A later row with the same key adds to an earlier one."""

import re
from collections.abc import Container
from typing import NamedTuple

from kwdsl.compiler.assemble.clauses import Assembly, Placed
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, nearest, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.limits import check_deadline

from .maps.drawings import drawn_rows
from .maps.grid import SIZE_LIMIT, Grid
from .maps.network import PLACE_LIMIT, Network
from .rows import provenance_of, rows_of, span_of, without_totals
from .sheets import (
    DELETE_ROW,
    REMOVED,
    SOURCES,
    SheetCell,
    folded,
    is_yes,
    looks_like_date,
    records,
    refuse_converted_name,
)

PIECE_LIMIT = 10_000
AXES = ("column", "row")
"""The attributes that a grid takes from its labels, and a map of points or areas from its rows."""


Layout = Grid | Network

Lister = ast.BoardDef | ast.BoardExtension | ast.PieceDef | ast.PieceExtension
"""The clauses that list hexes or pieces, and declare their attributes."""


class SheetRow(NamedTuple):
    cells: dict[str, SheetCell]
    """By heading."""
    provenance: str
    """That of its sheet, which a mark in the row may override for one cell."""


def owner_of(node: Lister) -> str:
    """`hex`, or a type of piece."""
    return node.name.text if isinstance(node, ast.PieceDef | ast.PieceExtension) else "hex"


def key_heading(owner: str) -> str:
    """The heading of the column that says which hex or piece a row is about."""
    return "hex" if owner == "hex" else "id"


def row_sources(node: Lister) -> list[ast.RowSource]:
    """Its sheet, and then the rows that are written under it."""
    sheet = node.extent if isinstance(node, ast.BoardDef) else node.sheet
    found: list[ast.RowSource] = [sheet] if isinstance(sheet, ast.Sheet) else []
    if node.listing and node.listing.rows:
        found.append(node.listing)
    return found


def attributes_in(node: Lister) -> list[ast.AttributeDef]:
    return node.listing.attributes if node.listing else []


class Roster:
    def __init__(self, assembly: Assembly, report: Report) -> None:
        self.assembly, self.report = assembly, report
        self.rows: dict[str, dict[str, list[SheetRow]]] = {}
        """For each owner, each hex's or piece's rows by its key in lower case, in the order that they were read."""
        self.conditional: dict[tuple[str, int], Span] = {}
        """By file and line, the rows that are read in a scenario or under a `while`, each with its clause's place."""

    def listers(self) -> list[Placed[Lister]]:
        """The declarations, and then the extensions."""
        of = self.assembly.of
        return [*of(ast.BoardDef, ast.PieceDef), *of(ast.BoardExtension, ast.PieceExtension)]

    def ids(self) -> dict[str, Span]:
        """Where each piece is first listed."""
        firsts = (rows[0] for owner, known in self.rows.items() if owner != "hex" for rows in known.values())
        return dict(row.cells["id"] for row in firsts)

    def read(self, clause: Placed[Lister], layout: Layout | None = None) -> None:
        """Adds a clause's sheet, its drawings and then its rows. Hexes need the `layout` that checks their labels."""
        node = clause.node
        drawings, sources = node.listing.drawings if node.listing else [], row_sources(node)
        if (
            isinstance(layout, Grid)
            and isinstance(node, ast.BoardDef)
            and isinstance(size := node.extent, ast.BoardSize)
        ):
            self.rows["hex"] = {
                label.casefold(): [SheetRow({"hex": SheetCell(label, size.span)}, "printed")]
                for label in layout.labels(size)
            }
        elif isinstance(node, ast.BoardDef) and not sources and not drawings:
            ways = '`from "FILE.csv"` or `sized 8 by 6`' if isinstance(layout, Grid) else '`from "FILE.csv"`'
            help = f"Add {ways}, or list them below in rows, under the heading hex."
            raise Problem("The board has no hexes.", node.span, help)
        for source in sources:
            if isinstance(source, ast.Sheet):
                self._read_source(clause, source, layout)
        for drawing in drawings:
            self._read_drawing(clause, drawing, layout)
        if node.listing and node.listing.rows:
            self._read_source(clause, node.listing, layout)

    def _read_drawing(self, clause: Placed[Lister], drawing: ast.Drawing, layout: Layout | None) -> None:
        name, declared = drawing.attribute, self.declared("hex")
        if not isinstance(layout, Grid):
            raise Problem(
                "Only a board of hexes or squares can be drawn in characters.", name.span, "List rows instead."
            )
        if folded(name.text) not in declared:
            help = f"Declare it above, as in `{name.text}: TYPE = DEFAULT`."
            raise unknown("attribute of a hex", name.text, name.span, declared, help)
        assert clause.node.listing
        self._add(
            clause, list(drawn_rows(drawing, layout)), provenance_of(clause.node.listing, clause), name.span, layout
        )

    def _read_source(self, clause: Placed[Lister], source: ast.RowSource, layout: Layout | None) -> None:
        owner = owner_of(clause.node)
        header, lines = records(rows_of(source, self.assembly.sources), (key_heading(owner),))
        lines = without_totals(lines, key_heading(owner), self.report)
        may_remove = isinstance(clause.node, ast.PieceExtension) and REMOVED not in self.declared(owner)
        if clause.layer:
            special = (REMOVED,) if may_remove else AXES if isinstance(layout, Network) else ()
            self._check_headings(owner, [one for one in header if one.text not in special])
        self._add(clause, lines, provenance_of(source, clause), span_of(source), layout)
        for row in lines if may_remove else ():
            with self.report.catching():
                if REMOVED in row and is_yes(row[REMOVED]):
                    self.rows[owner].pop(" ".join(row["id"].text.split()).casefold(), None)

    def _add(
        self,
        clause: Placed[Lister],
        lines: list[dict[str, SheetCell]],
        provenance: str,
        span: Span,
        layout: Layout | None,
    ) -> None:
        owner = owner_of(clause.node)
        key, what, limit = key_heading(owner), "pieces of one type", PIECE_LIMIT
        if layout:
            what, limit = ("hexes", SIZE_LIMIT) if isinstance(layout, Grid) else (f"{layout.shape}s", PLACE_LIMIT)
        if clause.conditions:
            self.conditional |= {row[key].span[:2]: span for row in lines}
        is_extension = isinstance(clause.node, ast.Extension)
        known, seen = self.rows.setdefault(owner, {}), set[str]()
        for row in lines:
            cell = row[key]
            check_deadline(cell.span)
            if len(known) >= limit and cell.text.casefold() not in known:
                raise Problem(f"There may be at most {limit:,} {what}.", cell.span)
            with self.report.catching():
                refuse_converted_name(cell)
                _refuse_remark(row, key, known)
                name = layout.label(cell) if layout else _piece_id(cell, self.report)
                if name.casefold() in seen:
                    raise Problem(f"{name} is listed twice.", cell.span)
                seen.add(name.casefold())
                if is_extension and known and name.casefold() not in known:
                    self._check_new(owner, name, row)
                cells = {**row, key: SheetCell(name, cell.span)}
                known.setdefault(name.casefold(), []).append(SheetRow(cells, provenance))

    def declared(self, owner: str) -> dict[str, ast.AttributeDef]:
        """The attributes that sheets may give, by heading."""
        clauses = self.assembly.of(ast.BoardDef, ast.BoardExtension, ast.PieceDef, ast.PieceExtension)
        nodes = (clause.node for clause in clauses if owner_of(clause.node) == owner)
        return {folded(one.name.text): one for node in nodes for one in attributes_in(node)}

    def _check_headings(self, owner: str, header: list[SheetCell]) -> None:
        """A game's own sheet may have columns for people to read. In a variant's, one is more likely a slip."""
        declared = self.declared(owner)
        for heading in header:
            if heading.text not in (key_heading(owner), "", *SOURCES, *declared):
                help = suggestion(heading.text, declared) or "To use it, declare it under this `extend`."
                message = f"No {owner} has a {heading.text}, so this column is ignored."
                self.report.warn(Problem(message, heading.span, help))

    def _check_new(self, owner: str, name: str, row: dict[str, SheetCell]) -> None:
        """A new row that lacks what it needs, or most of what every earlier row has, is more likely a mistyped id."""
        key, declared = key_heading(owner), self.declared(owner)
        earlier = [rows[0].cells for rows in self.rows[owner].values()]
        usual = [heading for heading in declared if all(heading in one and one[heading].text for one in earlier)]
        lacking = [heading for heading in usual if heading not in row]
        if 2 * len(lacking) <= len(usual):
            lacking = [heading for heading in lacking if declared[heading].default is None]
        if lacking:
            near = (found for heading in lacking for found in nearest(heading, row.keys() - {key, *declared}, 1))
            help = next((f"Is the column {found} misspelt?" for found in near), "")
            help = help or suggestion(name, (other[key].text for other in earlier))
            raise Problem(f"There is no {name} yet, and a new one needs {listed(lacking)}.", row[key].span, help)


def _refuse_remark(row: dict[str, SheetCell], key: str, known: Container[str]) -> None:
    """An id may hold spaces, so a line of prose among the rows must not pass for a piece."""
    text, span = row[key]
    filled = [cell for cell in row.values() if cell.text]
    if not text:
        raise Problem(f"This row has no {key}.", span, DELETE_ROW)
    if " " in text and len(filled) == 1 < len(row) and text.casefold() not in known:
        raise Problem(f"This row holds nothing but `{text}`.", span, DELETE_ROW)


def _piece_id(cell: SheetCell, report: Report) -> str:
    text = " ".join(cell.text.split())
    if "," in text:
        raise Problem(
            f"`{text}` cannot be an id.", cell.span, "An id has no comma, since commas part the ids in a list."
        )
    if looks_like_date(text) and not re.fullmatch(r"[\d./-]*[./-]\d{1,3}", text):
        message = f"{text} looks like an id that a spreadsheet has turned into a date."
        report.warn(Problem(message, cell.span, "If so, format the column as text, and type it again."))
    return text
