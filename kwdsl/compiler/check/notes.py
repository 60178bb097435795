"""Checks `note that`, which counts a deed as done so that a position can be set up with its past."""

from dataclasses import replace

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir import types as t

from .expressions import Checker
from .names import Scope

_FORMS = (
    "Write `note that PIECE did DEED this OCCASION`, `note that DEED happened this OCCASION`"
    " or `note that times DEED happened this OCCASION is 2`."
)


def noted(node: ast.NoteStatement, checker: Checker, scope: Scope, rule: int) -> i.Note:
    deeds: list[ast.Expression]
    match node.deed:
        case ast.Did(subject=ast.SetLiteral(members=members)) as did if members:
            deeds, times = [replace(did, subject=member) for member in members], 1
        case ast.Did() | ast.Happened(is_count=False):
            deeds, times = [node.deed], 1
        case ast.Comparison(left=ast.Happened(is_count=True), relation=ast.Relation.IS) as counted:
            count = checker.typed(counted.right, scope, t.NUMBER)
            if not (isinstance(count, x.Const) and isinstance(count.value, int) and count.value > 0):
                raise Problem("This must be a whole number, from 1 up.", counted.right.span)
            deeds, times = [counted.left], count.value
        case _:
            raise Problem("Only a deed can be noted.", node.deed.span, _FORMS)
    checked = (checker.check(deed, scope) for deed in deeds)
    return i.Note(rule, node.span, tuple(one for one in checked if isinstance(one, x.Tally)), times)
