"""Numbers that are printed with a mark, such as `(4)` or `6*`. Each mark is read into an attribute of its own."""

import re
from collections.abc import Iterable

from kwdsl.compiler.check.names import Names
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import types as t

from .sheets import BRACKETS, SheetCell, folded, members_of


def check_mark(node: ast.AttributeDef, siblings: dict[str, ast.AttributeDef], names: Names) -> None:
    """Raises `Problem` unless a `marked` attribute is a truth about a number. `siblings` are by heading."""
    if not (node.mark and node.marked_on):
        return
    if names.type(node.type) != t.TRUTH:
        raise Problem("A mark is there or not, so its type is truth.", node.type.span)
    if node.default:
        raise Problem("A marked attribute needs no default: it is no where the mark is not.", node.default.span)
    if not re.fullmatch(r"[^\d\s,;]+", node.mark.text):
        help = 'Give only what is printed beside the number, as in "*", or round it, as in "()".'
        raise Problem(f'"{node.mark.text}" cannot be a mark.', node.mark.span, help)
    name = node.marked_on
    if folded(name.text) not in siblings:
        raise unknown("attribute", name.text, name.span, siblings)
    if names.type(siblings[folded(name.text)].type).member != t.NUMBER:
        raise Problem(f"Only a number can bear a mark, and {name.text} is not one.", name.span)


def marks_on(heading: str, siblings: Iterable[ast.AttributeDef]) -> list[str]:
    """Those that are declared for a column, longest first, so that `**` is not taken for `*`."""
    marks = (one.mark.text for one in siblings if one.mark and one.marked_on and folded(one.marked_on.text) == heading)
    return sorted(marks, key=len, reverse=True)


def split_marks(cell: SheetCell, marks: list[str], type_: t.Type) -> tuple[SheetCell, set[str]]:
    """The cell without its marks, and the marks that it had. Those of a list's members are taken together."""
    texts = members_of(cell.text, type_) if type_.is_collection else [cell.text]
    found: set[str] = set()
    return SheetCell(" ".join(_stripped(text, marks, found) for text in texts), cell.span), found


def advice_on(text: str, attribute: str) -> str:
    """The help for a cell that is no number, if it looks like one with a mark."""
    found = re.fullmatch(r"([^\d\s]{0,3}?)[+-]?\d+(?:[.,/]\d+)?([^\d\s]{0,3})", text)
    if found is None:
        return ""
    before, after = found.groups()
    mark = next((pair for pair in BRACKETS if pair[0] in before and pair[1] in after), after or before)
    return (
        f'To read the mark too, declare an attribute for it, such as `special: truth marked "{mark}" on {attribute}`.'
    )


def _stripped(text: str, marks: list[str], found: set[str]) -> str:
    """Takes marks off from the outside in, each at most once, and adds them to `found`."""
    for mark in marks:
        if mark in BRACKETS:
            rest = text[1:-1] if text[:1] + text[-1:] == mark else text
        else:
            rest = text.removesuffix(mark) if text.endswith(mark) else text.removeprefix(mark)
        if rest != text and any(character.isdigit() or character == "½" for character in rest):
            found.add(mark)
            return _stripped(rest.strip(), [other for other in marks if other != mark], found)
    return text
