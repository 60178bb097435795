"""The derivation of an expression: which facts gave it its value."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import assert_never

from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import number_text, spaced, with_article
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.evaluator import first_lapse
from kwdsl_interpreter.explain.base import BaseExplainer, distinct, is_figure, minor
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.paths import reach_reason
from kwdsl_interpreter.explain.phrases import negated, spaced_words
from kwdsl_interpreter.explain.reasons import AFFIRMED, DENIED, Reason
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.formulas import Change, Formula, Modifier
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import PLACE, TRUTH, Env, Form, Type, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Rule
from kwdsl_interpreter.visibility import Visibility

from .lookups import cell_reason, column_reasons, tally_reason

_MEMBERS = 20
"""The most members of a collection that are explained one by one."""
_WITNESSES = 3
_SIGNS = {
    Change.SET: "It is ",
    Change.ADD: "+",
    Change.SUBTRACT: "-",
    Change.MULTIPLY: "×",
    Change.DIVIDE: "÷",
    Change.AT_MOST: "at most ",
    Change.AT_LEAST: "at least ",
}


def _shortened(text: str, reasons: list[Reason]) -> list[Reason]:
    """Skip a step that only hands the same figure on under another name."""
    shown = [reason for reason in reasons if reason.applied and not reason.minor]
    if len(shown) == 1 and shown[0].figure and shown[0].text.endswith(f" is {text.rpartition(' is ')[2]}"):
        below = [reason for reason in shown[0].reasons if reason.applied and not reason.minor]
        if shown[0].role == "fact" and any(reason.figure for reason in below):
            return [*shown[0].reasons, *(reason for reason in reasons if reason is not shown[0])]
    return reasons


class Explainer(BaseExplainer):
    """Explains to `side` (None: the referee), under `visibility`. With a `history` it explains fixed values too."""

    def __init__(
        self, engine: Engine, side: str | None, visibility: Visibility, history: History | None = None
    ) -> None:
        super().__init__(engine, side, visibility, history)
        self.history = history
        self._fields: dict[tuple[str, str, Value], list[Reason]] = {}
        self._effective: set[tuple[Rule | None, int | None]] = set()
        """The clauses that have changed some figure in this explanation."""
        self._calls: dict[tuple[object, ...], tuple[Position, Reason]] = {}

    def facts(self, expr: x.Expr, position: Position, env: Env) -> list[Reason]:
        try:
            return self._facts(expr, position, env)
        except Secret as secret:
            return [self.secret(secret)]

    def _facts(self, expr: x.Expr, position: Position, env: Env) -> list[Reason]:
        match expr:  # These are explained by their parts, even if the whole is secret.
            case x.And() | x.Or():
                return self._deciding(expr, position, env)
            case x.Not():
                return self.facts(expr.part, position, env)
            case x.Guard():
                return self.facts(expr.condition, position, env)
            case x.If():
                branch = expr.then if self.value(expr.condition, position, env) else expr.otherwise
                return self.facts_of_all((expr.condition, branch), position, env)
            case x.Earlier():
                self.value(expr, position, env)
                then = self._at_start_of(expr.occasion, position).facts(
                    expr.part, position.at_start_of(expr.occasion), env
                )
                opening = (
                    f"at the start of the {self.occasion_title(expr.occasion)}, "
                    if position.frame(expr.occasion)
                    else ""
                )
                return [r.model_copy(update={"text": opening + r.text}) if r.role == "fact" else r for r in then]
        value = self.value(expr, position, env)
        match expr:
            case x.Local() if expr.type == TRUTH:
                return [self.fact(f"this is {'' if value else 'not '}the {spaced(expr.name)}")]
            case x.Local() | x.Const() | x.Occupants() | x.Trip():
                return []
            case x.Call():
                return [self._call(expr, value, position, env), *minor(self.facts_of_all(expr.args, position, env))]
            case x.Read():
                return [
                    self.attribute(expr, value, position, env),
                    *minor(self.facts_of_all(x.parts_of(expr), position, env)),
                ]
            case x.Field():
                if (key := (expr.owner, expr.key, value)) not in self._fields:
                    self._fields[key] = self._field(expr, value)
                return list(self._fields[key])
            case x.Op():
                return self._operation(expr, value, position, env)
            case x.Over():
                return self._over(expr, value, position, env)
            case x.Cell():
                return [cell_reason(self, expr, position, env)]
            case x.Column():
                return column_reasons(self, expr, value, position, env)
            case x.Within():
                return [self.fact(f"{'a' if value else 'no'} {self.occasion_title(expr.occasion)} is under way")]
            case x.Tally():
                return [tally_reason(self, expr, value, position, env)]
            case x.Reaches():
                return [reach_reason(self, expr, value, position, env)]
            case x.Survey(goal=goal) if goal:
                line = x.Reaches(TRUTH, expr.span, expr.trip, goal)
                return [reach_reason(self, line, value is not None, position, env, value)]
            case x.Survey():
                text = f"the reach of {with_article(self.program.title_of(expr.trip.route))} is "
                return [self.fact(text + self.words.shown(value, expr.type), self.program.routes[expr.trip.route].rule)]
            case x.Throughout():
                lapse, title = first_lapse(expr, position, env), self.occasion_title(expr.occasion)
                text = f"`{expr.wording}` has {'' if value else 'not '}held throughout this {title}"
                if lapse is not None:
                    block = self.program.blocks[lapse]
                    text += f": it failed {f'after a {block.title}' if 'action' in block.names else 'as it began'}"
                return [self.fact(text, reasons=self.facts(expr.part, position, env) if lapse is None else ())]
            case x.Can():
                given = ", ".join(self.phrases.shown(arg, position, env) for arg in expr.args)
                text = f"there is {'a' if value else 'no'} legal way to {verb_of(self.program.actions[expr.action])}"
                return [self.fact(f"{text} ({given})" if given else text, self.program.actions[expr.action].rule)]
            case _:
                assert_never(expr)

    def _at_start_of(self, occasion: str, position: Position) -> Explainer:
        earlier = self.evaluator.earlier(occasion, position)
        if earlier is self.evaluator:
            return self
        explainer = Explainer(self.engine, self.side, earlier.visibility)
        explainer.evaluator.seen = self.evaluator.seen
        return explainer

    def _deciding(self, expr: x.And | x.Or, position: Position, env: Env) -> list[Reason]:
        """The one part that settles it, or all of them."""
        for index, part in enumerate(expr.parts):
            try:
                if bool(self.value(part, position, env)) == isinstance(expr, x.Or):
                    return self.facts(part, position, env)
            except Secret:
                return self.facts_of_all(expr.parts[: index + 1], position, env)
        return self.facts_of_all(expr.parts, position, env)

    def whereabouts(self, piece: int, type_: Type, position: Position) -> Reason:
        self.words.visibility.check(piece, "place")
        place = position.facts[PLACES][piece]
        where = "not in the game" if place is None else f"in {self.words.shown(place, PLACE)}"
        return self.fact(
            f"{self.words.shown(piece, type_)} is {where}", **self.mentions((piece, type_), (place, PLACE))
        )

    def attribute(self, expr: x.Read, value: Value, position: Position, env: Env) -> Reason:
        attribute = self.program.attributes[expr.attribute]
        name, shown = self.phrases.name(expr, position, env), self.words.shown(value, expr.type)
        if expr.subject is None:
            if attribute.name in self.program.options and expr.type == TRUTH:
                return self.fact(f"the option `{attribute.name}` is {'on' if value else 'off'}", minor=not value)
            return self.fact(f"{name} is {shown}")
        subject = self.value(expr.subject, position, env)
        if attribute.column == PLACES:
            return self.whereabouts(subject, expr.subject.type, position)
        text = f"{name} {'are' if name.endswith('s') else 'is'} {shown}"
        if expr.type == TRUTH:
            who, quality = self.words.shown(subject, expr.subject.type), self.program.title_of(expr.attribute)
            text = f"{who} is {quality}" if value else f"{who} is not {quality}"
        source = attribute.sources[subject] if attribute.sources else "printed"
        if source != "printed" and expr.subject.type.form is Form.PIECE and self.words.visibility.hides(subject, "id"):
            # A mark that only some pieces bear would help to tell which this is.
            alike = self.program.pieces_of(self.program.pieces[subject].type)
            source = source if all(attribute.sources[piece] == source for piece in alike) else "printed"
        return self.fact(text, source=source, **self.mentions((subject, expr.subject.type)))

    def _field(self, expr: x.Field, value: Value) -> list[Reason]:
        if not is_figure(expr.type):
            return []
        text = f"{self.phrases.of_field(expr)} is {self.words.shown(value, expr.type)}"
        fixed = self.history.fixing(expr) if self.history else None
        if fixed is None:
            return [self.fact(text, figure=True)]
        (step, before, _), older = fixed
        assert step is not None
        then = type(self)(self.engine, self.side, Visibility.of(self.engine.fast, before, self.side), older)
        reasons = then.facts(step.value, before, {}) if isinstance(step, Store) else []
        return [self.fact(text, step.rule, _shortened(text, reasons), figure=True)]

    def _call(self, call: x.Call, value: Value, position: Position, env: Env) -> Reason:
        formula, inner = self.program.formulas[call.formula], self.phrases.arguments(call, position, env)
        key = (formula, id(position), self.is_thorough, *inner.values())
        if key not in self._calls:  # The position is kept too, so that its id is not used again.
            self._calls[key] = position, self._derived(formula, value, position, inner)
        return self._calls[key][1]

    def _derived(self, formula: Formula, value: Value, position: Position, inner: Env) -> Reason:
        type_, phrase = formula.base.type, self.phrases.of_formula(formula, inner)
        if type_ == TRUTH:
            text = phrase if value else negated(phrase)
        else:
            text = f"{phrase}{':' if type_.is_collection else ' is'} {self.words.shown(value, type_)}"
        mentions = self.mentions(*((inner[p.name], p.type) for p in formula.parameters))
        reasons = _shortened(text, self._stages(formula, position, inner))
        return self.fact(text, self._cited(formula, position, inner), reasons, figure=is_figure(type_), **mentions)

    def _cited(self, formula: Formula, position: Position, env: Env) -> int:
        """The rule that declares a formula; but the library's groundwork is only there for other rules to build on.

        So a value of the library cites the rule that sets it, and never the rule that lists the pieces.
        """
        if not formula.base.span.is_from_library:
            return formula.rule
        if chosen := self.evaluator.chosen_set(formula, position, env):
            return chosen.guard.rule
        printed = (a for a in self.program.attributes.values() if a.column is None and a.owner != "hex")
        return x.NO_RULE if any(one.rule == formula.rule for one in printed) else formula.rule

    def _stages(self, formula: Formula, position: Position, env: Env) -> list[Reason]:
        chosen = self.evaluator.chosen_set(formula, position, env)
        result = self.value(chosen.amount if chosen else formula.base, position, env)
        reasons = [] if chosen else self.facts(formula.base, position, env)
        reasons += (self._modifier(modifier, position, env) for modifier in formula.sets)
        for stage in formula.stages:
            for modifier in stage.modifiers:
                reason, before = self._modifier(modifier, position, env), result
                if applies := self.value(modifier.guard, position, env):
                    result = modifier.applied(result, self.value(modifier.amount, position, env))
                if result != before:
                    self._effective.add((reason.rule, reason.line))
                # One that comes to nothing still matters if it was brought to nothing, as by a shortage.
                matters = result != before or any(
                    (one.rule, one.line) in self._effective for one in list(reason.walk())[1:]
                )
                reasons += [reason] if matters or reason.role != "modifies" else minor([reason])
                if applies and modifier.rounding:
                    result = self._rounded(result, modifier.rounding, reasons)
            if stage.rounding:
                result = self._rounded(result, stage.rounding, reasons)
        return reasons

    def _rounded(self, number: Number, rounding: Callable[[Number], int], reasons: list[Reason]) -> int:
        """If rounding changes the number, that is added to the `reasons`."""
        if (whole := rounding(number)) != number:
            way = "up" if whole > number else "down"
            reasons.append(self.fact(f"{number_text(number)} is rounded {way} to {whole}", figure=True))
        return whole

    def _modifier(self, modifier: Modifier, position: Position, env: Env) -> Reason:
        if not self.value(modifier.guard, position, env):
            return self.unapplied("No change by", "modifies", modifier.guard, position, env)
        amount = self.value(modifier.amount, position, env)
        shown = self.words.shown(amount, modifier.amount.type)
        change = f"{_SIGNS[modifier.change]}{shown}"
        text = f"{change.replace('+-', '-').replace('--', '+')} by"
        if modifier.amount.type == TRUTH:
            text = AFFIRMED if amount else DENIED
        reason = self.clause(
            text, "modifies", modifier.guard, position, env, *self.facts(modifier.amount, position, env)
        )
        # A `set` that only picks a state by its arguments is how the value is written, and no modifier to a player.
        is_plain = modifier.change is Change.SET and isinstance(modifier.amount, x.Read)
        return reason.model_copy(
            update={"figure": True, "minor": is_plain and self.evaluator.reads.of(modifier.guard).static}
        )

    def _operation(self, expr: x.Op, value: Value, position: Position, env: Env) -> list[Reason]:
        if expr.builtin is Builtin.IN:
            member, items = expr.args
            inner = self.facts(member, position, env)
            if self.value(member, position, env) is None:
                return [self.fact(f"{self.phrases.name(member, position, env)} is nothing", reasons=inner)]
            own = self.contains(self.value(member, position, env), items, position, env)
            if isinstance(items, x.Const) and items.name == "hexes" and value:  # That a hex is one is no news.
                return minor([own, *inner])
            return [own, *(inner if isinstance(member, x.Read) else minor(inner))]
        if expr.builtin is Builtin.BETWEEN:
            feature, a, b = (self.value(arg, position, env) for arg in expr.args)
            one, two = (self.words.shown(place, PLACE) for place in (a, b))
            source = self.program.board.sides[a, b][1] if value else "printed"
            text = f"the hexside between {one} and {two} is {'' if value else 'not '}{spaced(feature)}"
            if not self.program.board.is_grid:
                text = f"{one} and {two} are {'' if value else 'not '}linked by {spaced(feature)}"
            return [self.fact(text, source=source, **self.mentions((a, PLACE), (b, PLACE)))]
        if expr.type != TRUTH or expr.builtin is Builtin.PART:
            return self.facts_of_all(expr.args, position, env)
        left, right = (self.facts(arg, position, env) for arg in expr.args)
        text = self.phrases.comparison(expr, value, position, env)
        right = minor(right) if isinstance(expr.args[1], x.Read) else right
        if left and isinstance(expr.args[0], x.Read | x.Call | x.Field):
            return [
                left[0].model_copy(
                    update={"text": text, "figure": False, "reasons": distinct([*left[0].reasons, *right])}
                ),
                *left[1:],
            ]
        if expr.builtin is Builtin.IS and value and self.phrases.is_self_evident(expr, position, env):
            return minor([self.fact(text), *left, *right])
        return [self.fact(text, reasons=[*left, *right])]

    def contains(self, member: Value, items: x.Expr, position: Position, env: Env) -> Reason:
        holds = member in self.value(items, position, env)
        if isinstance(items, x.Op) and items.builtin is Builtin.UNION and holds:
            inside = next(arg for arg in items.args if member in self.value(arg, position, env))
            return self.contains(member, inside, position, env)
        rule = x.NO_RULE
        if isinstance(items, x.Call):
            formula = self.program.formulas[items.formula]
            rule = self._cited(formula, position, self.phrases.arguments(items, position, env))
        text = self.phrases.membership(member, items, holds, position, env)
        reasons = self._membership(member, items, holds, position, env)
        figures = (arg for arg in items.args if is_figure(arg.type)) if isinstance(items, x.Call) else ()
        reasons += self.facts_of_all(figures, position, env)
        return self.fact(text, rule, reasons, **self.mentions((member, items.type.member)))

    def _membership(self, member: Value, items: x.Expr, holds: bool, position: Position, env: Env) -> list[Reason]:
        match items:
            case x.Call():
                formula, inner = self.program.formulas[items.formula], self.phrases.arguments(items, position, env)
                chosen = self.evaluator.chosen_set(formula, position, inner)
                body = self._membership(member, chosen.amount if chosen else formula.base, holds, position, inner)
                return [self.clause("Set by", "modifies", chosen.guard, position, inner), *body] if chosen else body
            case x.If():
                branch = items.then if self.value(items.condition, position, env) else items.otherwise
                return self._membership(member, branch, holds, position, env)
            case x.Occupants() if member is not None:
                return [self.whereabouts(member, items.type.member, position)]
            case x.Over(mode=x.Gather.EACH) if items.where:
                if member not in self.value(items.source, position, env):
                    return [self.contains(member, items.source, position, env)]
                found = self.facts(items.where, position, {**env, items.name: member})
                return minor(found) if holds else found
            case x.Over(mode=x.Gather.SET) if holds:
                return self._witnesses(member, items, position, env)
            case x.Op(builtin=Builtin.UNION | Builtin.DIFFERENCE):
                within = [arg for arg in items.args if member in self.value(arg, position, env)]
                return [self.contains(member, arg, position, env) for arg in within[-1:]]
        return []

    def _witnesses(self, member: Value, items: x.Over, position: Position, env: Env) -> list[Reason]:
        """What put a member into a gathered set, such as the units whose zone a hex is in."""
        body = items.body
        assert body is not None
        gives = ((inner, self.value(body, position, inner)) for inner in self.evaluator.members(items, position, env))
        found = (inner for inner, given in gives if (member in given if body.type.is_collection else member == given))
        reasons: list[Reason] = []
        for inner in islice(found, _WITNESSES):
            if body.type.is_collection:
                reasons += self.facts_of_all(x.parts_of(body), position, inner) if isinstance(body, x.Call) else ()
                reasons += minor([self.contains(member, body, position, inner)])
            else:
                reasons += self.facts(body, position, inner)
        return reasons

    def _over(self, expr: x.Over, value: Value, position: Position, env: Env) -> list[Reason]:
        every = expr.mode is x.Gather.ANY and not value
        members = list(islice(self.evaluator.members(expr, position, env, every=every), 1 if value is True else None))
        if len(members) <= _MEMBERS and (members or not every):
            parts = [part for part in (expr.where, expr.body) if part]
            reasons = [reason for inner in members for reason in self.facts_of_all(parts, position, inner)]
            if expr.mode in (x.Gather.EACH, x.Gather.SET):
                return minor(reasons)
            if reasons:
                return [*self._line(expr, members if value is True else [], position, env), *reasons]
        if expr.mode is not x.Gather.ANY:
            return []
        source, where = (
            self.phrases.name(expr.source, position, env),
            f" where {spaced_words(expr.wording)}" if expr.wording else "",
        )
        noun = spaced(expr.name.partition("#")[0])
        return [self.fact(f"there is {'some' if value else 'no'} {noun} among {source}{where}")]

    def _line(self, expr: x.Over, witnesses: list[Env], position: Position, env: Env) -> list[Reason]:
        """Where the hexes tested are those of a line of sight: the one that settles the test, or else all of them."""
        if not (isinstance(line := expr.source, x.Op) and line.builtin is Builtin.CROSSED):
            return []
        a, b = (self.value(end, position, env) for end in line.args)
        hexes, verb = self.value(line, position, env), "crosses"
        if witnesses:
            hexes = tuple(sorted({(first := witnesses[0][expr.name]), self.program.board.opposite(first, a, b)}))
            verb = "runs between" if len(hexes) == 2 else verb
        start, end = (self.words.shown(place, PLACE) for place in (a, b))
        text = f"the line from {start} to {end} {verb} {self.words.shown(hexes, line.type)}"
        return [self.fact(text, **self.mentions(*((hex_, PLACE) for hex_ in hexes)))]
