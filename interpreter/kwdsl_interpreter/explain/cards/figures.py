"""A line of a card, with a brief account of what changed its figures and of why a truth in it fails."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.reasons import AFFIRMED, DENIED, Reason
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.formulas import Change, Formula, Modifier
from kwdsl_interpreter.ir.types import TRUTH, Env, Form, Value
from kwdsl_interpreter.ir.wording import Hole
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.wording import Narrator, Told

_BRIEF = 2
"""The most facts that are given for one thing."""
_CHANGES = {
    Change.SET: "set to {}",
    Change.ADD: "plus {}",
    Change.SUBTRACT: "less {}",
    Change.MULTIPLY: "times {}",
    Change.DIVIDE: "divided by {}",
    Change.AT_MOST: "cut to {}",
    Change.AT_LEAST: "raised to {}",
}
_IDIOMS = {"times 2": "doubled", "times 3": "tripled", "times 1/2": "halved", "divided by 2": "halved"}


def shown(reasons: Iterable[Reason]) -> list[Reason]:
    return [reason for reason in reasons if reason.applied and not reason.minor]


def gist(reasons: Iterable[Reason]) -> str:
    """The first few facts among some reasons, without what lies beneath them."""
    facts = (reason.text for reason in shown(reasons) if reason.role == "fact")
    return listed(list(dict.fromkeys(facts))[:_BRIEF] or [""])


def rests_on_route(explainer: Explainer, expr: x.Expr) -> bool:
    return any(isinstance(part, x.Reaches | x.Survey) for part in within(explainer.program, expr))


class _Conditions(Explainer):
    """Leaves numbers underived. A card has no room for the cost of each step of a line, which is slow to derive."""

    def facts(self, expr: x.Expr, position: Position, env: Env) -> list[Reason]:
        return [] if expr.type.form is Form.NUMBER else super().facts(expr, position, env)


class Figures:
    def __init__(self, explainer: Explainer, narrator: Narrator, position: Position) -> None:
        self.explainer, self.narrator, self.position = explainer, narrator, position
        self._conditions = _Conditions(explainer.engine, explainer.side, explainer.words.visibility, explainer.history)

    def _value(self, expr: x.Expr, env: Env) -> Value:
        return self.narrator.evaluator.value(expr, self.position, env)

    def line(self, told: Told) -> Reason:
        details, questions = list[Reason](), list(self.narrator.line(told).questions)
        figures = [hole.expr for hole in told.holes if hole.expr.type.form is Form.NUMBER]
        for hole in told.holes:
            details += self.details(hole.expr, told.env, is_named=len(figures) > 1)
        with suppress(Fault, NotYet, Secret):
            for call in self._deciding(told.remark.condition, told.env):
                if rests_on_route(self.explainer, call) or not (told.holes or self._value(call, told.env)):
                    details += self._failure(call, told.env)
                    questions.append(self.question(call, told.env))
        return self.explainer.fact(told.text, reasons=details, questions=tuple(dict.fromkeys(filter(None, questions))))

    def question(self, call: x.Call, env: Env) -> str:
        formula, inner = self._entered(call, env)
        typed = x.Call(call.type, call.span, call.formula, locals_for(formula, call))
        source = f"{formula.name}({', '.join(inner)})" if inner else formula.name
        return self.narrator.question(Hole(typed, source), inner)

    def details(self, expr: x.Expr, env: Env, *, is_named: bool = False) -> list[Reason]:
        with suppress(Fault, NotYet, Secret):
            if expr.type == TRUTH:
                return [reason for call in self._deciding(expr, env) for reason in self._failure(call, env)]
            return list(self._changes(expr, env, is_named=is_named))
        return []

    def _entered(self, call: x.Call, env: Env) -> tuple[Formula, Env]:
        formula = self.explainer.program.formulas[call.formula]
        return formula, {p.name: self._value(arg, env) for p, arg in zip(formula.parameters, call.args, strict=True)}

    def _changes(self, expr: x.Expr, env: Env, *, is_named: bool) -> Iterator[Reason]:
        """The modifiers that changed a number, innermost first."""
        if expr.type.form is not Form.NUMBER:
            return
        match expr:
            case x.If():
                branch = expr.then if self._value(expr.condition, env) else expr.otherwise
                yield from self._changes(branch, env, is_named=is_named)
            case x.Op():
                for arg in expr.args:
                    yield from self._changes(arg, env, is_named=True)
            case x.Call():
                yield from self._modifiers(*self._entered(expr, env), is_named=is_named)

    def _modifiers(self, formula: Formula, env: Env, *, is_named: bool) -> Iterator[Reason]:
        name = f"{self.explainer.phrases.of_formula(formula, env)}: " if is_named else ""
        chosen = next((one for one in formula.sets if self._value(one.guard, env)), None)
        result = self._value(chosen.amount if chosen else formula.base, env)
        if chosen is None:
            yield from self._changes(formula.base, env, is_named=is_named)
        elif isinstance(chosen.amount, x.Const):
            yield self._modifier(name, chosen, env)
        else:
            yield from self._changes(chosen.amount, env, is_named=is_named)
        for stage in formula.stages:
            for modifier in stage.modifiers:
                if self._value(modifier.guard, env):
                    before, result = result, modifier.applied(result, self._value(modifier.amount, env))
                    result = modifier.rounding(result) if modifier.rounding else result
                    if result != before:
                        opening = f"{name}{self.explainer.words.shown(before, formula.base.type)}, "
                        yield self._modifier(opening, modifier, env)
            result = stage.rounding(result) if stage.rounding else result

    def _modifier(self, opening: str, modifier: Modifier, env: Env) -> Reason:
        explainer = self.explainer
        amount = explainer.words.shown(self._value(modifier.amount, env), modifier.amount.type)
        change = _CHANGES[modifier.change].format(amount).replace("plus -", "less ")
        text = opening + _IDIOMS.get(change, change)
        if modifier.rounds:
            text += f" and rounded {modifier.rounds.split()[1]}"
        because = gist(explainer.facts(modifier.guard.condition, self.position, env))
        if because := because or gist(explainer.facts(modifier.amount, self.position, env)):
            text += f", as {because}"
        return explainer.fact(text, modifier.guard.rule, figure=True)

    def _deciding(self, expr: x.Expr, env: Env) -> Iterator[x.Call]:
        """The definitions that give a condition its truth."""
        match expr:
            case x.Not():
                yield from self._deciding(expr.part, env)
            case x.Guard():
                yield from self._deciding(expr.condition, env)
            case x.And() | x.Or():
                settles = (part for part in expr.parts if bool(self._value(part, env)) == isinstance(expr, x.Or))
                for part in [first] if (first := next(settles, None)) else expr.parts:
                    yield from self._deciding(part, env)
            case x.Call():
                yield expr

    def _failure(self, call: x.Call, env: Env) -> list[Reason]:
        """Why a truth fails; or why one holds that rests on the failure of a line, as "isolated" does."""
        if self._value(call, env):
            formula, inner = self._entered(call, env)
            if any(self._value(one.guard, inner) for one in formula.sets):
                return []
            parts = (part for part in self._deciding(formula.base, inner) if rests_on_route(self.explainer, part))
            return [reason for part in parts for reason in self._failure(part, inner)]
        with self._conditions.sparingly():
            reasons = self._conditions.facts(call, self.position, env)[:1]
        if cut := next((one for top in reasons for one in top.walk() if _obstacles(one)), None):
            return [cut.model_copy(update={"reasons": ()}), *map(_briefly, _obstacles(cut)[:_BRIEF])]
        beneath = [one for top in reasons for one in shown(top.reasons)][:_BRIEF]
        return [_briefly(one) if one.role != "fact" else one.model_copy(update={"reasons": ()}) for one in beneath]


def locals_for(formula: Formula, at: x.Expr) -> tuple[x.Expr, ...]:
    return tuple(x.Local(parameter.type, at.span, parameter.name) for parameter in formula.parameters)


def _obstacles(reason: Reason) -> list[Reason]:
    return [one for one in shown(reason.reasons) if one.role == "forbids"]


def _briefly(reason: Reason) -> Reason:
    """A rule at work, as one fact with the rule's number. The pieces behind the first fact are named too."""
    text, because = reason.text.removesuffix(" by").removesuffix(","), gist(reason.reasons)
    culprits = dict.fromkeys(piece for one in shown(reason.reasons)[:1] for at in one.walk() for piece in at.pieces)
    if others := [piece for piece in culprits if piece not in because][:_BRIEF]:
        because += f" ({listed(others)})"
    if reason.rule and reason.text in (AFFIRMED, DENIED):  # The truth that "that" stands for is not on the card.
        text = because if culprits else reason.rule.statement
    else:
        text = text[:1].lower() + text[1:] + (f": {because}" if because else "")
    return reason.model_copy(update={"text": text, "role": "fact", "reasons": ()})
