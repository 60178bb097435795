"""Changes that come about by play: a legal action that acts on a lead, or going on to a later decision."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.battles import has_odds, opened_by
from kwdsl_interpreter.actions.decisions import Done, LegalAction, Prompt
from kwdsl_interpreter.actions.legal import Draft, Drafting
from kwdsl_interpreter.actions.sites import sites_of
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.program import PLACES, Action, Mode, Parameter, Program
from kwdsl_interpreter.ir.types import HEX, Env, Form, Type, Value
from kwdsl_interpreter.routes.paths import NamedPath

from . import schedule
from .changes import Change, Cost, owner_type, piece_type
from .leads import Arrive, Assign, Perform, Relocate, Scene

Named = Sequence[tuple[Value, Type]]
"""The things that an action should name, where it has a parameter for them."""
_DRAFTS = 40
"""The most half-built actions that are looked at to find one that names some things."""
_DECLINED = 8
"""The most decisions in a row that are declined to come to another."""


@lru_cache(maxsize=1024)
def _written_by(program: Program, action: Action) -> frozenset[int | None]:
    """The columns of the facts that an action writes, apart from what its decisions do."""
    columns = set[int | None]()
    for step in (step for block in opened_by(program, action.block) for step in program.blocks[block].code):
        if isinstance(step, i.Store) and isinstance(step.into, x.Read):
            columns.add(program.attributes[step.into.attribute].column)
        elif isinstance(step, i.Place | i.Walk):
            columns.add(PLACES)
    return frozenset(columns)


def _fits(type_: Type, parameter: Parameter) -> bool:
    wanted = HEX if parameter.mode is Mode.PATH else parameter.type.member
    return type_ == wanted or (type_.is_place and wanted.is_place)


def _as_chosen(value: Value, parameter: Parameter) -> Value:
    if parameter.mode is Mode.PATH:
        return NamedPath(value)
    return frozenset([value]) if parameter.mode is Mode.SET else value


def _instances(drafting: Drafting, draft: Draft | None, named: Named, effort: Iterator[int]) -> Iterator[Env]:
    if draft is None or next(effort, None) is None:
        return
    if drafting.is_whole(draft):
        yield from drafting.instances(draft)
        return
    parameter = drafting.action.parameters[draft.stage]
    given = [value for value, type_ in named if _fits(type_, parameter)]
    if given and parameter.mode is not Mode.EACH:
        onward: Iterator[Draft | None] = (drafting.extended(draft, _as_chosen(one, parameter)) for one in given)
    else:
        onward = drafting.successors(draft)
    for after in onward:
        yield from _instances(drafting, after, named, effort)


def actions_naming(
    turn: Turn, side: str | None, wanted: Callable[[Action], bool], named: Named
) -> Iterator[LegalAction]:
    """The side's legal actions of some kinds that name the things, as far as they have room for them."""
    prompt, program = turn.pending, turn.rules.program
    if not isinstance(prompt, Prompt) or side not in (None, prompt.actor):
        return
    for offer in prompt.offers:
        if wanted(program.actions[offer.action]):
            with suppress(Fault):
                drafting = prompt.drafting(offer)
                for env in islice(_instances(drafting, drafting.root, named, iter(range(_DRAFTS))), 6):
                    yield LegalAction(offer, env, drafting.cost(env))


def _played(scene: Scene, turn: Turn, answer: LegalAction, topic: object) -> Change:
    text = turn.text(answer, scene.words)
    return Change(f"you first play `{text}`", (text,), Cost.PLAY, topic)


def _achieving(
    scene: Scene, turn: Turn, column: int, named: Named, test: Callable[[Value], bool]
) -> Iterator[LegalAction]:
    """Those after which a column of the facts passes a test. A battle is too uncertain to be a way to anything."""
    program = scene.program

    def may(action: Action) -> bool:
        return column in _written_by(program, action) and not has_odds(program, action)

    for answer in actions_naming(turn, scene.side, may, named):
        if test(turn.after(answer).position.facts[column]):
            yield answer


def deeds(scene: Scene, turn: Turn, lead: Relocate | Assign | Perform) -> Iterator[Change]:
    """The legal actions that do what a lead asks."""
    match lead:
        case Relocate(piece, places):
            if scene.is_enemy(piece, turn.position):
                return
            named = [(piece, piece_type(scene, piece)), *((place, HEX) for place in places)]
            for answer in islice(_achieving(scene, turn, PLACES, named, lambda now: now[piece] in places), 2):
                yield _played(scene, turn, answer, ("play", "put", piece))
        case Assign(attribute, subject, value):
            assert attribute.column is not None
            things = [(subject, owner_type(attribute))] if attribute.owner else []
            things += [(value, attribute.type)] if value is not None and attribute.type.form is not Form.NUMBER else []
            things += [(piece, piece_type(scene, piece)) for piece in scene.pieces]

            def is_set(column: Value) -> bool:
                return bool((column[subject] if attribute.owner else column) == value)

            for answer in islice(_achieving(scene, turn, attribute.column, things, is_set), 1):
                yield _played(scene, turn, answer, ("play", "set", attribute.name, subject))
        case Perform(name, subject, type_):
            blocks, things = scene.program.blocks, [(subject, type_)] if type_ else []
            found = actions_naming(turn, scene.side, lambda action: name in blocks[action.block].names, things)
            for answer in islice(found, 1):
                yield _played(scene, turn, answer, ("play", name, subject))


def _offering_blocks(program: Program, actions: Sequence[str]) -> set[int]:
    return {site.block for name in actions for site, _ in sites_of(program).offers(name)}


@lru_cache(maxsize=1024)
def _inside(program: Program, block: int) -> frozenset[int]:
    """The blocks that can run inside one, through its actions too, but not in a phase of their own."""
    found, left = set[int](), [block]
    while left:
        if (one := left.pop()) not in found:
            found.add(one)
            for step in program.blocks[one].code:
                if isinstance(step, i.Open) and "phase" not in program.blocks[step.block].names:
                    left.append(step.block)
                elif isinstance(step, i.Decide):
                    left += (program.actions[offer.action].block for offer in step.offers)
    return frozenset(found)


def openers(scene: Scene, turn: Turn, lead: Arrive) -> Iterator[Change]:
    """The actions on offer inside which one of the lead's is offered, and the plain answers to a forced choice."""
    program, prompt = scene.program, turn.pending
    wanted = _offering_blocks(program, lead.actions)
    named = [*((one, piece_type(scene, one)) for one in scene.pieces), *((one, HEX) for one in scene.hexes)]
    forced = (
        {offer.action for offer in prompt.decide.offers} if isinstance(prompt, Prompt) and prompt.decide.must else ()
    )

    def leads_there(action: Action) -> bool:
        if action.name in forced and not action.parameters:
            return True
        return not wanted.isdisjoint(opened_by(program, action.block))

    found = list(islice(actions_naming(turn, scene.side, leads_there, named), 3))
    for answer in found or islice(actions_naming(turn, scene.side, leads_there, named[: len(scene.pieces)]), 3):
        yield _played(scene, turn, answer, ("open", answer.offer.action))._replace(is_late=True)


def declining(scene: Scene, turn: Turn, has_arrived: Callable[[Turn], bool]) -> Iterator[Change]:
    """Going on by `done` alone, if that comes to the wanted decision."""
    later = turn
    for count in range(1, _DECLINED + 1):
        if not isinstance(prompt := later.pending, Prompt) or prompt.decide.must:
            return
        later = later.after(Done())
        if has_arrived(later):
            now, program = schedule.counters(scene.program, turn.position), scene.program
            where = f"on to {schedule.called(later, later.position, now)}"
            if schedule.called(later, later.position, now) == schedule.called(turn, turn.position, now):
                where = "on to the next decision" if count == 1 else f"on by {count} decisions"
            cost = Cost.PLAY if now == schedule.counters(program, later.position) else Cost.LATER
            yield Change(f"play goes {where}", ("done",) * count, cost, "wait", is_late=True)
            return


def waits(
    scene: Scene, turn: Turn, test: Callable[[schedule.Moment], bool], actions: Sequence[str]
) -> Iterator[Change]:
    """The next phases that pass a test and offer one of the actions; or, with none, that are like the present one."""
    program, here = scene.program, schedule.phase_of(turn.position)
    wanted, now = _offering_blocks(program, actions), schedule.counters(program, turn.position)
    own_sides = schedule.sides_at(turn.position, program).values()

    def suits(moment: schedule.Moment) -> bool:
        block, sides = moment.position.top.block, schedule.sides_at(moment.position, program).values()
        if not actions:
            return block == here and set(sides) <= set(own_sides) and test(moment)
        is_anothers = scene.side is not None and sides and scene.side not in sides
        return not is_anothers and not wanted.isdisjoint(_inside(program, block)) and test(moment)

    for moment, is_step in product(schedule.first_moments(turn, suits, 2), (False, True)):
        step = _step_towards(program, moment.position.top.block, wanted) if is_step else None
        if step is not None or not is_step:
            cost = Cost.PLAY if now == schedule.counters(program, moment.position) else Cost.LATER
            text = f"it is {schedule.called(turn, moment.position, now, step)}"
            yield Change(text, (schedule.beginning_at(turn, moment, step),), cost, "wait", is_late=True)


def _step_towards(program: Program, phase: int, wanted: set[int]) -> int | None:
    """The outermost step of a phase in which one of the wanted blocks runs."""
    queue = [phase]
    for block in queue:
        for step in program.blocks[block].code:
            if (
                isinstance(step, i.Open)
                and step.block not in queue
                and not wanted.isdisjoint(_inside(program, step.block))
            ):
                if "step" in program.blocks[step.block].names:
                    return step.block
                queue.append(step.block)
    return None
