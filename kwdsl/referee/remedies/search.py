"""Tries changes, alone and then in small sets, until a goal is met. Its limit is a count of work, never the clock."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from typing import assert_never

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.supposing import supposed
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir.program import PLACES

from . import changes, plays, schedule
from .changes import Change, Cost
from .goals import Goal
from .leads import Arrive, Assign, Lead, Outlast, Perform, Relocate, Remove, Scene, Stretch
from .obstacles import Obstacles

Plan = tuple[Change, ...]
TRIAL, TRACING = 1, 4
"""The work of supposing one plan, and of finding what still stands in its way."""
_WORK = 120
_LONGEST = 5
_LEADS = 16
"""The most leads that are followed from one position."""
_WAYS = 6


def suppositions(plan: Plan) -> tuple[str, ...]:
    return tuple(text for change in ordered(plan) for text in change.suppose)


def ordered(plan: Plan) -> Plan:
    return tuple(sorted(plan, key=lambda change: change.is_late))


def cost_of(plan: Plan) -> int:
    return sum(change.cost for change in plan)


def _topics(plan: Plan) -> frozenset[object]:
    return frozenset(change.topic for change in plan)


class Search:
    """Several goals may be sought in turn, and share one limit. Every method is called within `turn.rules.running`."""

    def __init__(self, turn: Turn, viewer: str | None, scene: Scene) -> None:
        self.turn, self.viewer, self.scene = turn, viewer, scene
        self.work, self.is_cut_short = 0, False
        self._turns: dict[object, Turn | None] = {}

    def may_spend(self, work: int, limit: int = _WORK) -> bool:
        if self.work + work > limit:
            self.is_cut_short = True
            return False
        self.work += work
        return True

    def after(self, plan: Plan) -> Turn | None:
        """None if the plan cannot be carried out, or would break what must always hold."""
        settings = tuple(change.setting for change in plan if change.setting)
        if (key := (settings, suppositions(plan))) not in self._turns:
            position, self._turns[key] = self.turn.position, None
            for setting in settings:
                position = position.with_column(*setting)
            with suppress(UsageError, IllegalAction, RulebookError, Fault):
                found = supposed(Turn(self.turn.rules, position), suppositions(plan), self.viewer, force=False)
                self._turns[key] = found.turn
        return self._turns[key]

    def meets(self, goal: Goal, plan: Plan) -> bool:
        turn = self.after(plan)
        try:
            return turn is not None and goal.is_met(turn, next((one.stretch for one in plan if one.stretch), None))
        except (UsageError, RulebookError, Fault):
            return False

    def plans(
        self, goal: Goal, start: Plan = (), most: int = _WAYS, worst: Cost = Cost.BOOKKEEPING, work: int = _WORK
    ) -> list[Plan]:
        """The best few that go on from `start`, with no change that costs more than `worst`.

        Each change is tried as soon as it is thought of. What to go on from is the plan that is cheapest, and strays
        least from the first lead at each step, so that a long way is found even where there are many short dead ends.
        """
        found: list[Plan] = []
        order, seen, limit = count(), {frozenset(start)}, min(_WORK, self.work + work)
        queue: list[tuple[int, int, Plan]] = [(0, next(order), start)]
        while queue and len(found) < most:
            strayed, _, plan = heappop(queue)
            if found and len(plan) > min(map(len, found)):
                continue
            if any(_topics(one) <= _topics(plan) for one in found):
                continue
            if not self.may_spend(TRACING, limit):
                break
            for rank, change in enumerate(one for one in self._changes(goal, plan, worst) if one not in plan):
                longer = (*plan, change)
                if frozenset(longer) in seen or any(_topics(one) <= _topics(longer) for one in found):
                    continue
                if not self.may_spend(TRIAL, limit):
                    break
                seen.add(frozenset(longer))
                if self.meets(goal, longer):
                    found.append(self._trimmed(goal, longer, start))
                elif self.after(longer) and not change.stretch:
                    if len(longer) - len(start) < _LONGEST:
                        heappush(queue, (strayed + rank + change.cost, next(order), longer))
                    else:
                        self.is_cut_short = True
        return _best([self._by_play(goal, plan) for plan in found])[:most]

    def _trimmed(self, goal: Goal, plan: Plan, start: Plan) -> Plan:
        """Without the changes that a later one has made needless."""
        for change in plan[len(start) : -1]:
            shorter = tuple(one for one in plan if one is not change)
            plan = shorter if self.meets(goal, shorter) else plan
        return plan

    def _by_play(self, goal: Goal, plan: Plan) -> Plan:
        """With `done` in place of a last `begin at`, if that does as well."""
        *rest, last = ordered(plan)
        if last.topic == "wait" and last.suppose[0] != "done" and (turn := self.after(tuple(rest))):
            with suppress(UsageError, RulebookError):
                for change in plays.declining(self.scene, turn, lambda later: goal.is_met(later, None)):
                    if self.meets(goal, (*rest, change)):
                        return (*rest, change)
        return plan

    def _changes(self, goal: Goal, plan: Plan, worst: Cost) -> list[Change]:
        turn, tracer = self.after(plan), Obstacles(self.scene)
        if turn is None:
            return []
        leads, found = dict[Lead, None](), list[Change]()
        with suppress(UsageError, RulebookError, Fault):
            for lead in goal.leads(tracer, turn):
                if len(leads) == _LEADS:
                    self.is_cut_short = True
                    break
                leads[lead] = None
        self.is_cut_short |= tracer.is_spent
        for lead in leads:
            with suppress(UsageError, RulebookError, Fault):
                found += self._acting_on(lead, goal, plan, turn, worst)
        # To change one thing twice over would only undo the first change.
        taken = {change.topic for change in plan if change.topic != "wait"}
        found = [change for change in dict.fromkeys(found) if change.cost <= worst and change.topic not in taken]
        return sorted(found, key=lambda change: change.cost)

    def _deeds(self, lead: Relocate | Assign | Perform, plan: Plan, turn: Turn) -> Iterator[Change]:
        """An action may be played before play goes on, or else after."""
        early = self.after(tuple(change for change in plan if not change.is_late))
        found = list(plays.deeds(self.scene, early, lead)) if early else []
        yield from found
        if early is not turn and not found:
            yield from (change._replace(is_late=True) for change in plays.deeds(self.scene, turn, lead))

    def _acting_on(self, lead: Lead, goal: Goal, plan: Plan, turn: Turn, worst: Cost) -> Iterator[Change]:
        scene, position = self.scene, turn.position
        has_waited = any(change.topic == "wait" for change in plan)
        match lead:
            case Remove():
                if position.facts[PLACES][lead.piece] is not None:
                    yield changes.removal(scene, position, lead)
            case Relocate():
                yield from self._deeds(lead, plan, turn)
                yield from changes.placings(scene, position, lead)
            case Assign(attribute, subject, value) if attribute in schedule.counters(scene.program, position):
                if not has_waited:

                    def has_come(moment: schedule.Moment) -> bool:
                        return bool(schedule.counters(scene.program, moment.position).get(attribute) == value)

                    yield from plays.waits(scene, turn, has_come, goal.actions)
            case Assign(attribute, subject, value):
                if attribute.name == "scenario" and not attribute.owner:
                    return
                yield from self._deeds(lead, plan, turn)
                if attribute.until and position.frame(attribute.until):
                    if value == (attribute.values[subject] if attribute.owner else attribute.values):
                        yield from self._acting_on(Outlast(attribute.until), goal, plan, turn, worst)
                change = changes.assignment(scene, position, lead)
                yield change._replace(is_late=bool(attribute.until) and any(one.is_late for one in plan))
            case Perform():
                yield from self._deeds(lead, plan, turn)
            case Outlast(occasion):
                if not has_waited:
                    yield from plays.waits(scene, turn, lambda moment: occasion in moment.ended, goal.actions)
            case Arrive(actions):
                yield from plays.openers(scene, turn, lead)
                yield from (near := list(plays.declining(scene, turn, goal.is_offered)))
                if not (has_waited or near):
                    yield from plays.waits(scene, turn, lambda _: True, actions)
                yield from self._settings(goal, turn)
            case Stretch():
                yield changes.stretching(scene, lead)
            case _:
                assert_never(lead)

    def _settings(self, goal: Goal, turn: Turn) -> Iterator[Change]:
        """For the conditions under which play comes to a decision that offers the action."""
        tracer = Obstacles(self.scene)
        for lead in tracer.withholding(turn.position, goal.actions):
            if isinstance(lead, Assign) and lead.attribute.name in self.scene.program.options:
                yield changes.assignment(self.scene, turn.position, lead)


def _best(plans: Sequence[Plan]) -> list[Plan]:
    """Cheapest first. An edit is left out where a legal action does the same, and bookkeeping where anything does."""

    def aims(plan: Plan) -> frozenset[object]:
        return frozenset(one[1:] if isinstance(one, tuple) and one[0] == "play" else one for one in _topics(plan))

    kept: list[Plan] = []
    for plan in sorted(plans, key=lambda plan: (max(change.cost for change in plan) > Cost.LATER, cost_of(plan))):
        if not any(aims(other) <= aims(plan) for other in kept):
            kept.append(plan)
    return [plan for plan in kept if all(change.cost < Cost.BOOKKEEPING for change in plan)] or kept
