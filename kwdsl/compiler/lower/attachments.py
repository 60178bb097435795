"""Builds each value, route and action together with all that rules attach to it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from kwdsl.compiler.assemble.variants import Clause
from kwdsl.compiler.check.declarations import Declarations, locals_of
from kwdsl.compiler.check.names import Scope
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.actions.notation import BUILT_IN_VERBS, tokens_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.program import (
    Action,
    Ban,
    Change,
    Formula,
    Mode,
    Modifier,
    Parameter,
    Preference,
    Route,
    Score,
    Stage,
    StageKind,
    Timing,
)
from kwdsl_interpreter.ir.types import Form, Name
from kwdsl_interpreter.routes.steps import STEP_NAMES

from .guards import Guards
from .monotonic import trend

_STAGE_OF = {
    "add": "add",
    "subtract": "add",
    "multiply": "multiply",
    "divide": "multiply",
    "at_most": "limit",
    "at_least": "limit",
}
_USUAL_STAGES = ("add", "multiply", "limit")


def modified(clause: Clause) -> Node:
    """The name of the value that a modifier changes."""
    change = clause.node[0]
    return change[1] if change.kind in ("add", "subtract") else change[0]


def _rivals(clauses: list[Clause], clause: Clause) -> Iterable[Clause]:
    """An `allow` defeats a ban, and a ban defeats an `allow`."""
    return (other for other in clauses if (other.node.kind == "allow") != (clause.node.kind == "allow"))


class Attacher:
    def __init__(self, declarations: Declarations, guards: Guards) -> None:
        self.declarations, self.guards = declarations, guards
        self.assembly, self.report = declarations.assembly, declarations.report
        self.checker, self.names = declarations.checker, declarations.names
        self._targets: dict[tuple[str, ...], list[tuple[Clause, set[str]]]] = {}
        self._modifiers: dict[str, list[Clause]] = {}
        for clause in self.assembly.of("modifier"):
            self._modifiers.setdefault(modified(clause).text, []).append(clause)

    def formula(self, clause: Clause) -> Formula:
        node, name = clause.node, clause.node[0].text
        base, signature = self.declarations.bases[name](), self.names.formulas[name]
        scope = Scope(locals_of(signature.parameters(), node), signature.occasions())
        stages = [stage.text for stage in node[4]] if node.kind == "value" else []
        if twice := [s for at, s in enumerate(stages) if s in stages[:at] and not s.startswith("round")]:
            raise Problem(
                f"This has the stage `{twice[0]}` twice.", node[4].span, "Name each, as in `multiply for supply`."
            )
        if stages and base.type != t.NUMBER:
            raise Problem(f"{name} is not a number, so it has no stages.", node[4].span)
        stages = stages or list(_USUAL_STAGES if base.type == t.NUMBER else ())
        attached = self._modifiers.get(name, [])
        made: dict[str, list[Modifier]] = {stage: [] for stage in ("set", *stages)}
        for other in attached:
            with self.report.catching():
                change = other.node[0]
                if node.kind == "define":
                    help = f"Declare {name} with `value` if rules may change it, or `replace` it."
                    raise Problem(f"{name} is a definition, which no rule can change.", modified(other).span, help)
                stage = _STAGE_OF.get(change.kind, "set") + (
                    f" for {other.node[1].text}" if other.node.parts[1] else ""
                )
                if stage not in made:
                    help = f"Add `then {stage}` to its declaration." if base.type == t.NUMBER else "It is not a number."
                    raise Problem(f"{name} has no stage at which to {stage}.", change.span, help)
                given = change[0] if change.kind in ("add", "subtract") else change[1]
                amount = self.checker.typed(given, self.guards.scope(other, scope), base.type)
                made[stage].append(
                    Modifier(Change(change.kind), amount, self.guards.guard(other, scope, lambda _: attached))
                )
        ordered = {
            stage: tuple(sorted(found, key=lambda m: m.change is Change.AT_MOST)) for stage, found in made.items()
        }
        kept = (
            Stage(StageKind(s.partition(" for ")[0]), ordered[s]) for s in stages if made[s] or s.startswith("round")
        )
        reads = node[2][0] if node.parts[2] else None
        self._check_placeholders(reads, [parameter.name for parameter in signature.parameters()])
        wording = reads.text if reads else ""
        return Formula(
            name,
            clause.rule,
            signature.parameters(),
            base,
            wording,
            signature.occasions(),
            tuple(made["set"]),
            tuple(kept),
            is_value=node.kind == "value",
        )

    def _check_placeholders(self, reads: Node | None, known: list[str]) -> None:
        for name in re.findall(r"\{(\w*)\}", reads.text) if reads else ():
            if name not in known:
                assert reads is not None
                raise unknown("parameter", name, reads.span, known, f"The parameters are {listed(known)}.")

    def _attached(self, line: list[Clause], *kinds: str) -> list[Clause]:
        if kinds not in self._targets:
            found = self.assembly.of(*kinds)
            self._targets[kinds] = [(c, {name.text for name in c.node.find("choice") or ()}) for c in found]
        names = {one.node[0].text for one in line}
        return [clause for clause, targets in self._targets[kinds] if not names.isdisjoint(targets)]

    def route(self, clause: Clause) -> Route:
        declarations, node = self.declarations, clause.node
        parameters = self.names.routes[node[0].text].parameters()
        outer = Scope(locals_of(parameters, node), declarations.occasions_around(clause))
        step = [Name("from", t.HEX), Name("to", t.HEX), Name("first_step", t.TRUTH)]
        step += [Name("movers", t.set_of(p.type)) for p in parameters[:1] if p.type.form is Form.PIECE]
        if clash := [parameter.name for parameter in parameters if parameter.name in STEP_NAMES]:
            raise Problem(
                f"A route's rules use {clash[0]} for each step, so no parameter can have that name.", node[0].span
            )
        scope = outer.binding(locals_of(step, node))
        start, cost, budget, length = (
            (found := declarations.inherited(clause, index)) and self.checker.typed(found[0], inner, type_)
            for index, inner, type_ in (
                (3, outer, t.PLACE),
                (4, scope, t.NUMBER),
                (5, outer, t.NUMBER),
                (6, outer, t.NUMBER),
            )
        )
        if start is None:
            raise Problem(f"The route {node[0].text} has no start.", node[0].span, "Add `from` and a hex.")
        line = declarations.lineage(clause)
        attached = self._attached(line, "forbid", "allow", "stop")
        made: dict[str, list[x.Guard]] = {"forbid": [], "stop": [], "allow": []}
        for other in attached:
            with self.report.catching():
                if other.node.kind != "stop" and other.node.parts[1]:
                    raise Problem(
                        "A route's rules are tested for each piece already, so `with` is not needed.",
                        other.node[1].span,
                    )
                made[other.node.kind].append(self.guards.guard(other, scope, lambda one: _rivals(attached, one)))
        links = []
        for other in self._attached(line, "link"):
            with self.report.catching():
                if other.conditions:
                    raise Problem(
                        "A link holds for the whole game.", other.node.span, "Forbid its use when it should not serve."
                    )
                place = self.checker.typed(other.node[0], Scope(), t.PLACE)
                links.append((other.rule, place, self.checker.typed(other.node[1], Scope(), t.set_of(t.PLACE))))
        whole = tuple(ban for ban in made["forbid"] if not x.free_names(ban) & STEP_NAMES)
        stepwise = tuple(ban for ban in made["forbid"] if ban not in whole)
        return Route(
            node[0].text,
            clause.rule,
            parameters,
            start,
            cost,
            budget,
            length,
            whole,
            stepwise,
            tuple(made["stop"]),
            tuple(links),
        )

    def action(self, clause: Clause, block: int, formulas: dict[str, Formula]) -> Action:
        declarations, node, name = self.declarations, clause.node, clause.node[0].text
        parameters = declarations.action_parameters[name]()
        names = [Name("actor", t.SIDE), *(Name(parameter.name, parameter.type) for parameter in parameters)]
        scope = Scope(locals_of(names, node), declarations.occasions_around(clause))
        attached = self._attached(declarations.lineage(clause), "forbid", "allow", "prefer")
        bans, preferences, scores, avoids = [], [], [], []
        direct, lacked = self._attached([clause], "score", "avoid"), self._lacked(clause, parameters)
        for other in self._attached(declarations.lineage(clause), "score", "avoid"):
            with self.report.catching():
                inner, member, of = self._with(other, parameters, scope if other in direct else scope.binding(lacked))
                guard = self.guards.guard(other, inner)
                if not x.free_names(guard).isdisjoint(lacked):
                    continue
                if other.node.kind == "avoid":
                    avoids.append(_ban(guard, parameters, member, of, formulas))
                    continue
                score = self._action_score(other, guard, parameters, inner, member, of)
                if x.free_names(score.amount).isdisjoint(lacked):
                    scores.append(score)
        for other in attached:
            with self.report.catching():
                inner, member, of = self._with(other, parameters, scope)
                guard = self.guards.guard(
                    other,
                    inner,
                    lambda one: _rivals(attached, one),
                    condition=lambda c, s: self._condition(c, parameters, s),
                )
                if other.node.kind == "forbid":
                    bans.append(_ban(guard, parameters, member, of, formulas))
                elif other.node.kind == "prefer":
                    preferences.append(Preference(guard, self._ranking(other.node[1], self.guards.scope(other, scope))))
        odds = declarations.inherited(clause, 4)
        if odds and not any(odds[0].text in occasion.fields for occasion in self.names.occasions.values()):
            raise unknown(
                "field", odds[0].text, odds[0].span, (f for o in self.names.occasions.values() for f in o.fields)
            )
        template = self._template(clause, parameters)
        return Action(
            name,
            clause.rule,
            block,
            parameters,
            template,
            tuple(bans),
            tuple(preferences),
            scope.occasions,
            odds[0].text if odds else "",
            tuple(scores),
            tuple(avoids),
        )

    def _lacked(self, clause: Clause, own: tuple[Parameter, ...]) -> dict[str, x.Expr]:
        """The parameters that an action lacks of those that it is like. It inherits no advice that reads one."""
        line, names = self.declarations.lineage(clause), {parameter.name for parameter in own}
        theirs = (p for one in line[1:] for p in self.declarations.action_parameters[one.node[0].text]())
        return {p.name: x.Local(p.type, clause.node.span, p.name) for p in theirs if p.name not in names}

    def _action_score(
        self, clause: Clause, guard: x.Guard, parameters: tuple[Parameter, ...], scope: Scope, member: str, of: str
    ) -> Score:
        forecasts: dict[str, x.Expr] = {}
        inner = replace(self.guards.scope(clause, scope), forecasts=forecasts)
        amount = self.checker.typed(clause.node[2], inner, t.NUMBER)
        for part in forecasts.values():
            if not x.free_names(part) <= {"actor", *(parameter.name for parameter in parameters)}:
                help = "Put the `for` or `any` inside it, as in: expected (sum of …)"
                raise Problem("What is `expected` may speak only of the action's own parameters.", part.span, help)
        used = x.free_names(guard) | x.free_names(amount) | {of}
        stage = max((index for index, p in enumerate(parameters) if p.name in used), default=-1)
        return Score(guard, amount, len(parameters) if forecasts else stage, member, of, tuple(forecasts.items()))

    def _with(self, clause: Clause, parameters: tuple[Parameter, ...], scope: Scope) -> tuple[Scope, str, str]:
        """The scope of `with unit`; and, if the pieces come as a set, the member's name and the set's."""
        word = clause.node.parts[1] if clause.node.kind != "prefer" else None
        if word is None:
            return scope, "", ""
        type_ = self.names.named_type(word.text)
        fitting = [p for p in parameters if p.type.member == type_ and p.mode in (Mode.ONE, Mode.SET)]
        fitting = [p for p in fitting if p.mode is Mode.SET] or fitting
        found = fitting[0] if fitting else None
        if len(fitting) > 1:
            names = listed((p.name for p in fitting), "or")
            raise Problem(f"This {word.text} could be the action's {names}.", word.span, "Name the parameter instead.")
        if found is None or type_ is None:
            known = (str(parameter.type.member) for parameter in parameters)
            raise Problem(
                f"This action is not made with any {word.text}.",
                word.span,
                f"Its parameters are of type {listed(known)}." if parameters else "It has no parameters.",
            )
        if found.mode is Mode.ONE:
            return scope.binding({word.text: x.Local(type_, word.span, found.name)}), "", ""
        return scope.binding({word.text: x.Local(type_, word.span, f"{word.text}#")}), f"{word.text}#", found.name

    def _condition(self, clause: Clause, parameters: tuple[Parameter, ...], scope: Scope) -> list[x.Expr]:
        """An exception `with unit` to a ban on the whole set applies if it does to any member."""
        inner, member, of = self._with(clause, parameters, scope)
        parts = self.guards.condition(clause, inner)
        if member and parts and not any(isinstance(e, x.Local) and e.name == member for e in scope.bound.values()):
            return [x.Over(t.TRUTH, clause.node.span, x.Gather.ANY, member, scope.bound[of], parts[0], None)]
        return parts

    def _ranking(self, ranking: Node, scope: Scope) -> x.Expr:
        if ranking.kind == "prefer_when":
            return self.checker.truth(ranking[0], scope)
        score = self.checker.typed(ranking[0], scope, t.NUMBER)
        zero = x.Const(t.NUMBER, ranking.span, 0)
        return (
            score
            if ranking.kind == "prefer_greatest"
            else x.Op(t.NUMBER, ranking.span, Builtin.SUBTRACT, (zero, score))
        )

    def _template(self, clause: Clause, parameters: tuple[Parameter, ...]) -> tuple[str | int, ...]:
        order, reads = [parameter.name for parameter in parameters], clause.node.parts[3]
        self._check_placeholders(reads and reads[0], order)
        text = reads[0].text if reads else " ".join([clause.node[0].text, *(f"{{{name}}}" for name in order)])
        span = (reads or clause.node)[0].span
        parts: list[str | int] = [
            order.index(w[1:-1]) if re.fullmatch(r"\{\w+\}", w) else w.casefold() for w in tokens_of(text)
        ]
        shown = [part for part in parts if isinstance(part, int)]
        if not parts or not isinstance(parts[0], str) or parts[0] in BUILT_IN_VERBS[:1]:
            raise Problem("An action's text must start with a verb, other than `done`.", span)
        if any(isinstance(part, str) and set(part) & set("{}") for part in parts):
            raise Problem("Each parameter in braces must stand apart from the words around it.", span)
        if shown != list(range(len(order) - len(shown), len(order))):
            help = "They are chosen in that order. Only leading ones, which the offer supplies, may be left out."
            raise Problem(f"The text must name {listed(order)} once each, in that order.", span, help)
        for part, following in zip(parts, parts[1:], strict=False):
            if isinstance(part, int) and isinstance(following, int) and parameters[part].mode is not Mode.ONE:
                raise Problem(f"A word must follow {{{order[part]}}}, to show where it ends.", span)
        return tuple(parts)


def _ban(guard: x.Guard, parameters: tuple[Parameter, ...], member: str, of: str, formulas: dict[str, Formula]) -> Ban:
    used = x.free_names(guard)
    stage = max((index for index, p in enumerate(parameters) if p.name in used or p.name == of), default=-1)
    ban = Ban(guard, stage, Timing.CLOSED, member, of)
    if stage < 0 or parameters[stage].mode is not Mode.SET:
        return ban
    growing = parameters[stage].name
    if growing == of and growing not in used:
        return replace(ban, timing=Timing.MEMBER, alone=used <= {member, "actor"})
    return replace(ban, timing=Timing.GROWING) if trend(guard, {growing: 1}, formulas) in (0, 1) else ban
