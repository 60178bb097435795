"""Builds each action together with the bans, preferences and advice that rules attach to it."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple, assert_never

from kwdsl.compiler.assemble.clauses import Placed
from kwdsl.compiler.check.declarations import Declarations, inherited
from kwdsl.compiler.check.names import ACTOR, Scope, locals_of
from kwdsl.compiler.diagnostics import Problem, unknown
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.actions.notation import BUILT_IN_VERBS, tokens_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.actions import Action, Ban, Mode, Parameter, Preference, Score, Timing
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.monotonic import trend
from kwdsl_interpreter.ir.types import Name

from .attachments import ByTarget, check_placeholders, opponents
from .guards import Attached, Guards

_Parameters = tuple[Parameter, ...]
_Lineage = list[Placed[ast.ActionDef]]


class _Subject(NamedTuple):
    """What the `with unit` of a clause comes to."""

    scope: Scope
    member: str = ""
    """If the pieces come as a set, the local name for each of them in turn."""
    of: str = ""
    """The parameter that is that set."""


class Actions:
    def __init__(self, declarations: Declarations, guards: Guards, formulas: dict[str, Formula]) -> None:
        """`formulas` must be complete before the first action is built."""
        self.declarations, self.guards, self.formulas = declarations, guards, formulas
        self.checker, self.names, self.report = declarations.checker, declarations.names, declarations.report
        self._rules = ByTarget(declarations.assembly.of(ast.Forbid, ast.Allow, ast.Prefer))
        self._doctrine = ByTarget(declarations.assembly.of(ast.ScoreClause, ast.Avoid))

    def action(self, clause: Placed[ast.ActionDef], block: int) -> Action:
        """It has every attachment of the actions that it is like."""
        node, name = clause.node, clause.node.name.text
        parameters = self.declarations.action_parameters[name]()
        local = [ACTOR, *(Name(parameter.name, parameter.type) for parameter in parameters)]
        scope = Scope(locals_of(local, node.span), self.declarations.occasions_around(clause), action=name)
        line = self.declarations.action_lineage(name)
        scores, avoids = self._advice(line, parameters, scope)
        bans, preferences = self._bans_and_preferences(line, parameters, scope)
        odds, template = self._odds(line), _template(node, parameters)
        return Action(
            name, clause.rule, block, parameters, template, bans, preferences, scope.occasions, odds, scores, avoids
        )

    def _bans_and_preferences(
        self, line: _Lineage, parameters: _Parameters, scope: Scope
    ) -> tuple[tuple[Ban, ...], tuple[Preference, ...]]:
        """An `allow` is checked too, but takes effect only as an exception inside the others' guards."""
        attached, bans, preferences = self._rules.on(line), [], list[Preference]()
        outranked = defaultdict[int, set[int]](set)
        rivals, condition = opponents(attached), partial(self._condition, parameters)
        for clause in attached:
            with self.report.catching():
                node, subject = clause.node, self._subject(clause.node, parameters, scope)
                guard = self.guards.guard(clause, subject.scope, rivals, condition=condition)
                if isinstance(node, ast.Forbid):
                    bans.append(self._ban(guard, parameters, subject))
                elif isinstance(node, ast.Prefer):
                    inner = self.guards.scope(clause, scope)
                    group = self.checker.check(node.group, inner) if node.group else None
                    preferences += (Preference(guard, score, group) for score in self._priorities(node.ranking, inner))
                    outranked[clause.rule] |= self.declarations.assembly.referred(node.despite)
        return tuple(bans), self._by_precedence(preferences, outranked)

    def _by_precedence(self, preferences: list[Preference], outranked: dict[int, set[int]]) -> tuple[Preference, ...]:
        """In rule order, but that a rule's preferences come before those of the rules that it is `despite`."""
        ranked, ordered = list(dict.fromkeys(one.guard.rule for one in preferences)), list[int]()

        def enter(rule: int, below: tuple[int, ...]) -> None:
            if rule in below:
                rules = self.declarations.assembly.rules
                circle = " → ".join(rules[one].label for one in (*below[below.index(rule) :], rule))
                raise Problem(f"These rules are exceptions to each other in a circle: {circle}.", rules[rule].span)
            if rule not in ordered:
                for other in ranked:
                    if other != rule and rule in outranked[other]:
                        enter(other, (*below, rule))
                ordered.append(rule)

        for rule in ranked:
            enter(rule, ())
        return tuple(sorted(preferences, key=lambda one: ordered.index(one.guard.rule)))

    def _advice(
        self, line: _Lineage, parameters: _Parameters, scope: Scope
    ) -> tuple[tuple[Score, ...], tuple[Ban, ...]]:
        """The scores and the `avoid`s. An action inherits none that reads a parameter which it lacks."""
        direct, lacked = self._doctrine.on(line[:1]), self._lacked(line, parameters)
        scores, avoids = [], []
        for clause in self._doctrine.on(line):
            with self.report.catching():
                node = clause.node
                subject = self._subject(node, parameters, scope if clause in direct else scope.binding(lacked))
                guard = self.guards.guard(clause, subject.scope)
                if not x.free_names(guard).isdisjoint(lacked):
                    continue
                if isinstance(node, ast.Avoid):
                    avoids.append(self._ban(guard, parameters, subject))
                    continue
                score = self._score(node, self.guards.scope(clause, subject.scope), guard, parameters, subject)
                if x.free_names(score.amount).isdisjoint(lacked):
                    scores.append(score)
        return tuple(scores), tuple(avoids)

    def _lacked(self, line: _Lineage, own: _Parameters) -> dict[str, x.Expr]:
        """The parameters that an action lacks of those that it is like."""
        names = {parameter.name for parameter in own}
        theirs = (p for one in line[1:] for p in self.declarations.action_parameters[one.node.name.text]())
        return locals_of((Name(p.name, p.type) for p in theirs if p.name not in names), line[0].node.span)

    def _odds(self, line: _Lineage) -> str:
        odds = inherited(one.node.odds for one in line)
        if odds is None:
            return ""
        fields = [field for occasion in self.names.occasions.values() for field in occasion.fields]
        if odds.text not in fields:
            raise unknown("field", odds.text, odds.span, fields)
        return odds.text

    def _subject(self, node: ast.Attachment, parameters: _Parameters, scope: Scope) -> _Subject:
        """`with unit` means the action's one set of units, or else its one unit. `in` names the parameter instead."""
        if not isinstance(node, ast.Forbid | ast.Allow | ast.ScoreClause | ast.Avoid) or node.subject is None:
            return _Subject(scope)
        word = node.subject
        if node.parameter:
            parameter = self._named_parameter(word, node.parameter, parameters)
        else:
            parameter = self._sole_parameter(word, parameters)
        type_ = parameter.type.member
        if parameter.mode is Mode.ONE:
            return _Subject(scope.binding({word.text: x.Local(type_, word.span, parameter.name)}))
        member = f"{word.text}#{parameter.name}"
        return _Subject(scope.binding({word.text: x.Local(type_, word.span, member)}), member, parameter.name)

    def _sole_parameter(self, word: ast.Identifier, parameters: _Parameters) -> Parameter:
        type_ = self.names.named_type(word.text)
        fitting = [p for p in _subjects(parameters) if p.type.member == type_]
        fitting = [p for p in fitting if p.mode is Mode.SET] or fitting
        if len(fitting) > 1:
            names = listed((p.name for p in fitting), "or")
            ways = listed((f"`with {word.text} in {p.name}`" for p in fitting), "or")
            raise Problem(f"This {word.text} could be the action's {names}.", word.span, f"Write {ways}.")
        if fitting:
            return fitting[0]
        if named := next((p for p in parameters if p.name == word.text), None):
            help = f"Leave out `with {word.text}`: every clause can speak of {word.text} by that name."
            if named.mode is Mode.SET:
                help += f" To test each member, write `with {named.type.member} in {word.text}`."
            raise Problem(f"`with` takes a type, and {word.text} is a parameter.", word.span, help)
        known = (str(parameter.type.member) for parameter in parameters)
        help = f"Its parameters are of type {listed(known)}." if parameters else "It has no parameters."
        raise Problem(f"This action is not made with any {word.text}.", word.span, help)

    def _named_parameter(self, word: ast.Identifier, name: ast.Identifier, parameters: _Parameters) -> Parameter:
        known = {parameter.name: parameter for parameter in parameters}
        if name.text not in known:
            help = f"The parameters are {listed(known)}." if known else "The action has no parameters."
            raise unknown("parameter", name.text, name.span, known, f"{help} Put any other test after `when`.")
        parameter = known[name.text]
        if parameter not in _subjects(parameters):
            help = f"Leave out `with`, and speak of {name.text} after `when`."
            raise Problem(f"{name.text} is neither one thing nor a set.", name.span, help)
        if self.names.named_type(word.text) != parameter.type.member:
            help = f"Write `with {parameter.type.member} in {name.text}`."
            raise Problem(f"There is no {word.text} in {name.text}.", word.span, help)
        return parameter

    def _condition(self, parameters: _Parameters, clause: Attached, scope: Scope) -> list[x.Expr]:
        """An exception `with unit` to a ban on the whole set applies if it does to any member."""
        inner, member, of = self._subject(clause.node, parameters, scope)
        parts = self.guards.condition(clause, inner)
        if member and parts and not any(isinstance(e, x.Local) and e.name == member for e in scope.bound.values()):
            return [x.Over(t.TRUTH, clause.node.span, x.Gather.ANY, member, scope.bound[of], parts[0], None)]
        return parts

    def _ban(self, guard: x.Guard, parameters: _Parameters, subject: _Subject) -> Ban:
        """It is tested as soon as the last parameter that it reads is chosen; or while that is, if it is a set."""
        used = x.free_names(guard)
        stage = _last_of(parameters, used | {subject.of})
        ban = Ban(guard, stage, Timing.CLOSED, subject.member, subject.of)
        if stage < 0 or parameters[stage].mode is not Mode.SET:
            return ban
        growing = parameters[stage].name
        if growing == subject.of and growing not in used:
            return replace(ban, timing=Timing.MEMBER, alone=used <= {subject.member, ACTOR.name})
        return replace(ban, timing=Timing.GROWING) if trend(guard, {growing: 1}, self.formulas) in (0, 1) else ban

    def _score(
        self, node: ast.ScoreClause, scope: Scope, guard: x.Guard, parameters: _Parameters, subject: _Subject
    ) -> Score:
        """One that asks what is `expected` needs the whole action, and so comes after every parameter."""
        forecasts: dict[str, x.Expr] = {}
        amount = self.checker.typed(node.amount, replace(scope, forecasts=forecasts), t.NUMBER)
        for part in forecasts.values():
            if not x.free_names(part) <= {ACTOR.name, *(parameter.name for parameter in parameters)}:
                help = "Put the `for` or `any` inside it, as in: expected (sum of …)"
                raise Problem("What is `expected` may speak only of the action's own parameters.", part.span, help)
        used = x.free_names(guard) | x.free_names(amount) | {subject.of}
        stage = len(parameters) if forecasts else _last_of(parameters, used)
        return Score(guard, amount, stage, subject.member, subject.of, tuple(forecasts.items()))

    def _priorities(self, ranking: ast.Ranking, scope: Scope) -> list[x.Expr]:
        """A score for each priority in turn. Actions that meet one all score alike under those that follow it."""
        first, span = self._ranking(ranking, scope), ranking.span
        later = self._priorities(ranking.fallback, scope) if ranking.fallback else []
        ties = (x.Const(one.type, span, True if one.type == t.TRUTH else 0) for one in later)
        return [first, *(x.If(one.type, span, first, tie, one) for one, tie in zip(later, ties, strict=True))]

    def _ranking(self, ranking: ast.Ranking, scope: Scope) -> x.Expr:
        """What is greatest for the actions that are preferred."""
        match ranking.ordering:
            case ast.Ordering.WHEN:
                return self.checker.truth(ranking.value, scope)
            case ast.Ordering.GREATEST:
                return self.checker.typed(ranking.value, scope, t.NUMBER)
            case ast.Ordering.LEAST:
                args = x.Const(t.NUMBER, ranking.span, 0), self.checker.typed(ranking.value, scope, t.NUMBER)
                return x.Op(t.NUMBER, ranking.span, Builtin.SUBTRACT, args)
            case _:
                assert_never(ranking.ordering)


def _subjects(parameters: _Parameters) -> list[Parameter]:
    """Those that a `with` can stand for."""
    return [parameter for parameter in parameters if parameter.mode in (Mode.ONE, Mode.SET)]


def _last_of(parameters: _Parameters, names: frozenset[str]) -> int:
    """The index of the last parameter that has one of these names, or -1."""
    return max((index for index, parameter in enumerate(parameters) if parameter.name in names), default=-1)


def _template(node: ast.ActionDef, parameters: _Parameters) -> tuple[str | int, ...]:
    """The action's text: words, and indices of parameters. Without `reads`, it is the name and then each of those."""
    order = [parameter.name for parameter in parameters]
    if node.reads:
        check_placeholders(node.reads, order)
        text, span = node.reads.text, node.reads.span
    else:
        text, span = " ".join([node.name.text, *(f"{{{name}}}" for name in order)]), node.name.span
    parts: list[str | int] = [
        order.index(word[1:-1]) if re.fullmatch(r"\{\w+\}", word) else word.casefold() for word in tokens_of(text)
    ]
    shown = [part for part in parts if isinstance(part, int)]
    if not parts or not isinstance(parts[0], str) or parts[0] in BUILT_IN_VERBS[:1]:
        raise Problem("An action's text must start with a verb, other than `done`.", span)
    if any(isinstance(part, str) and set(part) & set("{}") for part in parts):
        raise Problem("Each parameter in braces must stand apart from the words around it.", span)
    if shown != list(range(len(order) - len(shown), len(order))):
        help = "They are chosen in that order. Only leading ones, which the offer supplies, may be left out."
        raise Problem(f"The text must name {listed(order)} once each, in that order.", span, help)
    for part, following in pairwise(parts):
        if isinstance(part, int) and isinstance(following, int) and parameters[part].mode is not Mode.ONE:
            raise Problem(f"A word must follow {{{order[part]}}}, to show where it ends.", span)
    return tuple(parts)
