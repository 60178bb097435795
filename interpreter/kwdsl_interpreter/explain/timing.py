"""Explaining an action that is not on offer: what the game waits for, and when the action is allowed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import Reading, form_of, verb_of
from kwdsl_interpreter.actions.sites import Chain, Condition, Site, conditions_of, sites_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir.actions import Action, Mode
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.expressions import Can, Const, Expr, Field, Occupants, Read, free_names
from kwdsl_interpreter.ir.instructions import Chance, Instead, Jump, Next, Offer
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import SIDE, TRUTH, Form, Value
from kwdsl_interpreter.machine import Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.decision import decision
from kwdsl_interpreter.views.view import phases

from . import obstacles
from .base import secondary
from .derivation import Explainer
from .reasons import Reason

_TRIALS = 3
"""In how many of the places that are still to come an action is tried."""
_HOMES = 4
"""The most places that one sentence names."""


def awaited(explainer: Explainer, position: Position, pending: Prompt | Chance) -> Reason:
    asked = decision(explainer.engine, position, pending, explainer.side)
    step = pending if isinstance(pending, Chance) else pending.decide
    where = "".join(f"{title}: " for title in phases(explainer.program, position)[-1:])
    facts = [explainer.fact(where + asked.prompt)]
    if isinstance(pending, Chance) or explainer.side in (None, pending.actor):
        facts.append(explainer.fact(f"type {listed((f'`{form}`' for form in asked.forms), 'or')}"))
    if isinstance(pending, Chance):
        text = f"A {'draw' if pending.pool else 'roll'} comes first, by"
    else:
        who = explainer.words.shown(pending.actor, SIDE)
        text = f"{who} must decide this now, by" if pending.decide.must else f"The game is waiting for {who}, by"
    return explainer.fact(text, step.rule, facts, role="awaits", line=step.span.line)


def title_of_block(program: Program, index: int) -> str:
    """An occasion's title with no article."""
    block = program.blocks[index]
    return (program.titles.get(block.names[0]) or block.title).removeprefix("the ").removeprefix("a ")


def phase_title(title: str) -> str:
    return title if title.endswith(("Phase", "Turn", "Segment")) else f"{title} phase"


def homes_of(program: Program, index: int, seen: frozenset[int] = frozenset()) -> Iterator[str]:
    """How to tell a player where a block runs: by its phase or action, and the step that it is of that."""
    block, title = program.blocks[index], title_of_block(program, index)
    callers = dict.fromkeys(site.block for site in sites_of(program).openers(index) if site.block not in seen)
    is_named = block.names[0] in program.titles or title[:1].isupper()
    if "phase" in block.names or (is_named and title[:1].isupper()):
        yield f"the {phase_title(title) if 'phase' in block.names else title}"
    elif "step" in block.names:
        step = title if is_named or title.endswith(("step", "segment")) else f"{title} step"
        yield from (f"the {step} ({_whole(program, caller)})" for caller in callers)
    elif "procedure" in block.names and callers and not is_named:
        yield from (home for caller in callers for home in homes_of(program, caller, seen | {index}))
    elif block.names[0] in program.actions:
        yield f"the course of the action `{form_of(program.actions[block.names[0]])}`"
    else:
        yield f"the {title}"


def _whole(program: Program, index: int) -> str:
    """What a step is part of. A procedure that only one phase runs, and that has no title, goes by that phase."""
    block, callers = program.blocks[index], {site.block for site in sites_of(program).openers(index)}
    if "procedure" in block.names and block.names[0] not in program.titles and len(callers) == 1:
        (caller,) = callers
        if {"phase", "step"} & set(program.blocks[caller].names):
            return title_of_block(program, caller)
    return title_of_block(program, index)


@lru_cache(maxsize=256)
def _read_by(program: Program, action: Action) -> tuple[frozenset[str], tuple[Field, ...]]:
    """The names of the attributes that an action's legality may turn on, and the fields."""
    parts = list(within(program, Can(TRUTH, program.rules[action.rule].span, action.name, (), None)))
    read = [program.attributes[part.attribute] for part in parts if isinstance(part, Read)]
    names = {name for attribute in read for name in program.hidden_as(attribute)}
    if any(isinstance(part, Occupants) for part in parts):
        names.add("place")
    fields = {(part.owner, part.key): part for part in parts if isinstance(part, Field)}
    return frozenset(names), tuple(fields.values())


class _When(IntEnum):
    """Where a decision stands to the present. The order is that of use to the asker."""

    RESUMES = 0
    TO_COME = 1
    MAY_COME = 2
    OVER = 3
    SKIPPED = 4
    ELSEWHERE = 5


class _Prospect(NamedTuple):
    """One place that offers an action."""

    when: _When
    depth: int
    """How many occasions are open inside the one that leads there."""
    site: Site
    offer: Offer
    said: Reading
    there: Position | None = None
    """The present facts at that decision, if play goes straight on to it."""
    during: str = ""
    """The title of the open occasion that `when` is true of."""
    is_rare: bool = False
    """Whether play comes there only under some condition."""
    is_legal: bool | None = None
    against: int | None = None
    """A rule that would forbid the action there."""

    @property
    def rank(self) -> tuple[int, ...]:
        return self.when is _When.ELSEWHERE, self.is_rare and self.when >= _When.MAY_COME, self.depth, self.when


class _Owner(NamedTuple):
    """The one side that could take an action, because it is taken with a piece of that side."""

    side: str
    fact: str


def owner_of(explainer: Explainer, position: Position, said: Reading) -> _Owner | None:
    """None if the action may as well be aimed at the piece, or if that is secret."""
    words, parameters = explainer.words, said.action.parameters
    is_move = any(parameter.mode is Mode.PATH for parameter in parameters)
    for parameter, value in zip(parameters, said.values, strict=True):
        type_, domain = parameter.type.member, parameter.domain
        if parameter.mode not in (Mode.ONE, Mode.SET) or type_.form is not Form.PIECE or domain is None:
            continue
        if value is None or (attribute := f"{type_}.side") not in explainer.program.attributes:
            continue
        for piece in words.visibility.ordered(parameter.members(value), parameter.type)[:1]:
            with suppress(Fault, Secret):
                read = Read(SIDE, domain.span, attribute=attribute, subject=Const(type_, domain.span, piece))
                if (side := explainer.value(read, position, {})) is None:
                    continue
                is_by_actor = free_names(domain) == {"actor"}
                if is_move or (is_by_actor and piece in explainer.value(domain, position, {"actor": side})):
                    return _Owner(side, f"{words.shown(piece, type_)} belongs to {words.shown(side, SIDE)}")
    return None


class Timing:
    """When an action is on offer, seen from one position."""

    def __init__(self, explainer: Explainer, position: Position, readings: Sequence[Reading]) -> None:
        self.explainer, self.position, self.readings = explainer, position, readings
        self.program, self.sites = explainer.program, sites_of(explainer.program)
        self.evaluator = explainer.evaluator if explainer.evaluator.has_secrets else explainer.engine.fast
        attributes = self.program.attributes
        self.settings = {attributes[name].column for name in ("scenario", *self.program.options) if name in attributes}

    def ruled_out(self) -> list[Reason]:
        """The options that are off, or the scenario, if those alone keep the action out of this game."""
        found = [self._shut_action(one.action, frozenset()) for one in self.readings]
        if not all(found):
            return []
        reasons = []
        for rule, expr in {one.rule: one for one in found if one}.values():
            facts = [f.model_copy(update={"minor": False}) for f in self.explainer.facts(expr, self.position, {})]
            reasons.append(self.explainer.fact("It is not part of this game, by", rule, facts, role="forbids"))
        return reasons

    def _unmet(self, conditions: Sequence[Condition]) -> Condition | None:
        """One that fails, and that reads only the scenario and the options."""
        for condition in conditions:
            reads = self.explainer.engine.fast.reads.of(condition.expr)
            is_settled = reads.columns and reads.columns <= self.settings and not reads.stack
            if is_settled and not free_names(condition.expr) and self._value(condition.expr, self.position) is False:
                return condition
        return None

    def _shut_action(self, action: Action, seen: frozenset[int]) -> Condition | None:
        found = [self._shut_offer(site, offer, seen) for site, offer in self.sites.offers(action.name)]
        found += (self._unmet(conditions_of(o.guard)) for o in self.program.free_offers if o.action == action.name)
        return found[0] if found and all(found) else None

    def _shut_offer(self, site: Site, offer: Offer, seen: frozenset[int]) -> Condition | None:
        return self._unmet(conditions_of(offer.guard)) or self._shut_site(site, seen)

    def _shut_site(self, site: Site, seen: frozenset[int]) -> Condition | None:
        """A setting that keeps play from ever coming to an instruction."""
        if site.block in seen:
            return None
        if unmet := self._unmet(self.sites.conditions(site)):
            return unmet
        seen, name = seen | {site.block}, self.program.blocks[site.block].names[0]
        found = None
        for opener in self.sites.openers(site.block):
            if (found := self._shut_site(opener, seen)) is None:
                return None
        return self._shut_action(self.program.actions[name], seen) if name in self.program.actions else found

    def withheld(self, pending: Prompt | Chance) -> list[Reason]:
        """The offers that would stand at this decision but for their conditions."""
        if not isinstance(pending, Prompt):
            return []
        names, env = {one.action.name for one in self.readings}, {"actor": pending.actor}
        return [
            self.explainer.clause("Not allowed here, by", "forbids", offer.guard, self.position, env)
            for offer in pending.all_offers
            if offer.action in names
        ]

    def elsewhere(self, actor: str | None) -> list[Reason]:
        """The place in the sequence of play that is of most use to the asker, and then the others in one sentence."""
        owner = owner_of(self.explainer, self.position, self.readings[0])
        side = owner.side if owner else None
        places = [
            (site, offer, one)
            for one in self.readings
            for site, offer in self.sites.offers(one.action.name)
            if not self._shut_offer(site, offer, frozenset())
        ]
        own = [place for place in places if not self._is_always_anothers(place[0], side)]
        if not own:  # Another side moves the piece, as in a retreat that the victor chooses.
            owner, side, own = None, None, places
        prospects = sorted((self._prospect(*place, side, actor) for place in own), key=lambda one: one.rank)
        waiting = owner if actor not in (None, side) else None
        for index, one in list(enumerate(prospects))[:_TRIALS]:
            prospects[index] = self._tried(one, side or actor)
            if prospects[index].is_legal:
                prospects.insert(0, prospects.pop(index))
                break
        reasons = [self._offered(one, side if waiting else None) for one in prospects] + self._free()
        if not reasons:
            text = "No decision offers it. Only the rules themselves carry it out, under"
            return [self.explainer.fact(text, self.readings[0].action.rule, role="forbids")]
        homes = dict.fromkeys(home for one in prospects for home in homes_of(self.program, one.site.block))
        named = set(homes_of(self.program, prospects[0].site.block)) if prospects else set()
        opening = "Not now."
        if waiting:
            opening = f"Not now: {waiting.fact}, and it is for {self.explainer.words.shown(actor, SIDE)} to act."
        reasons[0] = reasons[0].model_copy(update={"text": f"{opening} {reasons[0].text}"})
        if not (others := [home for home in homes if home not in named]):
            return [reasons[0], *secondary(reasons[1:])]
        if len(others) > _HOMES:
            others[_HOMES - 1 :] = [f"{len(others) - _HOMES + 1} other places"]
        return [reasons[0], *secondary(reasons[1:]), self.explainer.fact(f"It is also offered in {listed(others)}.")]

    def is_over(self, side: str | None, actor: str | None) -> bool:
        """Whether every decision that the sequence could offer it at is past, or will be skipped, in this turn."""
        prospects = [
            self._prospect(site, offer, one, side, actor).when
            for one in self.readings
            for site, offer in self.sites.offers(one.action.name)
            if not self._shut_offer(site, offer, frozenset())
        ]
        return all(when in (_When.OVER, _When.SKIPPED) for when in prospects)

    def _is_always_anothers(self, site: Site, side: str | None) -> bool:
        decider = self.sites.decide(site).side
        return side is not None and isinstance(decider, Const) and decider.value != side

    def _subject(self, action: Action) -> str:
        return f"`{form_of(action)}`" if len({form_of(one.action) for one in self.readings}) > 1 else "It"

    def _free(self) -> list[Reason]:
        return [
            self.explainer.fact(
                f"{self._subject(one.action)} is offered at a side's own decisions, by",
                offer.guard.rule,
                role="offers",
                line=offer.guard.span.line,
            )
            for one in self.readings
            for offer in self.program.free_offers
            if offer.action == one.action.name
        ]

    def _offered(self, one: _Prospect, side: str | None) -> Reason:
        """`side` is the side that it is offered to, if that is not the side to act."""
        homes = list(dict.fromkeys(homes_of(self.program, one.site.block)))[:_HOMES]
        said = {
            _When.RESUMES: f"it can be done once this {one.during} is over",
            _When.TO_COME: f"that is still to come in this {one.during}",
            _When.MAY_COME: f"that may still come in this {one.during}",
            _When.OVER: f"that is over for this {one.during}",
            _When.SKIPPED: f"as things stand, that does not come in this {one.during}",
        }
        facts = [self.explainer.fact(said[one.when])] if one.when in said else []
        if one.against is not None:
            facts.append(self.explainer.fact("as things stand, it would then break", one.against, role="forbids"))
        elif one.is_legal is not None:
            text = f"as things stand, it would {'' if one.is_legal else 'not '}be legal then"
            facts.append(self.explainer.fact(text))
        text = f"{self._subject(one.said.action)} is offered in {listed(homes)}, by"
        if side:
            who = self.explainer.words.shown(side, SIDE)
            text = f"`{verb_of(one.said.action)}` is offered to {who} in {listed(homes)}, by"
        return self.explainer.fact(text, one.offer.guard.rule, facts, role="offers", line=one.offer.guard.span.line)

    def _value(self, expr: Expr, position: Position) -> Value:
        """None if it is secret, or cannot be worked out yet."""
        with suppress(Fault, Secret):
            return self.evaluator.value(expr, position, {})
        return None

    def _prospect(self, site: Site, offer: Offer, said: Reading, side: str | None, actor: str | None) -> _Prospect:
        """It is seen from the innermost open occasion that leads to the site; for `side`, if only that could act."""
        chains, outer, inner = self.sites.chains(site), self.position, ""
        for depth, frame in enumerate(self.position.frames()):
            leading = chains.get(frame.block, [])
            if side:  # A decision whose side cannot be told yet is taken to be that of the side to act.
                leading = [chain for chain in leading if (self._decider(outer, chain) or actor) == side]
            if leading:
                when, there, chain = min(self._ways(outer, leading), key=lambda way: way[0])
                around = frame.block
                if any("phase" in self.program.blocks[one.block].names for one in chain[1:]):
                    around = (outer.frame("phase") or frame).block
                during = inner if when is _When.RESUMES else _whole(self.program, around)
                is_rare = any(map(self.sites.conditions, chain))
                return _Prospect(when, depth, site, offer, said, there, during, is_rare)
            inner = title_of_block(self.program, frame.block)
            if (action := self.program.actions.get(frame.names[0])) and action.name not in self.program.titles:
                inner = f"`{verb_of(action)}` action"
            for column, values in self.program.resets(frame.names):
                outer = outer.with_column(column, values)
            outer = outer.popped()
        return _Prospect(_When.ELSEWHERE, 0, site, offer, said)

    def _decider(self, outer: Position, chain: Chain) -> Value:
        """The side that decides at the end of a chain. None if it is secret, or cannot be worked out yet."""
        machine, position = Machine(self.evaluator), outer.at(chain[0].pc)
        with suppress(Fault, Secret):
            for opener, site in zip(chain, chain[1:], strict=False):
                position = (machine.step(self.sites.instruction(opener), position) or position).at(site.pc)
            return self._value(self.sites.decide(chain[-1]).side, position)
        return None

    def _ways(self, outer: Position, chains: Sequence[Chain]) -> Iterator[tuple[_When, Position | None, Chain]]:
        ahead = self._ahead(outer)
        for chain in chains:
            pc = chain[0].pc
            is_waiting = len(chain) == 1 and pc == outer.top.pc and outer.top is not self.position.top
            if is_waiting and self.sites.decide(chain[0]).repeat:
                yield _When.RESUMES, None, chain
            elif pc not in ahead:
                yield _When.OVER if pc < outer.top.pc else _When.SKIPPED, None, chain
            else:
                when, there = self._descend(outer, chain)
                is_straight = pc >= outer.top.pc
                if not is_straight:
                    when = min(when, _When.MAY_COME)
                yield max(when, ahead[pc]), there if is_straight else None, chain

    def _ahead(self, position: Position) -> dict[int, _When]:
        """The instructions of the innermost occasion that play can still come to, on the present facts."""
        code, found = self.program.blocks[position.top.block].code, dict[int, _When]()
        queue = [(position.top.pc, _When.TO_COME, False)]
        for pc, when, has_looped in queue:
            if pc >= len(code) or (pc in found and found[pc] <= when):
                continue
            found[pc], step = when, code[pc]
            if isinstance(step, Jump) and step.unless is None:
                queue.append((step.target, when, has_looped or step.target <= pc))
            elif isinstance(step, Next):
                rest = self._value(step.rest, position) if pc < position.top.pc else None
                queue.append((step.target, when, has_looped))
                if rest is None or rest:
                    queue.append((pc + 1, when, has_looped))
            elif isinstance(step, Jump) and step.unless:
                holds = None if has_looped else self._value(step.unless, position)
                onward = [pc + 1, step.target] if holds is None else [pc + 1 if holds else step.target]
                queue += ((to, _When.MAY_COME if holds is None else when, has_looped or to <= pc) for to in onward)
            else:
                queue.append((pc + 1, when, has_looped))
                if isinstance(step, Instead):
                    queue += ((target, _When.MAY_COME, has_looped) for target in step.targets)
        return found

    def _descend(self, outer: Position, chain: Chain) -> tuple[_When, Position | None]:
        """Opens each occasion of a chain with nothing done on the way."""
        machine, position, when = Machine(self.evaluator), outer.at(chain[0].pc), _When.TO_COME
        try:
            for opener, site in zip(chain, chain[1:], strict=False):
                position = (machine.step(self.sites.instruction(opener), position) or position).at(site.pc)
                if not all(self._value(condition.expr, position) for condition in self.sites.conditions(site)):
                    when = _When.MAY_COME
        except (Fault, Secret):
            return _When.MAY_COME, None
        return when, position if when is _When.TO_COME else None

    def _is_in_plain_view(self, action: Action) -> bool:
        """Whether an action's rules read no attribute that could be hidden from the asker, and no secret field."""
        hideable, (attributes, fields) = self.explainer.words.visibility.hideable, _read_by(self.program, action)
        if any(not attributes.isdisjoint(names) for names in hideable.values()):
            return False
        return not any(map(self.explainer.evaluator.touches_secrets, fields))

    def _tried(self, one: _Prospect, actor: str | None) -> _Prospect:
        """It is left as it is if it cannot be tried, or if the decision there is another side's."""
        if one.there is None or one.when is not _When.TO_COME:
            return one
        action, judge = one.said.action, self.evaluator
        if any(one.said.values[part] is None for part in action.template if isinstance(part, int)):
            return one  # Only a whole action is legal or not.
        if self._is_in_plain_view(action):
            judge = self.explainer.engine.fast
        elif any(parameter.mode is Mode.PATH for parameter in action.parameters):
            return one  # A search of the map that looks out for secrets is too slow.
        with suppress(Fault, Secret):
            prompt = Prompt(judge, one.there, self.sites.decide(one.site))
            if prompt.actor != (self.explainer.side or actor):
                return one
            if prompt.admit(one.said.action.name, one.said.values):
                return one._replace(is_legal=True)
            return one._replace(is_legal=False, against=obstacles.first_rule(prompt, one.offer, one.said))
        return one
