"""Legal actions that come close to a refused one. Each is found by trying it.

The search is bounded by counts and never by time, so that the same question always has the same answer.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from kwdsl_interpreter.actions.decisions import LegalAction, Prompt, with_bound
from kwdsl_interpreter.actions.legal import Draft, Drafting
from kwdsl_interpreter.actions.notation import Reading, written
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir.actions import Action, Mode, Parameter
from kwdsl_interpreter.ir.instructions import Manner, Offer
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Form, Value
from kwdsl_interpreter.machine import Machine
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.routes.paths import NamedPath

MOST = 3
"""The most alternatives that are given."""
_NEAREST = 24
"""How many values of a parameter are put to its own bans."""
_TRIED = 6
"""How many of those are tried as a whole action."""
_TRIED_ON_A_PATH = 2
"""The same, where each needs a search of the map."""


def _is_piece(parameter: Parameter) -> bool:
    return parameter.type.member.form is Form.PIECE and parameter.mode in (Mode.ONE, Mode.SET)


def _is_place(parameter: Parameter) -> bool:
    return parameter.mode is Mode.PATH or (parameter.mode is Mode.ONE and parameter.type.is_place)


def _has_path(parameters: Iterable[Parameter]) -> bool:
    return any(parameter.mode is Mode.PATH for parameter in parameters)


class Alternatives:
    """For the side to act, or the referee. `evaluator` raises `Secret` for what that viewer may not know."""

    def __init__(self, prompt: Prompt, words: Words, evaluator: Evaluator, said: Reading) -> None:
        self.prompt, self.words, self.evaluator, self.said = prompt, words, evaluator, said
        self.program, self.places = words.program, prompt.position.facts[PLACES]
        self.given = [(p, v) for p, v in zip(said.action.parameters, said.values, strict=True) if v is not None]
        self.groups = [frozenset(p.members(value)) for p, value in self.given if _is_piece(p)]
        """The pieces that were named, parameter by parameter."""
        ends = [value.end if p.mode is Mode.PATH else value for p, value in self.given if _is_place(p)]
        self.target: int | None = ends[-1] if ends else None

    def texts(self) -> list[str]:
        """Other ways to do the very same thing. Failing those, the same action with one thing changed."""
        if _has_path(self.said.action.parameters) and self._is_there():
            return []
        for search in (self._same_aim, self._one_change):
            found: dict[str, None] = {}
            with suppress(Fault, Secret):  # A rule need not make sense of an action that play never comes to.
                for legal in islice(search(), MOST):
                    found[written(self.words, self.program.actions[legal.offer.action], legal.env)] = None
            if found:
                return list(found)
        return []

    def _is_there(self) -> bool:
        """Whether a piece that was named can be seen to be at the target already."""
        seen = (piece for group in self.groups for piece in group if not self.words.visibility.hides(piece, "place"))
        return any(self.places[piece] == self.target for piece in seen)

    def _offers(self) -> list[Offer]:
        return [offer for offer in self.prompt.offers if offer.manner is not Manner.UNLISTED]

    def _admitted(self, offer: Offer, values: Sequence[Value]) -> LegalAction | None:
        drafting = self.prompt.drafting(offer)
        env = drafting.admit(with_bound(drafting, values))
        return None if env is None else LegalAction(offer, env, drafting.cost(env))

    def _same_aim(self) -> Iterator[LegalAction]:
        """The same pieces and target, by another route or another action."""
        for offer in self._offers() if self.groups or self.target is not None else ():
            action = self.program.actions[offer.action]
            values = self._carried_over(action)
            if values is None or (action is self.said.action and tuple(values) == self.said.values):
                continue
            has_target = any(_is_place(p) and v is not None for p, v in zip(action.parameters, values, strict=True))
            if self.groups and self.target is not None:
                legal = self._admitted(offer, values)
                if legal and (has_target or self._arrives(legal)):
                    yield legal
            elif has_target == (self.target is not None) and self._is_akin(action):
                yield from filter(None, [self._admitted(offer, values)])

    def _is_akin(self, action: Action) -> bool:
        asked = self.said.action
        return action.template[0] == asked.template[0] or (_has_path(action.parameters) and _has_path(asked.parameters))

    def _carried_over(self, action: Action) -> list[Value] | None:
        """The values that were named, as another action's. None unless it takes all the pieces, and needs no more."""
        groups, values = list(self.groups), list[Value]()
        for index, parameter in enumerate(action.parameters):
            same = [value for p, value in self.given if (p.name, p.type) == (parameter.name, parameter.type)]
            if index not in action.template:
                values.append(None)
            elif _is_piece(parameter):
                group = groups.pop(0) if groups else frozenset()
                if not group or (parameter.mode is Mode.ONE and len(group) > 1):
                    return None
                if any(parameter.type.member.name not in ("", self.program.pieces[piece].type) for piece in group):
                    return None
                values.append(group if parameter.mode is Mode.SET else min(group))
            elif parameter.mode is Mode.PATH and self.target is not None:
                values.append(same[0]._replace(via=()) if same else NamedPath(self.target))
            elif same:
                values.append(same[0])
            elif _is_place(parameter) and self.target is not None:
                values.append(self.target)
            else:
                return None
        return None if groups else values

    def _arrives(self, legal: LegalAction) -> bool:
        """Whether an action that names no place takes the pieces to the target all the same, as an advance may."""
        pieces = [piece for group in self.groups for piece in group]
        if legal.offer.is_free or self._is_there():
            return False
        with suppress(Fault, Secret):
            after = Machine(self.evaluator, scout=self.prompt.evaluator).answer(self.prompt.position, legal)
            return all(after.facts[PLACES][piece] == self.target for piece in pieces)
        return False

    def _one_change(self) -> Iterator[LegalAction]:
        """For each parameter, the nearest value that makes the action legal. Pieces and places are changed last."""
        readings = {one.action.name: one for one in (self.said, *self.said.alike)}
        for offer in (offer for offer in self._offers() if offer.action in readings):
            drafting = self.prompt.drafting(offer)
            values = with_bound(drafting, readings[offer.action].values)
            if tuple(values[: len(drafting.bound)]) != drafting.bound:
                values[: len(drafting.bound)] = drafting.bound
                yield from filter(None, [self._admitted(offer, values)])
                continue
            parameters, stages = drafting.action.parameters, reversed(range(len(drafting.bound), len(values)))
            for stage in sorted(stages, key=lambda at: _is_piece(parameters[at]) or _is_place(parameters[at])):
                if draft := drafting.drafted(values[:stage]):
                    tried = (self._admitted(offer, changed) for changed in self._changed(drafting, draft, values))
                    yield from islice(filter(None, tried), 1)

    def _changed(self, drafting: Drafting, draft: Draft, values: list[Value]) -> Iterator[list[Value]]:
        """The values with others in turn for the draft's next parameter, nearest first."""
        parameter, *later = drafting.action.parameters[draft.stage :]
        if parameter.mode is Mode.EACH:
            return
        asked, most = values[draft.stage], _TRIED_ON_A_PATH if _has_path(later) else _TRIED
        others: Iterable[Value]
        if parameter.mode is Mode.PATH:
            drafts = drafting.successors(draft, lambda ends: sorted(ends, key=lambda end: self._gap(end, asked.end)))
            others = (NamedPath(after.env[parameter.name].places[-1]) for after in drafts)
        elif parameter.mode is Mode.ONE:
            drafts = drafting.successors(draft, lambda domain: self._nearest(domain, parameter, [asked]))
            others = (after.env[parameter.name] for after in drafts)
        else:
            others = self._other_sets(drafting, draft, asked, most)
        for other in islice(others, 2 * most if parameter.mode is Mode.SET else most):
            rest = values[draft.stage + 1 :]
            for index, allocation in enumerate(later):
                if allocation.over == parameter.name:
                    chosen = dict(rest[index])
                    rest[index] = tuple((piece, chosen.get(piece, rest[index][0][1])) for piece in sorted(other))
            yield [*values[: draft.stage], other, *rest]

    def _other_sets(self, drafting: Drafting, draft: Draft, asked: frozenset[Value], most: int) -> Iterator[Value]:
        """Fewer of the same members, then one more, then another alone."""
        parameter = drafting.action.parameters[draft.stage]
        domain, named = drafting.domain(parameter, draft.env), self.words.visibility.ordered(asked, parameter.type)
        kept = list(drafting.joiners(draft, [member for member in named if member in domain]))
        fewer = [frozenset(kept), *(frozenset(kept) - {member} for member in reversed(kept))]
        fewer += (frozenset([member]) for member in kept)
        yield from islice((members for members in dict.fromkeys(fewer) if members and members != asked), most)
        for member in drafting.joiners(draft, self._nearest(domain, parameter, named)):
            if kept and not _has_path(drafting.action.parameters):
                yield frozenset([*kept, member])
            yield frozenset([member])

    def _nearest(self, domain: Iterable[Value], parameter: Parameter, asked: Sequence[Value]) -> list[Value]:
        """Places go by their distance from the one that was asked, and pieces by theirs from the target."""
        type_, visibility = parameter.type.member, self.words.visibility
        others = [value for value in visibility.ordered(frozenset(domain), type_) if value not in asked]
        if type_.form is Form.PIECE:
            aim = self.target
            if aim is None and not visibility.hides(asked[0], "place"):
                aim = self.places[asked[0]]
            others = [piece for piece in others if not visibility.hides(piece, "place")]
            others.sort(key=lambda piece: self._gap(self.places[piece], aim))
        elif type_.is_place:
            others.sort(key=lambda place: self._gap(place, asked[0]))
        elif type_.form is Form.NUMBER:
            others.sort(key=lambda number: abs(number - asked[0]))
        return others[:_NEAREST]

    def _gap(self, one: Value, other: Value) -> int:
        """A box is further off than any hex."""
        board = self.program.board
        if one == other:
            return 0
        return board.distance(one, other) if board.is_hex(one) and board.is_hex(other) else len(board.places)
