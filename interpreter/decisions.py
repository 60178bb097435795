"""The decision that a position waits for, and what is on offer there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import NamedTuple

from .drafts import Drafting
from .errors import Fault
from .evaluator import Evaluator
from .instructions import Chance, Decide, Instruction, Offer
from .operations import Number
from .position import Position
from .program import Program
from .secrets import as_known
from .types import Env, Value


class Deed(NamedTuple):
    """A legal instance of an offered action."""

    offer: Offer
    env: Env
    cost: Number


class Luck(NamedTuple):
    """The outcome of a roll or draw."""

    value: Value


class Done(NamedTuple):
    """Declining a `may`."""

    word: str = "done"


Answer = Deed | Luck | Done


def awaited(program: Program, position: Position) -> Instruction:
    return program.blocks[position.top.block].code[position.top.pc]


class Prompt:
    """A side's pending decision."""

    def __init__(self, evaluator: Evaluator, position: Position, decide: Decide) -> None:
        self.evaluator, self.decide = evaluator, decide
        self.actor: str = evaluator.needed(decide.side, position, {})
        self.position = as_known(evaluator, position, self.actor) if evaluator.program.concealable else position
        self.balance: Number = evaluator.needed(decide.balance, position, {}) if decide.balance else 0
        self.all_offers = (*decide.offers, *evaluator.program.free_offers)
        self._draftings: dict[Offer, Drafting] = {}

    def stands(self, offer: Offer) -> bool:
        return bool(self.evaluator.value(offer.guard, self.position, {"actor": self.actor}))

    @cached_property
    def offers(self) -> list[Offer]:
        return [offer for offer in self.all_offers if self.stands(offer)]

    def drafting(self, offer: Offer) -> Drafting:
        if offer not in self._draftings:
            bound = [self.evaluator.value(arg, self.position, {"actor": self.actor}) for arg in offer.args]
            action = self.evaluator.program.actions[offer.action]
            made = Drafting(self.evaluator, self.position, action, self.actor, bound, offer.price, self.balance)
            self._draftings[offer] = made
        return self._draftings[offer]

    def is_possible(self, offer: Offer) -> bool:
        drafting = self.drafting(offer)
        return drafting.completes(drafting.root) is not False

    def is_open(self) -> bool:
        """Whether anything but a free offer is legal."""
        return any(not offer.manner and self.stands(offer) and self.is_possible(offer) for offer in self.decide.offers)

    def _deed(self, offer: Offer, env: Env) -> Deed:
        return Deed(offer, env, self.drafting(offer).cost(env))

    def answers(self) -> Iterator[Answer]:
        for offer in self.offers:
            if offer.manner != "unlisted":
                drafting = self.drafting(offer)
                yield from (self._deed(offer, env) for env in drafting.instances(drafting.root))
        if not self.decide.must:
            yield Done()

    def admit(self, action: str, values: Sequence[Value]) -> Deed | None:
        """The legal deed with these values. Those that the action's text leaves out come first, as None."""
        for offer in self.offers:
            if offer.action == action:
                drafting = self.drafting(offer)
                if (env := drafting.admit(with_bound(drafting, values))) is not None:
                    return self._deed(offer, env)
        return None

    def sample(self, random: Random) -> Answer:
        free = [offer for offer in self.offers if offer.manner == "free"]
        slots: list[list[Offer] | None] = [[offer] for offer in self.offers if not offer.manner]
        slots += [free] if self.decide.must else [free, None]
        random.shuffle(slots)
        for slot in slots:
            if slot is None:
                return Done()
            for offer in random.sample(slot, len(slot)):
                if (env := self.drafting(offer).sample(random)) is not None:
                    return self._deed(offer, env)
        raise Fault("No legal action could be found for this decision within the search limit.", self.decide.span)


def with_bound(drafting: Drafting, values: Sequence[Value]) -> list[Value]:
    bound = drafting.bound
    return [bound[index] if value is None and index < len(bound) else value for index, value in enumerate(values)]


def chances(evaluator: Evaluator, position: Position, chance: Chance) -> dict[Value, Fraction]:
    if chance.pool is not None:
        ways = Counter(evaluator.value(chance.pool, position, {}) or ())
        if not ways:
            raise Fault("There is nothing to draw from here.", chance.pool.span)
    else:
        ways = Counter({0: 1})
        for _ in range(chance.dice):
            rolled: Counter[Value] = Counter()
            for total, count in ways.items():
                rolled.update({total + face: count for face in range(chance.lowest, chance.lowest + chance.faces)})
            ways = rolled
    return {value: Fraction(ways[value], ways.total()) for value in sorted(ways)}
