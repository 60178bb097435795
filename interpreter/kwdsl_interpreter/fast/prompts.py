"""The decisions that are met in play. The search for an offer that comes up often is run as generated Python."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf
from random import Random
from threading import Lock
from typing import Any

from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt
from kwdsl_interpreter.actions.legal import shuffled
from kwdsl_interpreter.errors import FAST_PATH_ERRORS
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.instructions import Decide, Manner, Offer
from kwdsl_interpreter.ir.types import Env
from kwdsl_interpreter.memo import lazy, stamp_of
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.visibility import as_known

from .host import Host
from .writer import Function

_new = tuple.__new__
_DONE = Done()


class Search:
    """One offer's search. `Drafting` does the work until the offer has come up often enough to repay generating it."""

    def __init__(self, host: Host, offer: Offer) -> None:
        self.offer, self._host, self._uses, self._lock = offer, host, 0, Lock()
        match offer.guard:
            case x.Guard(condition=x.Const(value=True) | x.And(parts=()), exceptions=()):
                self.is_conditional = False
            case _:
                self.is_conditional = True
        action = host.program.actions[offer.action]
        self._timed = partial(host.timed, action)
        self.proof: Callable[[Position, Prompt], bool | None] = self._timed(self._plain_proof)
        self.sampler: Callable[[Position, Prompt, Random], Env | None] = self._timed(self._plain_sample)
        self._last: tuple[object, ...] = (None,)

    def stands(self, prompt: Prompt) -> bool:
        try:
            return self._guard(prompt.position, None, prompt.actor)  # type: ignore[no-any-return]
        except FAST_PATH_ERRORS:
            return prompt.stands(self.offer)

    @lazy
    def _guard(self) -> Function:
        return self._host.function(self.offer.guard, ("actor",))

    def kept_proof(self, position: Position, prompt: Prompt) -> bool | None:
        """A free action comes back to the very same stack, and seldom changes what the other offers depend on."""
        stack, *rest = self._last
        if stack is position.stack:
            actor, facts, found = rest
            if actor == prompt.actor and self._stamp(facts) == self._stamp(position.facts):
                return found  # type: ignore[return-value]
        found = self.proof(position, prompt)
        self._last = position.stack, prompt.actor, position.facts, found
        return found

    @lazy
    def _stamp(self) -> Callable[[Any], object]:
        reads, offer = self._host.reads, self.offer
        terms = reads.of_all(filter(None, (*offer.args, offer.price)))
        return stamp_of(terms.columns | reads.of_declaration(self._host.program.actions[offer.action]).columns)

    def _plain_proof(self, position: Position, prompt: Prompt) -> bool | None:
        self._uses += 1
        if self._uses == self._host.patience + 1:
            from .search_code import SearchWriter, is_translatable

            if is_translatable(self._host, self.offer):
                self._writer = SearchWriter(self._host, self.offer)
                self.proof, self.sampler = self._timed(self._writer.proof()), self._first_sample
        return prompt.drafting(self.offer).is_possible

    def _plain_sample(self, position: Position, prompt: Prompt, random: Random) -> Env | None:
        return prompt.drafting(self.offer).sample(random)

    def _first_sample(self, position: Position, prompt: Prompt, random: Random) -> Env | None:
        with self._lock:
            self.sampler = self._timed(self._writer.sampler())
        return self._plain_sample(position, prompt, random)


class Agenda:
    """What is the same each time that play comes to one decision."""

    def __init__(self, host: Host, decide: Decide, search: Callable[[Offer], Search]) -> None:
        self.host, self.decide, self.side = host, decide, host.function(decide.side)
        offers = (*decide.offers, *host.program.free_offers)
        self.ordinary = [search(offer) for offer in offers if not offer.is_free]
        self.free = [search(offer) for offer in offers if offer.manner is Manner.FREE]
        self.has_secrets = bool(host.program.concealable)
        is_lone = decide.must and len(self.ordinary) == 1 and not (self.free or self.ordinary[0].is_conditional)
        self.only = self.ordinary if is_lone else None
        """The one offer that must be taken, if the decision is as simple as that."""


class FastPrompt(Prompt):
    """It gives the same answers as `Prompt`. What the machine proves on stopping is kept for `sample`."""

    balance: Number = 0
    ceiling: Number | float = 0

    def __init__(self, agenda: Agenda, position: Position) -> None:
        self.evaluator = host = agenda.host
        self.decide = decide = agenda.decide
        self._agenda = agenda
        self.position = self._whole = position
        self._proofs: dict[Search, bool | None] = {}
        try:
            self.actor = agenda.side(position, None) or host.needed(decide.side, position, {})
        except FAST_PATH_ERRORS:
            self.actor = host.needed(decide.side, position, {})
        if agenda.has_secrets:
            self.position = as_known(host, position, self.actor)
        if decide.balance:
            self.balance = host.needed(decide.balance, position, {})
            self.ceiling = inf if decide.at_least else self.balance

    def is_open(self) -> bool:
        for search in self._agenda.ordinary:
            if not search.is_conditional or search.stands(self):
                if search not in (proofs := self._proofs):
                    proofs[search] = (search.kept_proof if self._agenda.free else search.proof)(self.position, self)
                if proofs[search] is not False:
                    return True
        return False

    def sample(self, random: Random) -> Answer:
        agenda = self._agenda
        if agenda.only:
            return self._drawn(agenda.only[0], random) or self._give_up()
        slots: list[Search | list[Search] | None] = [*self._standing(agenda.ordinary)]
        if agenda.free and (free := self._standing(agenda.free)):
            slots.append(free)
        if not self.decide.must:
            slots.append(None)
        for slot in shuffled(slots, random) if len(slots) > 1 else slots:
            if slot is None:
                return _DONE
            for search in (slot,) if isinstance(slot, Search) else shuffled(slot, random) if len(slot) > 1 else slot:
                if found := self._drawn(search, random):
                    return found
        self._give_up()

    def _standing(self, searches: list[Search]) -> list[Search]:
        return [one for one in searches if not one.is_conditional or one in self._proofs or one.stands(self)]

    def _drawn(self, search: Search, random: Random) -> LegalAction | None:
        position, proofs, offer = self.position, self._proofs, search.offer
        if search not in proofs:
            proofs[search] = search.kept_proof(position, self)
        if not proofs[search] or (env := search.sampler(position, self, random)) is None:
            return None
        return self._priced(offer, env) if offer.price else _new(LegalAction, (offer, env, 0))
