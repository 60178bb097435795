"""The decision that a position waits for, and what is on offer there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate
from math import inf
from random import Random
from typing import NamedTuple, NoReturn

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.instructions import Chance, Decide, Instruction, Manner, Offer
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.memo import lazy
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


def awaited(program: Program, position: Position) -> Instruction:
    frame = position.top
    return program.blocks[frame.block].code[frame.pc]


def prompt_at(evaluator: Evaluator, position: Position, decide: Decide) -> Prompt:
    """The machine searches for a legal action before it stops at a decision. This cache keeps that work for callers."""
    prompt: Prompt | None = evaluator.prompts.get(id(position))
    if prompt is None:
        make = evaluator.prompt_maker
        prompt = make(position, decide) if make else Prompt(evaluator, position, decide)
        evaluator.prompts.keep(id(position), prompt)
    return prompt


class Prompt:
    """A side's pending decision. Its actions are judged on `position`, which leaves out pieces that it cannot see."""

    def __init__(self, evaluator: Evaluator, position: Position, decide: Decide) -> None:
        self.evaluator, self.decide = evaluator, decide
        self._whole = position  # While this lives, no other position has its identity.
        self.actor: str = evaluator.needed(decide.side, position, {})
        self.position = as_known(evaluator, position, self.actor) if evaluator.program.concealable else position
        self.balance: Number = evaluator.needed(decide.balance, position, {}) if decide.balance else 0
        self.ceiling: Number | float = inf if decide.at_least else self.balance
        """The most that an action may cost."""

    @property
    def all_offers(self) -> tuple[Offer, ...]:
        return (*self.decide.offers, *self.evaluator.program.free_offers)

    def stands(self, offer: Offer) -> bool:
        """Whether an offer's conditions hold. It may still have no legal instance."""
        return bool(self.evaluator.value(offer.guard, self.position, {"actor": self.actor}))

    @lazy
    def offers(self) -> list[Offer]:
        return [offer for offer in self.all_offers if self.stands(offer)]

    @lazy
    def _draftings(self) -> dict[Offer, Drafting]:
        return {}

    def drafting(self, offer: Offer) -> Drafting:
        if offer not in self._draftings:
            bound = [self.evaluator.value(arg, self.position, {"actor": self.actor}) for arg in offer.args]
            action = self.evaluator.program.actions[offer.action]
            made = Drafting(self.evaluator, self.position, action, self.actor, bound, offer.price, self.ceiling)
            self._draftings[offer] = made
        return self._draftings[offer]

    def is_possible(self, offer: Offer) -> bool:
        """An offer whose search reached its limit is given the benefit of the doubt."""
        return self.drafting(offer).is_possible is not False

    def is_open(self) -> bool:
        """Whether anything but a free offer is legal."""
        return any(not one.is_free and self.stands(one) and self.is_possible(one) for one in self.decide.offers)

    def _priced(self, offer: Offer, env: Env) -> LegalAction:
        return LegalAction(offer, env, self.evaluator.needed(offer.price, self.position, env) if offer.price else 0)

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
        if free := [offer for offer in self.offers if offer.manner is Manner.FREE]:
            slots.append(free)
        if not self.decide.must:
            slots.append(None)
        for slot in shuffled(slots, random) if len(slots) > 1 else slots:
            if slot is None:
                return Done()
            for offer in shuffled(slot, random) if len(slot) > 1 else slot:
                if (env := self.drafting(offer).sample(random)) is not None:
                    return self._priced(offer, env)
        self._give_up()

    def _give_up(self) -> NoReturn:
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


def sampled(evaluator: Evaluator, position: Position, chance: Chance, random: Random) -> ChanceResult:
    """A result of a roll or draw, by its odds."""
    if chance.pool is None:
        values, bounds = _roll_bounds(chance.dice, chance.faces, chance.lowest)
    else:
        values, bounds = _bounds(chances(evaluator, position, chance))
    return ChanceResult(random.choices(values, cum_weights=bounds)[0])


def _bounds(shares: dict[Value, Fraction]) -> tuple[list[Value], list[float]]:
    return list(shares), list(accumulate(map(float, shares.values())))


@cache
def _roll_bounds(dice: int, faces: int, lowest: int) -> tuple[list[Value], list[float]]:
    return _bounds(_rolls(dice, faces, lowest))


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
