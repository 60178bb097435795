"""Which of a rulebook's clauses take the time in play, and what its designer can do about each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from random import Random
from time import process_time
from typing import Literal, NamedTuple, assert_never

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.api.state import State, turn_of
from kwdsl.bots import TRIAL_BOTS, Bot
from kwdsl.referee.rules import CompiledRules, one_of
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import LIBRARY, Span
from kwdsl_interpreter.ir.actions import Action, Ban, Mode, Timing
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis, expressions_of
from kwdsl_interpreter.ir.expressions import Guard, free_names
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.instructions import Instruction
from kwdsl_interpreter.ir.program import PLACES, Block, Route
from kwdsl_interpreter.meter import Clause, Meter
from kwdsl_interpreter.results import Model

Kind = Literal["ban", "condition", "definition", "route", "action", "statements"]
_OFTEN = 5
"""Uses in each decision from which asking less often is worth suggesting."""


class Cost(Model):
    """One clause's part of the time, without that of the definitions and routes that it uses."""

    kind: Kind
    name: str
    """Of the definition, route, action or occasion; for a ban, of what it forbids."""
    rule: str
    file: str
    line: int
    share: float
    """Of all the time, from 0 to 1."""
    uses: float
    """About how often it is worked out, for each decision. For a route, how many places its searches come to."""
    text: str
    advice: str


class Profile(Model):
    decisions: int
    per_second: float
    """Decisions in a second of processor time, when nothing is being measured."""
    costs: tuple[Cost, ...]
    """The largest first."""
    referee: float
    """The share that belongs to no clause."""


class _Finding(NamedTuple):
    kind: Kind
    name: str
    rule: int
    span: Span
    text: str
    """With `{}` for the number of uses."""
    advice: str = ""


def profile(
    book: Rulebook, scenario: str | None = None, *, decisions: int = 1000, seed: int = 0, bot: str = "random"
) -> Profile:
    """Plays the same games twice over, and measures the second time, when the referee has warmed up."""
    start, player, meter = turn_of(book.start(scenario)), TRIAL_BOTS[one_of("bot", bot, list(TRIAL_BOTS))], Meter()
    rules = copy(rules_of(book))
    rules.engine = Engine(rules.program, rules.engine.rules, meter)
    metered = Turn(rules, start.position)
    _play(metered, player, seed, decisions)
    meter.reset()
    played = _play(metered, player, seed, decisions)
    seconds = meter.net_seconds()
    _play(start, player, seed, decisions)
    began = process_time()
    _play(start, player, seed, decisions)
    rate = played / max(process_time() - began, 1e-9)
    total = sum(seconds.values()) or 1.0
    spent = ((key, seconds[key] / total, one.uses / max(played, 1)) for key, one in meter.accounts.items() if key)
    costs = _costs(rules, spent)
    return Profile(decisions=played, per_second=rate, costs=costs, referee=1 - sum(cost.share for cost in costs))


def _play(start: Turn, bot: Bot, seed: int, decisions: int) -> int:
    state, random = State(start), Random(seed)
    for _ in range(decisions if start.actor else 0):
        state = state if state.actor else State(start)
        state = state.apply(bot(state, random))
    return decisions if start.actor else 0


def _costs(rules: CompiledRules, spent: Iterable[tuple[Clause, float, float]]) -> tuple[Cost, ...]:
    """One line of a rulebook may be several clauses, such as a ban on two actions. They are added together."""
    adviser, groups = _Adviser(rules), defaultdict[object, list[tuple[_Finding, float, float]]](list)
    for clause, share, uses in sorted(spent, key=lambda one: -one[1]):
        if (found := adviser.finding(clause, uses)).rule >= 0:
            found = adviser.with_origin(found, clause)
            name = "" if isinstance(clause, Guard) else found.name
            groups[found.kind, name, found.span.key].append((found, share, uses))
    costs = []
    for group in groups.values():
        (found, *_), shares, uses_of_each = zip(*group, strict=True)
        uses = sum(uses_of_each)
        cost = Cost(
            kind=found.kind,
            name=found.name,
            rule=rules.program.rules[found.rule].label,
            file=rules.sources.path(found.span.file),
            line=found.span.line,
            share=sum(shares),
            uses=uses,
            text=found.text.replace("{}", f"{uses:,.0f}" if uses >= 10 else f"{uses:.2g}"),
            advice=found.advice,
        )
        costs.append(cost)
    return tuple(sorted(costs, key=lambda cost: -cost.share))


class _Adviser:
    def __init__(self, rules: CompiledRules) -> None:
        self.program = program = rules.program
        self.reads: DependencyAnalysis = rules.engine.fast.reads
        self.bans = {ban.guard.span.key: (action, ban) for action in program.actions.values() for ban in action.bans}
        self.steps = {one.span.key: r for r in program.routes.values() for one in (*r.step_bans, *r.stops)}

    def finding(self, clause: Clause, uses: float) -> _Finding:
        match clause:
            case Guard():
                return self._guard(clause, uses)
            case Formula():
                text = f"`{clause.name}` is asked for {{}} times a decision."
                return _Finding("definition", clause.name, clause.rule, clause.base.span, text, self._formula(clause))
            case Route():
                text = f"Searches along `{clause.name}` come to {{}} places a decision."
                return _Finding("route", clause.name, clause.rule, clause.start.span, text, _route(clause))
            case Action():
                text = f"A legal `{clause.name}` is searched for {{}} times a decision."
                span = self._span(self.program.blocks[clause.block])
                span = next((one.domain.span for one in clause.parameters if one.domain), span)
                return _Finding("action", clause.name, clause.rule, span, text, _action(clause))
            case Block():
                rule = next((one for one in (clause.rule, *(step.rule for step in clause.code)) if one >= 0), -1)
                text = f"The statements of {clause.title or clause.names[0]}, with its `before` and `after` handlers."
                advice = "Use a `for` on no more than it must visit, and `after` the narrowest occasion that will do."
                return _Finding("statements", clause.names[0], rule, self._span(clause), text, advice)
            case _:
                assert_never(clause)

    def with_origin(self, found: _Finding, clause: Clause) -> _Finding:
        """Says where a mechanic's clause is written. There is no advice on the library's, which cannot be changed."""
        written = found.span.written
        if written.layer == LIBRARY:
            where = written.file.removesuffix(".kw")
            if added := [self.program.rules[rule].label for rule in _added_to(clause)]:
                advice = f"Your part in it is in {'rule' if len(added) == 1 else 'rules'} {listed(added)}."
                return found._replace(text=f"{found.text} It is the library's, in {where}.", advice=advice)
            text = f"{found.text} This cost is the library's own, in {where}."
            return found._replace(text=text, advice="There is no line of yours to change.")
        if found.span.origin:
            return found._replace(advice=f"It comes from the mechanic at {written.file}:{written.line}. {found.advice}")
        return found

    def _span(self, block: Block) -> Span:
        own = (step.span for step in block.code if step.rule == block.rule)
        return next(own, block.code[0].span if block.code else self.program.rules[block.rule].span)

    def _guard(self, guard: Guard, uses: float) -> _Finding:
        kind: Kind = "ban"
        if found := self.bans.get(guard.span.key):
            name, what, advice = found[0].name, f"This ban on `{found[0].name}`", _ban(*found, uses)
        elif route := self.steps.get(guard.span.key):
            name, what = route.name, f"This rule about the steps of `{route.name}`"
            advice = "Begin it with `to in SET`, so that steps into other places are not tested at all."
        else:
            kind, name, what = "condition", "", "This condition"
            advice = "Put first the part of it that is quickest, and most often false."
        return _Finding(kind, name, guard.rule, guard.span, f"{what} is tested {{}} times a decision.", advice)

    def _formula(self, formula: Formula) -> str:
        reads = self.reads.of_declaration(formula)
        if reads.stack:
            return (
                "It speaks of what is under way or has been done, so its answer is forgotten after every statement. "
                "Move the slow part into a definition that speaks only of the board and the pieces."
            )
        if PLACES in reads.columns:
            return (
                "It is worked out again whenever a piece moves. Have it look at fewer pieces or places, "
                "such as `hex.units` in place of a whole army, or move the part about the map into a definition."
            )
        return "Its answers are remembered until a state that it reads changes, so ask it about fewer things."


def _added_to(clause: Clause) -> list[int]:
    """The rules whose own modifiers or handlers are timed as part of a clause."""
    parts: Iterable[Guard | Instruction] = ()
    if isinstance(clause, Formula):
        parts = (part for part in expressions_of(clause) if isinstance(part, Guard))
    elif isinstance(clause, Block):
        parts = clause.code
    return sorted({part.rule for part in parts if part.rule >= 0 and part.span.written.layer != LIBRARY})


def _ban(action: Action, ban: Ban, uses: float) -> str:
    if ban.stage < 0 or uses < _OFTEN:
        return "Put it after the quicker bans, and put first the part of it that is most often false."
    parameter = action.parameters[ban.stage]
    if parameter.mode is Mode.SET and ban.timing == Timing.CLOSED:
        return (
            f"It can be tested only on each whole set of `{parameter.name}`, and there are many sets. If some members "
            f"can never be part of a legal set, say so too: `forbid {action.name} with {parameter.type.member} when …`."
        )
    if parameter.mode is Mode.PATH:
        return "It is tested on each path that is found. A ban on the route's steps would save the searching."
    earlier = [f"`{one.name}`" for one in action.parameters[: ban.stage] if one.name in free_names(ban.guard)]
    again = f", and again for each choice of {listed(earlier)}" if earlier else ""
    return f"It is tested on each candidate for `{parameter.name}`{again}. List fewer of them after its `in`."


def _route(route: Route) -> str:
    if route.budget or route.length:
        return "Ask for it less often, by testing quicker conditions first, or shorten its `within`."
    return "It has no `within`, so a search may cover the whole map. Give it one if the rules have a limit."


def _action(action: Action) -> str:
    if action.preferences:
        return "Because of its `prefer`, every legal instance is listed each time. Keep them few."
    if not (names := [f"`{one.name}`" for one in action.parameters if one.domain]):
        return "Offer it only when it can be taken, with a `when` on the offer."
    return f"List fewer candidates for {listed(names, 'or')} after `in`, or offer it only `when` it can be taken."
