"""Plays on, doing as little as it can, to the next decision that offers an action."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt
from kwdsl_interpreter.actions.notation import Reading
from kwdsl_interpreter.actions.sites import Site, sites_of
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.instructions import Next, Offer
from kwdsl_interpreter.ir.program import PLACES, Beginning, Program
from kwdsl_interpreter.ir.types import TRUTH, Form, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.secrecy import pieces_in

_DECISIONS = 30
"""The most that are passed on the way."""
_ENTRIES = 3
"""The most ways that are tried into an action that leads to the one wanted, as an activation leads to an attack."""


class Stop(NamedTuple):
    """A decision on the way."""

    turn: Turn
    played: tuple[str, ...] = ()
    """What was chosen or rolled to come here, other than `done`."""


@lru_cache(maxsize=8)
def counted(program: Program) -> tuple[str, ...]:
    """The states that loops of the sequence of play count, such as the turn."""
    steps = (step for block in program.blocks for step in block.code if isinstance(step, Next))
    return tuple(dict.fromkeys(step.variable.attribute for step in steps if isinstance(step.variable, x.Read)))


@lru_cache(maxsize=256)
def _leading(program: Program, action: str) -> tuple[frozenset[int], frozenset[str]]:
    """The blocks from which play comes to an offer of an action; and the actions that open such a block."""
    sites = sites_of(program)
    blocks = frozenset(block for site, _ in sites.offers(action) for block in sites.chains(site))
    return blocks, frozenset(name for name, one in program.actions.items() if one.block in blocks and name != action)


def pieces_named(said: Reading) -> list[int]:
    pairs = zip(said.action.parameters, said.values, strict=True)
    return [piece for one, value in pairs if one.mode is not Mode.PATH for piece in sorted(pieces_in(value, one.type))]


class Walk:
    """The way to one action, for `side`; or if that is None, for the first side that is offered it."""

    def __init__(
        self, program: Program, said: Reading, side: str | None, company: Sequence[int], *, is_inside: bool = False
    ) -> None:
        """`company` are the pieces that this action and any later ones name."""
        self.program, self.said, self.side, self._company = program, said, side, company
        self.pieces = pieces_named(said)
        self._blocks, entries = _leading(program, said.action.name)
        self._entries = entries if self.pieces and not is_inside else frozenset()

    @cached_property
    def _sites(self) -> list[Site]:
        """The decisions that offer the action, or one that leads to it."""
        names = (self.said.action.name, *sorted(self._entries))
        return [site for name in names for site, _ in sites_of(self.program).offers(name)]

    def is_own(self, turn: Turn) -> bool:
        return isinstance(turn.pending, Prompt) and self.side in (None, turn.actor)

    def offer(self, turn: Turn) -> Offer | None:
        """The offer of the action, if this is a decision at which it is made to the side."""
        prompt = turn.pending
        offers = prompt.all_offers if isinstance(prompt, Prompt) and self.is_own(turn) else ()
        found = [offer for offer in offers if offer.action == self.said.action.name]
        if found and found[0] in self.program.free_offers:
            return None
        return next(iter(found), None)

    def actions_with(self, turn: Turn, piece: int, modes: list[Mode]) -> Iterator[LegalAction]:
        """The side's legal actions with one piece alone, whose other parameters have those modes."""
        prompt = turn.pending
        if not (isinstance(prompt, Prompt) and self.is_own(turn)):
            return
        for offer in prompt.offers:
            parameters = self.program.actions[offer.action].parameters
            if offer.is_free or offer.args or not parameters or [one.mode for one in parameters[1:]] != modes:
                continue
            first, drafting = parameters[0], prompt.drafting(offer)
            if first.type.member.form is Form.PIECE and first.mode in (Mode.ONE, Mode.SET) and drafting.root:
                draft = drafting.extended(drafting.root, frozenset((piece,)) if first.mode is Mode.SET else piece)
                yield from (LegalAction(offer, env, drafting.cost(env)) for env in drafting.instances(draft))

    def ways(self, start: Stop) -> Iterator[list[Stop]]:
        """Each is the decisions from the start to one that offers the action. None goes into the next turn."""
        stops, floor = [start], self._floor(start.turn.position)
        columns = [self.program.attributes[name].column for name in counted(self.program)]

        def clock(turn: Turn) -> list[Value]:
            return [turn.position.facts[column] for column in columns if column is not None]

        while floor and len(stops) < _DECISIONS:
            turn = stops[-1].turn
            if len(turn.position.stack) < floor or clock(turn) != clock(start.turn):
                return
            if self.offer(turn):
                yield stops
                return
            if entries := self._ways_in(turn):
                for entry in entries:
                    inside = Walk(self.program, self.said, self.side, self._company, is_inside=True)
                    yield from ([*stops, *rest] for rest in inside.ways(taking(stops[-1], entry)))
                return
            if (following := self._onward(stops[-1])) is None:
                return
            stops.append(following)

    def _floor(self, position: Position) -> int:
        """How many occasions are open, up to the outermost that leads to the action; 0 if none does."""
        sites = sites_of(self.program)
        leading = {block for site in self._sites for block in sites.chains(site)}
        frames = list(position.frames())[::-1]
        return next((depth for depth, frame in enumerate(frames, 1) if frame.block in leading), 0)

    def _ways_in(self, turn: Turn) -> list[LegalAction]:
        """Those that are taken with a piece nearest to the first that the action names."""
        prompt, places, board = turn.pending, turn.position.facts[PLACES], self.program.board
        if not (self._entries and isinstance(prompt, Prompt) and self.is_own(turn)):
            return []
        found: list[tuple[bool, int, int, LegalAction]] = []
        for offer in prompt.offers:
            parameters = self.program.actions[offer.action].parameters
            if offer.action in self._entries and [one.mode for one in parameters] == [Mode.ONE]:
                for entry in prompt.instances(offer):
                    for piece in turn.rules.engine.pieces_of(entry):
                        ends = places[piece], places[self.pieces[0]]
                        if all(map(board.is_hex, ends)):
                            found.append((piece not in self.pieces, board.distance(*ends), len(found), entry))
        return [entry for *_, entry in sorted(found)[:_ENTRIES]]

    def _onward(self, stop: Stop) -> Stop | None:
        """Declines what it may. A die or a real choice is skipped with its phase, unless that is the action's own."""
        turn, pending = stop.turn, stop.turn.pending
        if pending is None:
            return None
        if isinstance(pending, Prompt):
            if self._is_inside(turn.position):
                # There, an action that names only a piece brings it in, as by activating it.
                enlistments = (one for piece in self._company for one in self.actions_with(turn, piece, []))
                if enlistment := next(enlistments, None):
                    return taking(stop, enlistment)
            if not pending.decide.must:
                return Stop(turn.after(Done()), stop.played)
            if not any(self.program.actions[offer.action].parameters for offer in pending.decide.offers):
                return taking(stop, _plainest(turn))
        if later := self._skipped(turn):
            return Stop(later, stop.played)
        return taking(stop, _plainest(turn)) if isinstance(pending, Prompt) or turn.chances() else None

    def _skipped(self, turn: Turn) -> Turn | None:
        """As `begin at` the phase or step of the action, but only forward. None if that is open already."""
        machine, position, sites = turn.rules.engine.machine, turn.position, sites_of(self.program)
        names = []
        for site in self._sites:
            for chain in (chain for chains in sites.chains(site).values() for chain in chains if chain[0].block == 0):
                blocks = (self.program.blocks[one.block] for one in chain)
                names += [block.names[0] for block in blocks if {"phase", "step"} & set(block.names)][-1:]
        if any(map(position.frame, names)) or self._is_inside(position):
            return None
        span = self.program.rules[self.said.action.rule].span
        always = x.Const(TRUTH, span, True)
        for name in dict.fromkeys(names):
            with suppress(Fault):
                found = machine.seek(position, Beginning(name, always, 0, x.Guard(TRUTH, span, x.NO_RULE, always)))
                pairs = zip(reversed(list(position.frames())), reversed(list(found.frames())), strict=False)
                kept = next((depth for depth, (old, new) in enumerate(pairs, 1) if old.pc != new.pc), 0)
                for frame in list(position.frames())[: len(position.stack) - kept]:
                    for column, values in self.program.resets(frame.names):
                        found = found.with_column(column, values)
                return Turn(turn.rules, machine.run(found))
        return None

    def _is_inside(self, position: Position) -> bool:
        """Whether an action is under way within which this one is offered."""
        return any("action" in frame.names and frame.block in self._blocks for frame in position.frames())


def taking(stop: Stop, answer: Answer) -> Stop:
    turn = stop.turn
    return Stop(turn.after(answer), (*stop.played, turn.text(answer, turn.words(turn.viewer()))))


def _plainest(turn: Turn) -> Answer:
    """The first choice on offer, or the middle result of a roll or draw."""
    if results := list(turn.chances()):
        return results[(len(results) - 1) // 2]
    return next(one for one in turn.answers() if not (isinstance(one, LegalAction) and one.offer.is_free))
