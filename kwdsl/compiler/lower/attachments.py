"""Finds the clauses that attach to a route or an action, and checks that every attachment has a target."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Generic, TypeVar, assert_never

from kwdsl.compiler.assemble.clauses import Assembly, Clause, Placed, overruled_by
from kwdsl.compiler.check.names import GENERAL_OCCASIONS, Names
from kwdsl.compiler.diagnostics import Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed

from .doctrine import POSITION
from .guards import Attached, Rivals

_T = TypeVar("_T")
_Targeting = TypeVar(
    "_Targeting", bound=ast.Forbid | ast.Allow | ast.Stop | ast.Prefer | ast.Link | ast.ScoreClause | ast.Avoid
)


class Index(Generic[_T]):
    """Some clauses, to be looked up by the names that each is filed under."""

    def __init__(self, clauses: Iterable[_T], names_of: Callable[[_T], Iterable[str]]) -> None:
        self._clauses = list(clauses)
        self._filed: dict[str, list[int]] = {}
        for number, clause in enumerate(self._clauses):
            for name in names_of(clause):
                self._filed.setdefault(name, []).append(number)

    def under(self, names: Iterable[str]) -> list[_T]:
        """Those that are filed under any of these, in the order of their rules."""
        return [self._clauses[number] for number in sorted({n for name in names for n in self._filed.get(name, ())})]


class ByTarget(Index[Placed[_Targeting]]):
    """Some clauses, to be looked up by the routes or actions that they name."""

    def __init__(self, clauses: Iterable[Placed[_Targeting]]) -> None:
        super().__init__(clauses, lambda clause: (name.text for name in clause.node.targets))

    def on(self, lineage: Iterable[Placed[ast.RouteDef | ast.ActionDef]]) -> list[Placed[_Targeting]]:
        return self.under(one.node.name.text for one in lineage)


def opponents(clauses: Sequence[Attached]) -> Rivals:
    """Among the clauses on one route or action, an `allow` can defeat a ban, and a ban can defeat an `allow`."""
    allows = [clause for clause in clauses if isinstance(clause.node, ast.Allow)]
    others = [clause for clause in clauses if not isinstance(clause.node, ast.Allow)]
    return lambda clause: others if isinstance(clause.node, ast.Allow) else allows


def check_placeholders(reads: ast.String, parameters: list[str]) -> None:
    """Each name in braces must be a parameter."""
    for name in re.findall(r"\{(\w*)\}", reads.text):
        if name not in parameters:
            raise unknown("parameter", name, reads.span, parameters, f"The parameters are {listed(parameters)}.")


def check_targets(assembly: Assembly, names: Names, used: Collection[Clause], report: Report) -> None:
    """Lowering looks for clauses by their targets, and so never meets one whose target does not exist.

    `used` holds the offers and reorderings that found a place in some block.
    """
    targets = _Targets(names, report)
    for clause in assembly.clauses:
        if isinstance(clause.node, ast.Attachment):
            with report.catching():
                assembly.referred(overruled_by(clause.node))
                if clause not in used:
                    targets.check(clause.node)


class _Targets:
    def __init__(self, names: Names, report: Report) -> None:
        self.names, self.report = names, report
        self._routes_and_actions = {**names.routes, **names.actions}
        self._particular = dict.fromkeys(name for name in names.occasions if name not in GENERAL_OCCASIONS)

    def check(self, node: ast.Attachment) -> None:
        names = self.names
        match node:
            case ast.Forbid() | ast.Allow():
                self._among(node.targets, "action or route", self._routes_and_actions)
            case ast.Stop() | ast.Link():
                self._among(node.targets, "route", names.routes)
            case ast.Prefer() | ast.Avoid():
                self._among(node.targets, "action", names.actions)
            case ast.ScoreClause():
                self._among(node.targets, "action", (*names.actions, POSITION))
            case ast.Skip():
                self._among(node.targets, "phase, step or procedure", names.occasions)
            case ast.ModifierClause():
                target = node.change.target
                if target.text in names.attributes:
                    help = "To change a state, say when: put this under `after` or `before`."
                    raise Problem(f"{target.text} is a state, not a value.", target.span, help)
                self._among([target], "value", names.formulas)
            case ast.Handler():
                for trigger in node.triggers:
                    self._among([trigger.name], *self._awaitable(trigger.form))
            case ast.Put():
                names.check_occasions((node.late, node.early))
                message = (
                    f"{node.late.text} must stand after {node.early.text}, in the same block, to be put before it."
                )
                raise Problem(message, node.span)
            case ast.OfferClause():
                if not node.manner and not self.report.errors:  # Another fault may be why it found no decision.
                    raise self._idle_offer(node)
            case (
                ast.Waive()
                | ast.Carry()
                | ast.HideClause()
                | ast.Label()
                | ast.Show()
                | ast.Describe()
                | ast.Always()
                | ast.Begin()
                | ast.Warn()
            ):
                pass  # Each of these is lowered for its own sake, and is checked then.
            case _:
                assert_never(node)

    def _among(self, targets: Iterable[ast.Identifier], what: str, known: Collection[str]) -> None:
        for name in targets:
            if name.text in self.names.lapsed:
                message = f"This no longer applies: {name.text} went with rule {self.names.lapsed[name.text]}."
                self.report.warn(Problem(message, name.span))
            elif name.text not in known:
                raise self.names.missing(what, name, known)

    def _awaitable(self, form: ast.TriggerForm) -> tuple[str, Collection[str]]:
        match form:
            case ast.TriggerForm.NAMED:
                return "phase, step, procedure or action", self._particular
            case ast.TriggerForm.ANY:
                return "sort of occasion", GENERAL_OCCASIONS
            case ast.TriggerForm.ENTERS:
                return "type of piece", self.names.piece_types
            case ast.TriggerForm.CHANGES:
                return "state of the game", self.names.game_states
            case _:
                assert_never(form)

    def _idle_offer(self, node: ast.OfferClause) -> Problem:
        self.names.check_occasions(node.homes)
        if node.account:
            return Problem(f"No side ever pays or spends {node.account.text} there.", node.account.span)
        help = "Add `in` and a phase, a price with `for`, or `free`."
        if node.homes:
            help = "Name the phase or step in which a side decides."
        return Problem("This offer is made to no decision.", node.span, help)
