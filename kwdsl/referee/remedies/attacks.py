"""What would make a legal attack better: the pieces that can join it, the options inside it, and other changes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.legal import Drafting
from kwdsl_interpreter.actions.notation import Reading
from kwdsl_interpreter.english import capitalised, listed, number_text
from kwdsl_interpreter.explain.outlines import Outline
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.types import Form, Value

from .changes import WAIT, Change, Cost
from .goals import Goal, Legal, reading_of
from .leads import Lead, Stretch
from .obstacles import Obstacles
from .results import Remedies, Way
from .search import FAILURES, TRIAL, Plan, Search, suppositions
from .strength import Strength, strength
from .wording import clauses, modifier_changes

_NEAREST, _OPTIONS, _SETS = 8, 8, 8
"""The most pieces that are tried as joiners, answers that are tried at one decision, and sets of those."""
_SHOWN = 8
_AMOUNT = re.compile(r"\d\d?")
_IN_BATTLE = 99
"""A stage that is later than any other."""


class Addition(NamedTuple):
    """Pieces that join after a `plan`, and `options` that are then taken inside the battle."""

    plan: Plan = ()
    pieces: tuple[int, ...] = ()
    options: tuple[str, ...] = ()


class Tried(NamedTuple):
    addition: Addition
    way: Way
    strength: Strength


class Stronger(Goal):
    def __init__(self, text: str, viewer: str | None, rank: int) -> None:
        self.text, self.viewer, self.rank = text, viewer, rank

    def is_met(self, turn: Turn, stretch: Stretch | None) -> bool:
        found = strength(turn, self.text, self.viewer)
        return found is not None and found.hidden_by is None and found.rank > self.rank

    def leads(self, tracer: Obstacles, turn: Turn) -> Iterator[Lead]:
        if found := strength(turn, self.text, self.viewer):
            tracer.fixed = found.fixed
            yield from tracer.leads(*found.deciding, lambda rank: -rank)


class Attack:
    """`text` is legal after the `start` plan, which is empty unless the attack belongs to a later phase."""

    def __init__(self, search: Search, text: str, said: Reading | None, start: Plan, now: Strength) -> None:
        self.search, self.scene, self.viewer = search, search.scene, search.viewer
        self.text, self.said, self.start, self.now = text, said, start, now
        parameters = said.action.parameters if said else ()
        sets = (at for at, one in enumerate(parameters) if one.mode is Mode.SET and one.type.member.form is Form.PIECE)
        self.slot = next(sets, None)

    def remedies(self, opening: str) -> Remedies:
        now, rules = self.now, self.scene.engine.rules
        singles = list(filter(None, map(self._tried, [*self._joiners(), *self._options()])))
        if now.hidden_by is not None:
            summary = f"{opening} Its odds are unknown: they rest on what rule {rules[now.hidden_by].label} hides."
            summary += " These can be added to it:" if singles else " Nothing was found to add to it."
            return self._reply(summary, [one.way for one in singles])
        summary = f"{opening} {_heading(now)}".strip()
        headings = self.scene.program.tables[now.column.table].columns.headings if now.column else ()
        if now.column and now.rank == len(headings) - 1:
            return self._reply(f"{summary} That is the last column of the table.", [])
        gains = [one for one in singles if (one.strength.rank, one.strength.key) > (now.rank, now.key)]
        gains = list({_likeness(one): one for one in reversed(gains)}.values())[::-1]
        gains.sort(key=lambda one: (-one.strength.rank, -one.strength.key))
        enough = [one for one in gains if one.strength.rank > now.rank]
        short = [one for one in gains if one.strength.rank == now.rank]
        ways = [one.way for one in (*enough[:_SHOWN], *islice(self._together(short), 2))]
        stronger = Stronger(self.text, self.viewer, now.rank)
        plans = self.search.plans(stronger, self.start, 3, Cost.OTHERWISE, longest=1)
        ways += (one.way for plan in plans if (one := self._tried(Addition(plan), is_free=True)))
        goal = f"the {headings[now.rank + 1]} column or better" if now.column else "better odds"
        summary += f" It would have {goal} if:" if ways else f" No way was found to give it {goal}."
        ways += (
            one.way.model_copy(update={"text": f"Not enough by itself: {_lowered(one.way.text)}"})
            for one in short[:_SHOWN]
        )
        return self._reply(summary, ways)

    def _reply(self, summary: str, ways: Sequence[Way]) -> Remedies:
        return Remedies(question="", summary=summary, ways=tuple(ways), cut_short=self.search.is_cut_short)

    def _with(self, pieces: Sequence[int]) -> str:
        """The attack's text, with more pieces."""
        if not pieces or self.said is None or self.slot is None:
            return self.text
        action, scene = self.said.action, self.scene
        given: dict[int, tuple[Value, ...]] = {
            at: (value,) for at, value in enumerate(self.said.values) if value is not None
        }
        given[self.slot] = (
            *scene.words.visibility.ordered(self.said.values[self.slot], action.parameters[self.slot].type),
            *pieces,
        )
        return Outline(Drafting(scene.engine.fast, self.search.turn.position, action, scene.side), given).text(
            scene.words, {}
        )

    def _bringing(self, pieces: Sequence[int], start: Plan) -> Plan | None:
        """The moves, if any are needed, after which the pieces may join."""
        text = self._with(pieces)
        if (said := reading_of(self.search.turn, text, self.viewer)) is None:
            return None
        goal = Legal(text, said, self.viewer, self.scene.side)
        if self.search.meets(goal, start):
            return start
        if not self.start:
            return None
        return next(iter(self.search.plans(goal, start, 1, Cost.PLAY, longest=1)), None)

    def _joiners(self) -> Iterator[Addition]:
        if self.said is None or self.slot is None:
            return
        scene, position, type_ = self.scene, self.search.turn.position, self.said.action.parameters[self.slot].type
        others = frozenset(scene.program.pieces_of(type_.member.name)) - self.said.values[self.slot]
        own = (p for p in others if not scene.is_enemy(p, position) and scene.hex_of(p, position) is not None)
        nearest = scene.nearest(frozenset(own), type_, position)
        plan = None
        for piece in nearest[: _NEAREST if self.start else _NEAREST * 3]:
            if (plan := self._bringing([piece], self.start)) is not None:
                yield Addition(plan, (piece,))
        self.search.is_cut_short |= plan is not None and len(nearest) > _NEAREST

    def _options(self) -> Iterator[Addition]:
        """Each answer that the side could give in place of declining, before the dice."""
        for _, turn in self.now.pauses:
            if isinstance(prompt := turn.pending, Prompt) and prompt.actor == self.scene.side:
                for offer in (offer for offer in prompt.offers if not offer.is_free):
                    answers = list(islice(prompt.instances(offer), _OPTIONS + 1))
                    self.search.is_cut_short |= len(answers) > _OPTIONS
                    yield from (
                        Addition(self.start, (), (turn.text(one, self.scene.words),)) for one in answers[:_OPTIONS]
                    )

    def _together(self, short: Sequence[Tried]) -> Iterator[Tried]:
        """Pairs of the additions that fall short; failing those, as many of the largest as it takes."""
        is_found = False
        for pair in islice(combinations(short, 2), _SETS):
            if (both := self._combined(pair)) and both.strength.rank > self.now.rank:
                is_found = True
                yield both
        taken = list(short[:1])
        for one in () if is_found or len(short) < 3 else short[1:]:
            if more := self._combined([*taken, one]):
                taken.append(one)
                if more.strength.rank > self.now.rank:
                    yield more
                    return

    def _combined(self, parts: Sequence[Tried]) -> Tried | None:
        """Each piece is brought up in turn, since one may fill the hex that another would have gone to."""
        plan, pieces = self.start, tuple(piece for one in parts for piece in one.addition.pieces)
        for count in range(1, len(pieces) + 1):
            if (longer := self._bringing(pieces[:count], plan)) is None:
                return None
            plan = longer
        return self._tried(Addition(plan, pieces, tuple(text for one in parts for text in one.addition.options)))

    def _tried(self, addition: Addition, *, is_free: bool = False) -> Tried | None:
        if is_free or self.search.may_spend(TRIAL):
            with suppress(*FAILURES):
                return self._played(addition)
        return None

    def _played(self, addition: Addition) -> Tried | None:
        """The last option is the way's action, and all that leads up to it is supposed."""
        plan, action, left = addition.plan, self._with(addition.pieces), list(addition.options)
        turn = self.search.after(plan)
        found = turn and strength(turn, action, self.viewer)
        while found and left:
            pauses = ((texts, at, one) for texts, at in found.pauses for one in left if self._may_choose(at, one))
            if (pause := next(pauses, None)) is None:
                return None
            texts, turn, action = pause
            left.remove(action)
            plan = (*plan, Change("", texts, Cost.PLAY, "battle", stage=_IN_BATTLE))
            found = strength(turn, action, self.viewer)
        if not found:
            return None
        gain = self._gain(found) if addition.pieces or addition.options else ""
        text = f"{capitalised(self._worded(addition))}{gain}."
        text += "" if found.hidden_by is not None else f" {_heading(found, self.now)}"
        if not addition.options and found.hidden_by is None and self.now.hidden_by is None:
            text = " ".join((text.strip(), *modifier_changes(self.now.modifiers(), found.modifiers())))
        return Tried(addition, Way(text=text.strip(), suppose=suppositions(plan), action=action), found)

    def _may_choose(self, turn: Turn, text: str) -> bool:
        return turn.actor == self.scene.side and turn.legal_answer(text, self.viewer) is not None

    def _worded(self, addition: Addition) -> str:
        changes = [change for change in addition.plan if change.topic != WAIT and change not in self.start]
        parts = (
            [] if addition.pieces or not changes else [clauses(self.search, changes, self.search.after(addition.plan))]
        )
        if names := [self.scene.words.visibility.name(piece) for piece in addition.pieces]:
            moves = f" after {listed(f'`{text}`' for text in suppositions(changes))}" if changes else ""
            parts.append(f"{listed(names)} {'join' if len(names) > 1 else 'joins'}{moves}")
        if addition.options:
            parts.append(f"you play {listed(f'`{text}`' for text in addition.options)} in the battle")
        return ", and ".join(parts)

    def _gain(self, found: Strength) -> str:
        """By how much the first figure that differs has risen."""
        for before, after in zip(self.now.figures, found.figures, strict=False):
            if before != after and None not in (before, after):
                return f", which adds {number_text(after - before)}" if after > before else ""
        return ""


def _likeness(tried: Tried) -> tuple[object, ...]:
    """It is the same for options that differ only in a number and gain as much, of which the first spends least."""
    words = (word for text in tried.addition.options for word in text.split() if not _AMOUNT.fullmatch(word))
    return tried.addition.pieces, tuple(words), tried.strength.rank, _heading(tried.strength)


def _heading(found: Strength, known: Strength | None = None) -> str:
    """Without the lines that are as they were."""
    same = {told.text for told in known.heading} if known else set()
    return " ".join(f"{capitalised(told.text)}." for told in found.heading if told.text not in same)


def _lowered(text: str) -> str:
    """A first word that is not a name."""
    return text[0].lower() + text[1:] if text.startswith("You ") else text
