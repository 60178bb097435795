"""Enters the types of piece, and the pieces that their rows list."""

from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.expressions import NO_RULE
from kwdsl_interpreter.ir.program import PLACES, Attribute, Piece

from .roster import Roster, row_sources


def read_pieces(roster: Roster, names: Names) -> None:
    """Pieces are numbered by type, and then in the order of their rows. Each type gets `place` and `hex`."""
    assembly, report = roster.assembly, roster.report
    for clause in assembly.of(ast.PieceDef):
        name = clause.node.name
        with report.catching():
            if names.named_type(name.text):
                raise Problem(f"{name.text} is already a type.", name.span, "Choose another name.")
            names.piece_types.append(name.text)
            if not row_sources(clause.node):
                help = 'Add `from "FILE.csv"`, or list them below in rows, under the heading id.'
                raise Problem(f"No {name.text} is listed.", name.span, help)
            roster.read(clause)
    for extension in assembly.of(ast.PieceExtension):
        name = extension.node.name
        with report.catching():
            if name.text not in names.piece_types:
                raise unknown("type of piece", name.text, name.span, names.piece_types)
            roster.read(extension)
    taken: set[str] = set()
    for type_name in names.piece_types:
        for key, rows in roster.rows.get(type_name, {}).items():
            id_ = rows[0].cells["id"]
            if key in taken:
                report.error(Problem(f"Another piece has the id {key}.", id_.span))
            if _is_like_handle(key, names) and assembly.of(ast.HideClause):
                message = f"{id_.text} is also how a hidden piece is named, by its place and a number."
                report.error(Problem(message, id_.span, f"Change the id, as in {id_.text.replace('/', '-')}."))
            taken.add(key)
            names.pieces.append(Piece(id_.text, type_name))
        for where, type_ in (("place", t.PLACE), ("hex", t.HEX)):
            names.attributes[f"{type_name}.{where}"] = Attribute(type_name, where, type_, NO_RULE, None, PLACES)


def _is_like_handle(key: str, names: Names) -> bool:
    place, _, number = key.rpartition("/")
    return number.isdigit() and (place in names.board.index or place in ("unseen", "aside"))
