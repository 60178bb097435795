"""Puts a battle together from what has happened in it and from what is foreseen."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from kwdsl.referee import ahead
from kwdsl.referee.forecast.assumptions import TooManyBranches
from kwdsl.referee.forecast.branches import Branch, Branches, Taken
from kwdsl.referee.forecast.modifiers import modifiers_by_hole
from kwdsl.referee.forecast.results import Modifier, Odds
from kwdsl.referee.forecast.table import Table
from kwdsl.referee.odds import admitted, unknown
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions import battles
from kwdsl_interpreter.actions.decisions import Answer, LegalAction
from kwdsl_interpreter.english import capitalised, listed
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.instructions import Chance, Store
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.ir.wording import Hole
from kwdsl_interpreter.results import Line
from kwdsl_interpreter.views.log import words_across
from kwdsl_interpreter.views.wording import Narrator

from .course import Course, Moment, Past, course_at, frames_of, is_within
from .forces import Forces, fullest
from .lookup import lookup, may_use_table
from .results import Battle, Lookup
from .retelling import Result, Retelling, Said


class _Foreseen(NamedTuple):
    """What is to come, if nobody adds anything."""

    moments: Sequence[Moment] = ()
    """Those before the first die."""
    lines: Sequence[Taken] = ()
    """Those that no die changes."""
    table: Lookup | None = None
    odds: Callable[[Sequence[Modifier]], Odds | None] = lambda _: None
    """It is given the modifiers of the heading."""


def battle(turn: Turn, action: str | None, viewer: str | None, past: Past | None, *, odds: bool) -> Battle | None:
    """The battle under way or just over; or that which an action would start or bear on."""
    program = turn.rules.program
    with turn.rules.running:
        if action is None:
            course = course_at(program, turn.position, past)
            return _Report(turn, viewer, course, None, "").made(odds=odds) if course else None
        action = " ".join(action.split())
        answer = admitted(turn, action, viewer)
        found = battles.battle_of(program, turn.position, answer)
        if found is None:
            return _declared(turn, action, viewer, odds=odds)
        course = Course(found, [], [])
        if found.depth < len(turn.position.stack):
            course = course_at(program, turn.position, past, or_ended=False) or course
        return _Report(turn, viewer, course, answer, action).made(odds=odds)


def _declared(turn: Turn, action: str, viewer: str | None, *, odds: bool) -> Battle | None:
    """The battle that an action declares, and that a later one fights."""
    then = ahead.declared(turn, action, viewer)
    found = then and battle(then.turn, then.action, then.viewer, None, odds=odds)
    if then and found and found.odds:
        return found.model_copy(update={"odds": found.odds.model_copy(update={"ahead": then.caption})})
    return found


class _Report:
    """What is foreseen is told from what the viewer knows now, even if the battle would reveal more."""

    def __init__(self, turn: Turn, viewer: str | None, course: Course, answer: Answer | None, action: str) -> None:
        self._turn, self._viewer, self._course, self._answer, self._action = turn, viewer, course, answer, action
        self._engine, self._program, self._battle = turn.rules.engine, turn.rules.program, course.battle
        self._narrator = Narrator(self._engine, turn.words(viewer))
        self._retelling = Retelling(self._engine, viewer, course)
        if course.moments:
            self._block = frames_of(self._battle, course.moments[0].position)[0].block
        else:
            assert isinstance(answer, LegalAction)
            self._block = self._program.actions[answer.offer.action].block

    def made(self, *, odds: bool) -> Battle:
        retelling = self._retelling
        foreseen = _Foreseen() if retelling.is_decided else self._foreseen(odds=odds)
        before, after = retelling.lines()
        heading = [self._as_told(said) for said in self._ranked(before)]
        told = {said.taken.told.remark for said in before}
        certain = [one for one in foreseen.lines if any(isinstance(step, Chance) for step, _, _ in one.past)]
        to_come = (one for one in foreseen.lines if one.told.remark not in told and one not in certain)
        heading += map(self._as_foreseen, to_come)
        certain += (said.taken for said in self._ranked(after))
        modifiers = tuple(_distinct(modifier for _, found in heading for modifier in found))
        result = retelling.result() if retelling.is_decided else Result(table=foreseen.table)
        forces, moment = self._forces(foreseen)
        named = self._turn.position if moment.history is None else moment.position
        words = words_across(self._engine, named, named, self._viewer, forces.pieces)
        places = forces.places()
        return Battle(
            title=forces.title() + (f" at {listed(places)}" if places else ""),
            over=self._course.is_over,
            places=places,
            sides=forces.sides(words),
            heading=tuple(dict.fromkeys(line for line, _ in heading)),
            modifiers=modifiers,
            table=result.table,
            dice=tuple(retelling.dice()),
            result=result.text,
            meaning=result.meaning,
            consequences=tuple(dict.fromkeys(capitalised(one.told.text) for one in certain)),
            story=tuple(retelling.story()),
            decided=retelling.is_decided,
            odds=foreseen.odds(modifiers),
        )

    def _ranked(self, lines: Iterable[Said]) -> list[Said]:
        return sorted(lines, key=lambda said: self._program.remarks.index(said.taken.told.remark))

    def _foreseen(self, *, odds: bool) -> _Foreseen:
        """Dice are followed only for the odds, or to find the table."""
        of, position = self._battle.result, self._turn.position
        result = self._turn.rules.question(of) if of else None
        has_table = may_use_table(self._program, self._battle, self._block)
        tree = Branches(self._narrator, position, self._battle, result, rolls=odds or has_table)
        try:
            branches = tree.followed(self._answer, ())
        except Secret as secret:
            hidden = unknown(self._engine, self._action, of, secret) if odds else None
            return _Foreseen(self._before_dice(tree.latest), odds=lambda _: hidden)
        except (TooManyBranches, RecursionError):
            return _Foreseen(self._before_dice(tree.latest))
        table = Table(self._narrator, position, branches, result.type if result else None, tree.fixings)
        return _Foreseen(
            self._before_dice(branches[0]),
            table.heading,
            lookup(self._engine, tree.fixings),
            lambda modifiers: table.odds(self._action, of, self._viewer, modifiers) if odds else None,
        )

    def _before_dice(self, branch: Branch) -> list[Moment]:
        positions = (position for one in branch.before_dice for position in (one.before, one.after))
        return [Moment(position) for position in positions if is_within(self._program, self._battle, position)]

    def _forces(self, foreseen: _Foreseen) -> tuple[Forces, Moment]:
        moments = self._retelling.opening or self._course.moments
        if self._answer:
            moments = [*moments, *foreseen.moments]
        if not moments:  # A secret stopped the action before anything happened.
            assert isinstance(self._answer, LegalAction)
            moments = [Moment(self._engine.machine.opened(self._turn.position, self._block, self._answer.env))]
        moment = fullest(self._program, self._battle, moments)
        narrator = self._retelling.narrator(moment) if moment.history else self._narrator
        return Forces(narrator, self._battle, moment.position), moment

    def _as_told(self, said: Said) -> tuple[Line, list[Modifier]]:
        return self._line(said, lambda hole, _: said.narrator.question(hole, said.taken.told.env))

    def _as_foreseen(self, taken: Taken) -> tuple[Line, list[Modifier]]:
        """A figure can be asked about only if it has that value already. Otherwise the action is the question."""

        def question(hole: Hole, value: object) -> str:
            for one in (hole, *_sources(hole, taken)) if self._course.moments else ():
                with suppress(Secret, Fault):
                    if self._narrator.evaluator.value(one.expr, self._turn.position, taken.told.env) == value:
                        return self._narrator.question(one, taken.told.env)
            return self._action

        return self._line(Said(taken, self._narrator, Moment(taken.position)), question)

    def _line(self, said: Said, question: Callable[[Hole, object], str]) -> tuple[Line, list[Modifier]]:
        told, questions, modifiers = said.taken.told, list[str](), list[Modifier]()
        by_hole = modifiers_by_hole(said.narrator, self._viewer, said.taken, said.moment.history)
        for hole, value, found in zip(told.holes, told.values, by_hole, strict=True):
            if isinstance(hole.expr, x.Local | x.Const) or hole.expr.type.form not in (Form.NUMBER, Form.COLUMN):
                continue
            questions.append(question(hole, value))
            modifiers += (one.model_copy(update={"question": questions[-1]}) for one in found)
        return Line(text=capitalised(told.text), questions=tuple(dict.fromkeys(filter(None, questions)))), modifiers


def _sources(hole: Hole, taken: Taken) -> Iterator[Hole]:
    """For a field that is still to be fixed, the named value that it will be fixed from."""
    for step, _, _ in taken.past if isinstance(hole.expr, x.Field) else ():
        if isinstance(step, Store) and isinstance(step.into, x.Field) and step.into.key == hole.source:
            if isinstance(step.value, x.Call) and not step.value.args:
                yield Hole(step.value, step.value.formula)


def _distinct(modifiers: Iterable[Modifier]) -> Iterator[Modifier]:
    """One that lies behind two figures, such as the shift and the column, is given with the first."""
    found: dict[Modifier, Modifier] = {}
    for one in modifiers:
        found.setdefault(one.model_copy(update={"question": ""}), one)
    yield from found.values()
