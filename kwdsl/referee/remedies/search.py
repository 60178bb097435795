"""Tries changes, alone and then in small sets, until a goal is met. Its limit is a count of work, never the clock."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count, islice
from typing import assert_never

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.supposing import Lines, supposed
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.errors import Fault

from . import changes, plays, schedule
from .changes import WAIT, Change, Cost
from .goals import Goal
from .leads import Arrive, Assign, Lead, Outlast, Perform, Relocate, Remove, Scene, Stretch
from .obstacles import Obstacles

Plan = tuple[Change, ...]
FAILURES = UsageError, IllegalAction, RulebookError, Fault
"""What may come of asking the rules about a position that play would never reach."""
TRIAL, _TRACING, _ROUTE = 1, 2, 2
"""The work of supposing one plan, of finding what still stands in its way, and of each route that that searches."""
_PHASES = 120
"""A `begin at` follows the sequence from its start. So many phases of that count as one trial."""
_WORK = 80
_LONGEST = 5
_LEADS = 16
"""The most leads that are followed from one position."""
_WAYS = 6
_LEAPS = 2
"""The first may only show which turn is needed, and is then dropped."""


def ordered(plan: Sequence[Change]) -> Plan:
    return tuple(sorted(plan, key=lambda change: change.stage))


def suppositions(plan: Sequence[Change]) -> tuple[str, ...]:
    return tuple(text for change in ordered(plan) for text in change.suppose)


def _topics(plan: Plan) -> frozenset[object]:
    return frozenset(change.topic for change in plan)


def _last_stage(plan: Plan) -> int:
    """The stage of a change that is made after all of a plan, and does not move play on."""
    return (max((change.stage for change in plan), default=0) + 1) // 2 * 2


class Search:
    """Several goals may be sought in turn, and share one limit. Every method is called within `turn.rules.running`."""

    def __init__(self, turn: Turn, viewer: str | None, scene: Scene) -> None:
        self.turn, self.viewer, self.scene = turn, viewer, scene
        self.work, self.is_cut_short = 0, False
        self._turns: dict[object, Turn | None] = {}
        self._lines, self._leap_work = Lines(), schedule.phases_gone(turn) // _PHASES
        self.fell_short: list[Plan] = []
        """The plans that were added to, most promising first."""

    def may_spend(self, work: int) -> bool:
        if self.work + work > _WORK:
            self.is_cut_short = True
            return False
        self.work += work
        return True

    def after(self, plan: Sequence[Change]) -> Turn | None:
        """None if the plan cannot be carried out, or would break an invariant. A stretch is left to the goal."""
        settings = tuple(change.setting for change in plan if change.setting)
        texts = suppositions([change for change in plan if not change.stretch])
        if (key := (settings, texts)) not in self._turns:
            position, self._turns[key] = self.turn.position, None
            for setting in settings:
                position = position.with_column(*setting)
            with suppress(*FAILURES):
                start = Turn(self.turn.rules, position)
                self._turns[key] = supposed(start, texts, self.viewer, force=False, lines=self._lines).turn
        return self._turns[key]

    def meets(self, goal: Goal, plan: Plan) -> bool:
        turn = self.after(plan)
        with suppress(*FAILURES):
            return turn is not None and goal.is_met(turn, next((one.stretch for one in plan if one.stretch), None))
        return False

    def plans(
        self, goal: Goal, start: Plan = (), most: int = _WAYS, worst: Cost = Cost.FAR_FETCHED, longest: int = _LONGEST
    ) -> list[Plan]:
        """The best few that add to `start` no more than `longest` changes, of which none costs more than `worst`.

        Each change is tried as soon as it is thought of. The plan that is added to next is the one that is cheapest and
        strays least from the first lead at each step, so a long way is found even among many short dead ends.
        """
        found: list[Plan] = []
        order, seen = count(), set[frozenset[str]]()
        queue: list[tuple[int, int, Plan]] = [(0, next(order), start)]
        while queue and len(_best(found)) < most:
            strayed, _, plan = heappop(queue)
            if _is_outdone(plan, found):
                continue
            if not self.may_spend(_TRACING):
                break
            self.fell_short += [plan] if plan else []
            for rank, change in enumerate(self._changes(goal, plan, worst)):
                longer = (*plan, change)
                key = frozenset(f"{one.stage} {one.suppose or one.text}" for one in longer)
                if key in seen or any(_topics(one) <= _topics(longer) for one in found):
                    continue
                if not self.may_spend(TRIAL + self._leap_work * sum(one.is_leap for one in longer)):
                    break
                seen.add(key)
                if self.meets(goal, longer):
                    found.append(self._trimmed(goal, longer, start))
                elif self.after(longer) and not change.stretch:
                    if len(longer) - len(start) < longest:
                        heappush(queue, (strayed + rank + change.cost, next(order), longer))
                    else:
                        self.is_cut_short |= longest == _LONGEST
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
        if last.is_leap and (turn := self.after(rest)):
            with suppress(*FAILURES):
                now = schedule.counters(self.scene.program, self.turn.position)
                for change in plays.declining(self.scene, turn, now, lambda later: goal.is_met(later, None), dice=0):
                    return (*rest, change._replace(stage=last.stage))
        return plan

    def _changes(self, goal: Goal, plan: Plan, worst: Cost) -> list[Change]:
        """Cheapest first. None has the topic of one in the plan, since that would only undo it."""
        turn, tracer = self.after(plan), Obstacles(self.scene)
        if turn is None:
            return []
        leads, found = dict[Lead, None](), dict[tuple[object, ...], Change]()
        with suppress(*FAILURES):
            for lead in goal.leads(tracer, turn):
                if len(leads) == _LEADS:
                    self.is_cut_short = True
                    break
                leads[lead] = None
        self.is_cut_short |= tracer.is_spent
        self.work += _ROUTE * tracer.searches
        taken = _topics(plan) - {WAIT}
        for lead in leads:
            with suppress(*FAILURES):
                for change in self._acting_on(lead, goal, plan, turn):
                    if change.cost <= worst and change.topic not in taken:
                        meant = change._replace(purpose=tracer.purposes.get(lead), line=tracer.lines.get(lead))
                        found.setdefault((change.suppose, change.text), meant)
        return sorted(found.values(), key=lambda change: change.cost)

    def _acting_on(self, lead: Lead, goal: Goal, plan: Plan, turn: Turn) -> Iterator[Change]:
        scene, position = self.scene, turn.position
        match lead:
            case Remove():
                yield changes.removal(scene, position, lead)
            case Relocate():
                yield from self._deeds(lead, plan)
                yield from islice(
                    (one for one in changes.placings(scene, position, lead) if self.after((*plan, one))), 2
                )
            case Assign():
                yield from self._assigning(lead, goal, plan, turn)
            case Perform():
                yield from self._deeds(lead, plan)
            case Outlast(occasion):
                yield from self._onward(goal, plan, turn, plays.outside(turn, occasion), lambda m: occasion in m.ended)
            case Arrive():
                yield from self._arriving(lead, goal, plan, turn)
            case Stretch():
                yield changes.stretching(scene, lead)
            case _:
                assert_never(lead)

    def _arriving(self, lead: Arrive, goal: Goal, plan: Plan, turn: Turn) -> Iterator[Change]:
        """A choice that is forced is made before play is taken any further."""
        scene, pending = self.scene, turn.pending
        openers = [change._replace(stage=_last_stage(plan) + 1) for change in plays.openers(scene, turn, lead)]
        yield from openers
        if not (openers and isinstance(pending, Prompt) and pending.decide.must and turn.phase == self.turn.phase):
            yield from self._onward(goal, plan, turn, lambda at: plays.is_near(scene, at, lead.actions), lambda _: True)
        for setting in Obstacles(scene).withholding(turn.position, lead.actions):
            if isinstance(setting, Assign) and setting.attribute.name in scene.program.options:
                yield changes.assignment(scene, turn.position, setting)

    def _assigning(self, lead: Assign, goal: Goal, plan: Plan, turn: Turn) -> Iterator[Change]:
        """A state that the sequence of play counts or resets is changed by waiting."""
        (attribute, subject, value), program = lead, self.scene.program
        if attribute in schedule.counters(program, turn.position):

            def has_come(moment: schedule.Moment) -> bool:
                return bool(schedule.counters(program, moment.position).get(attribute) == value)

            yield from self._onward(goal, plan, turn, None, has_come)
        elif changes.is_settable(self.scene, lead):
            yield from self._deeds(lead, plan)
            is_reset = value == (attribute.values[subject] if attribute.owner else attribute.values)
            if attribute.until and (is_reset or plays.outside(turn, attribute.until)):
                yield from self._acting_on(Outlast(attribute.until), goal, plan, turn)
            change = changes.assignment(self.scene, turn.position, lead)
            yield change._replace(stage=_last_stage(plan) if attribute.until else 0)

    def _deeds(self, lead: Relocate | Assign | Perform, plan: Plan) -> list[Change]:
        """At the first stage of the plan where there is an action for it. One that must be done must be done last."""
        stages = range(0, _last_stage(plan) + 1, 2)
        for stage in stages[-1:] if isinstance(lead, Perform) else stages:
            turn = self.after([change for change in plan if change.stage <= stage])
            if found := list(plays.deeds(self.scene, turn, lead)) if turn else []:
                return [change._replace(stage=stage) for change in found]
        return []

    def _onward(
        self,
        goal: Goal,
        plan: Plan,
        turn: Turn,
        has_arrived: Callable[[Turn], bool] | None,
        suits: Callable[[schedule.Moment], bool],
    ) -> Iterator[Change]:
        """Going on by `done` if that arrives, or else by `begin at` to a phase that suits."""
        now, leaps = schedule.counters(self.scene.program, self.turn.position), sum(one.is_leap for one in plan)
        found = list(plays.declining(self.scene, turn, now, has_arrived)) if has_arrived else []
        if leaps:  # The phase has been named already.
            found = [change._replace(text="") for change in found]
        if not found and leaps < _LEAPS:
            self.work += TRIAL
            found = list(plays.leaps(self.scene, turn, now, suits, goal.actions))
        return (change._replace(stage=_last_stage(plan) + 1) for change in found)


def _is_outdone(plan: Plan, found: Sequence[Plan]) -> bool:
    """Whether whatever might be added to a plan would be a poorer way than one that is known."""

    def size(changes: Plan) -> int:
        return sum(change.cost for change in changes)

    is_long = any(len(plan) > len(one) and size(plan) >= size(one) for one in found)
    is_far_fetched = any(change.cost == Cost.FAR_FETCHED for change in plan)
    return is_long or (is_far_fetched and bool(found)) or any(_topics(one) <= _topics(plan) for one in found)


def _best(plans: Sequence[Plan]) -> list[Plan]:
    """Those that come about by play first. An edit is left out where a legal action does the same."""

    def aims(plan: Plan) -> frozenset[object]:
        return frozenset(change.aim or change.topic for change in plan)

    def rank(plan: Plan) -> tuple[bool, int]:
        return max(change.cost for change in plan) > Cost.LATER, sum(change.cost for change in plan)

    kept: list[Plan] = []
    for plan in sorted(plans, key=rank):
        if not any(aims(other) <= aims(plan) for other in kept):
            kept.append(plan)
    return [plan for plan in kept if all(change.cost < Cost.FAR_FETCHED for change in plan)] or kept
