"""The decision that a position waits for, and what is on offer there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import inf
from random import Random
from typing import NamedTuple

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.instructions import Chance, Decide, Instruction, Manner, Offer
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import as_known

from .legal import Drafting, shuffled


class LegalAction(NamedTuple):
    """A legal instance of an offered action."""

    offer: Offer
    env: Env
    cost: Number


class ChanceResult(NamedTuple):
    """The outcome of a roll or draw."""

    value: Value


class Done(NamedTuple):
    """Declining a `may`."""

    word: str = "done"


Answer = LegalAction | ChanceResult | Done
_PROMPTS_KEPT = 32


def awaited(program: Program, position: Position) -> Instruction:
    frame = position.top
    return program.blocks[frame.block].code[frame.pc]


def prompt_at(evaluator: Evaluator, position: Position, decide: Decide) -> Prompt:
    """The machine searches for a legal action before it stops at a decision. This cache keeps that work for callers."""
    prompt = evaluator.prompts.get(id(position))
    if not isinstance(prompt, Prompt):
        if len(evaluator.prompts) >= _PROMPTS_KEPT:
            evaluator.prompts = {}
        prompt = evaluator.prompts[id(position)] = Prompt(evaluator, position, decide)
    return prompt


class Prompt:
    """A side's pending decision. Its actions are judged on `position`, which leaves out pieces that it cannot see."""

    def __init__(self, evaluator: Evaluator, position: Position, decide: Decide) -> None:
        self.evaluator, self.decide = evaluator, decide
        self._whole = position  # While this lives, no other position has its identity.
        self.actor: str = evaluator.needed(decide.side, position, {})
        self.position = as_known(evaluator, position, self.actor) if evaluator.program.concealable else position
        self.balance: Number = evaluator.needed(decide.balance, position, {}) if decide.balance else 0
        self.all_offers = (*decide.offers, *evaluator.program.free_offers)
        self._draftings: dict[Offer, Drafting] = {}
        self._offers: list[Offer] | None = None

    def stands(self, offer: Offer) -> bool:
        """Whether an offer's conditions hold. It may still have no legal instance."""
        return bool(self.evaluator.value(offer.guard, self.position, {"actor": self.actor}))

    @property
    def offers(self) -> list[Offer]:
        if self._offers is None:
            self._offers = [offer for offer in self.all_offers if self.stands(offer)]
        return self._offers

    def drafting(self, offer: Offer) -> Drafting:
        if offer not in self._draftings:
            bound = []
            for arg in offer.args:
                bound.append(self.evaluator.value(arg, self.position, {"actor": self.actor}))
            action = self.evaluator.program.actions[offer.action]
            ceiling = inf if self.decide.at_least else self.balance
            made = Drafting(self.evaluator, self.position, action, self.actor, bound, offer.price, ceiling)
            self._draftings[offer] = made
        return self._draftings[offer]

    def is_possible(self, offer: Offer) -> bool:
        """An offer whose search reached its limit is given the benefit of the doubt."""
        return self.drafting(offer).is_possible is not False

    def is_open(self) -> bool:
        """Whether anything but a free offer is legal."""
        for offer in self.decide.offers:  # A generator would be slower.
            if not offer.is_free and self.stands(offer) and self.is_possible(offer):
                return True
        return False

    def _priced(self, offer: Offer, env: Env) -> LegalAction:
        return LegalAction(offer, env, self.drafting(offer).cost(env))

    def instances(self, offer: Offer) -> Iterator[LegalAction]:
        drafting = self.drafting(offer)
        return (self._priced(offer, env) for env in drafting.instances(drafting.root))

    def answers(self) -> Iterator[Answer]:
        """An action that several offers make is listed under the first, which is the one that `admit` finds."""
        offers = [offer for offer in self.offers if offer.manner is not Manner.UNLISTED]
        counts, listed = Counter(offer.action for offer in offers), set[tuple[Value, ...]]()
        for offer in offers:
            drafting = self.drafting(offer)
            for env in drafting.instances(drafting.root):
                if counts[offer.action] > 1:
                    key = (offer.action, *(env[parameter.name] for parameter in drafting.action.parameters))
                    if key in listed:
                        continue
                    listed.add(key)
                yield self._priced(offer, env)
        if not self.decide.must:
            yield Done()

    def admit(self, action: str, values: Sequence[Value]) -> LegalAction | None:
        """The legal action with these values. Those that the action's text leaves out come first, as None."""
        for offer in self.offers:
            if offer.action == action:
                drafting = self.drafting(offer)
                if (env := drafting.admit(with_bound(drafting, values))) is not None:
                    return self._priced(offer, env)
        return None

    def sample(self, random: Random) -> Answer:
        """Each ordinary offer is as likely as `done`, and as all the free offers together."""
        slots: list[list[Offer] | None] = [[offer] for offer in self.offers if not offer.is_free]
        if len(slots) < len(self.offers) and (free := [offer for offer in self.offers if offer.manner is Manner.FREE]):
            slots.append(free)
        if not self.decide.must:
            slots.append(None)
        for slot in shuffled(slots, random) if len(slots) > 1 else slots:
            if slot is None:
                return Done()
            for offer in shuffled(slot, random) if len(slot) > 1 else slot:
                if (env := self.drafting(offer).sample(random)) is not None:
                    return self._priced(offer, env)
        raise Fault("No legal action could be found for this decision within the search limit.", self.decide.span)


def with_bound(drafting: Drafting, values: Sequence[Value]) -> list[Value]:
    """The values of an action's text, with those that it leaves out taken from the offer."""
    bound = drafting.bound
    return [bound[index] if value is None and index < len(bound) else value for index, value in enumerate(values)]


def chances(evaluator: Evaluator, position: Position, chance: Chance) -> dict[Value, Fraction]:
    if chance.pool is not None:
        ways = Counter(evaluator.value(chance.pool, position, {}) or ())
        if not ways:
            raise Fault("There is nothing to draw from here.", chance.pool.span)
        return _shares(ways)
    return dict(_rolls(chance.dice, chance.faces, chance.lowest))


@cache
def _rolls(dice: int, faces: int, lowest: int) -> dict[Value, Fraction]:
    ways: Counter[Value] = Counter({0: 1})
    for _ in range(dice):
        rolled: Counter[Value] = Counter()
        for total, count in ways.items():
            rolled.update({total + face: count for face in range(lowest, lowest + faces)})
        ways = rolled
    return _shares(ways)


def _shares(ways: Counter[Value]) -> dict[Value, Fraction]:
    total = ways.total()
    return {value: Fraction(ways[value], total) for value in sorted(ways)}
