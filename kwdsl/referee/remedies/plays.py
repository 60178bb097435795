"""Changes that come about by play: a legal action that acts on a lead, or going on to a later decision."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product

from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.battles import has_odds, opened_by
from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt
from kwdsl_interpreter.actions.legal import Draft, Drafting
from kwdsl_interpreter.actions.sites import sites_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.actions import Action, Mode, Parameter
from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import HEX, Env, Form, Type, Value
from kwdsl_interpreter.routes.paths import NamedPath

from . import schedule
from .changes import WAIT, Change, Cost, aim_of, owner_type, piece_type
from .leads import Arrive, Assign, Perform, Relocate, Scene

Named = Sequence[tuple[Value, Type]]
"""The things that an action should name, where it has a parameter for them."""
_DRAFTS = 40
"""The most half-built actions that are looked at to find one that names some things."""
_INSTANCES, _OPENERS = 6, 3
_DECLINED = 10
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


def _instances(
    scene: Scene, drafting: Drafting, draft: Draft | None, named: Named, effort: Iterator[int]
) -> Iterator[Env]:
    if draft is None or next(effort, None) is None:
        return
    if drafting.is_whole(draft):
        yield from drafting.instances(draft)
        return
    parameter = drafting.action.parameters[draft.stage]
    given = [value for value, type_ in named if _fits(type_, parameter)]
    if not given and parameter.mode is Mode.ONE:
        given = scene.nearest(drafting.domain(parameter, draft.env), parameter.type, drafting.position)[:_DRAFTS]
    if given and parameter.mode is not Mode.EACH:
        onward: Iterator[Draft | None] = (drafting.extended(draft, _as_chosen(one, parameter)) for one in given)
    else:
        onward = drafting.successors(draft)
    for after in onward:
        yield from _instances(scene, drafting, after, named, effort)


def _naming(scene: Scene, turn: Turn, wanted: Callable[[Action], bool], named: Named) -> Iterator[LegalAction]:
    """The side's legal actions of some kinds that name the things where they can, and else whatever is nearest."""
    prompt, program = turn.pending, scene.program
    if not isinstance(prompt, Prompt) or scene.side not in (None, prompt.actor):
        return
    for offer in prompt.offers:
        if wanted(program.actions[offer.action]):
            with suppress(Fault):
                drafting = prompt.drafting(offer)
                for env in islice(_instances(scene, drafting, drafting.root, named, iter(range(_DRAFTS))), _INSTANCES):
                    yield LegalAction(offer, env, drafting.cost(env))


def _played(scene: Scene, turn: Turn, answer: LegalAction, topic: object) -> Change:
    text = turn.text(answer, scene.words)
    return Change("", (text,), Cost.PLAY, topic)


def _achieving(
    scene: Scene, turn: Turn, column: int, named: Named, test: Callable[[Value], bool]
) -> Iterator[tuple[LegalAction, Value]]:
    """Those after which a column of the facts passes a test, with that column. A battle is too uncertain to count."""
    program = scene.program

    def may(action: Action) -> bool:
        return column in _written_by(program, action) and not has_odds(program, action)

    for answer in _naming(scene, turn, may, named):
        if test(values := turn.after(answer).position.facts[column]):
            yield answer, values


def deeds(scene: Scene, turn: Turn, lead: Relocate | Assign | Perform) -> Iterator[Change]:
    """The legal actions that do what a lead asks."""
    match lead:
        case Relocate(piece, places):
            if scene.is_enemy(piece, turn.position):
                return
            named = [(piece, piece_type(scene, piece)), *((place, HEX) for place in places)]
            for answer, now in islice(_achieving(scene, turn, PLACES, named, lambda now: now[piece] in places), 2):
                yield _played(scene, turn, answer, ("move", piece))._replace(aim=aim_of(scene, piece, now[piece]))
        case Assign(attribute, subject, value):
            assert attribute.column is not None
            things = [(subject, owner_type(attribute))] if attribute.owner else []
            things += [(value, attribute.type)] if value is not None and attribute.type.form is not Form.NUMBER else []
            things += [(piece, piece_type(scene, piece)) for piece in scene.pieces]

            def is_set(column: Value) -> bool:
                return bool((column[subject] if attribute.owner else column) == value)

            for answer, _ in islice(_achieving(scene, turn, attribute.column, things, is_set), 1):
                yield _played(scene, turn, answer, ("play", attribute.name, subject))._replace(
                    aim=("set", attribute.name, subject)
                )
        case Perform(name, subject, type_):
            blocks, things = scene.program.blocks, [(subject, type_)] if type_ else []
            found = _naming(scene, turn, lambda action: name in blocks[action.block].names, things)
            for answer in islice(found, 1):
                yield _played(scene, turn, answer, ("play", name, subject))


def _offering_blocks(program: Program, actions: Sequence[str], side: str | None = None) -> set[int]:
    """With a `side`, not those where it is always another that decides."""
    sites = sites_of(program)
    deciders = {site: sites.decide(site).side for name in actions for site, _ in sites.offers(name)}
    return {
        site.block for site, who in deciders.items() if not (side and isinstance(who, x.Const) and who.value != side)
    }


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


def _leads_to(program: Program, action: Action, actions: Sequence[str]) -> bool:
    """Whether one of the `actions` is offered in the course of another."""
    return not _offering_blocks(program, actions).isdisjoint(opened_by(program, action.block))


def is_near(scene: Scene, turn: Turn, actions: Sequence[str]) -> bool:
    """Whether the side is offered one of the actions, or an action that leads to one."""
    prompt, program = turn.pending, scene.program
    if not isinstance(prompt, Prompt) or scene.side not in (None, prompt.actor):
        return False
    return any(
        one.action in actions or _leads_to(program, program.actions[one.action], actions) for one in prompt.offers
    )


def outside(turn: Turn, occasion: str) -> Callable[[Turn], bool] | None:
    """A test that an occasion within the present phase has ended. None if it is no such occasion."""
    frames = list(turn.position.frames())
    for at, frame in enumerate(frames):
        if "phase" in frame.names:
            break
        if occasion in frame.names:
            depth = len(frames) - at
            return lambda later: len(later.position.stack) < depth and len(later.phase) >= len(turn.phase)
    return None


def openers(scene: Scene, turn: Turn, lead: Arrive) -> Iterator[Change]:
    """The actions on offer that bring one of the lead's nearer.

    Those are the ones inside which it is offered, the ones that ready a named piece for it by changing a state that it
    reads, and the plain answers to a forced choice.
    """
    program, prompt, reads = scene.program, turn.pending, scene.engine.fast.reads
    if not isinstance(prompt, Prompt):
        return
    read = {column for name in lead.actions for column in reads.of_declaration(program.actions[name]).columns}
    pieces = [(one, piece_type(scene, one)) for one in scene.pieces]

    def readies(action: Action) -> bool:
        is_simple = len(action.parameters) == 1 and any(_fits(type_, action.parameters[0]) for _, type_ in pieces)
        return is_simple and not (read - {PLACES}).isdisjoint(_written_by(program, action))

    found = list(islice(_naming(scene, turn, readies, pieces), 1))
    for named in ([*pieces, *((one, HEX) for one in scene.hexes)], pieces, []):
        leading = _naming(scene, turn, lambda action: _leads_to(program, action, lead.actions), named)
        found = found or list(islice(leading, _OPENERS))
    for offer in prompt.decide.offers if prompt.decide.must and not found else ():
        if offer in prompt.offers and not program.actions[offer.action].parameters:
            yield from (_played(scene, turn, answer, "forced") for answer in prompt.instances(offer))
    yield from (_played(scene, turn, answer, ("open", answer.offer.action)) for answer in found)


def _declined(turn: Turn, has_arrived: Callable[[Turn], bool], left: int, dice: int) -> tuple[list[str], Turn] | None:
    pending, answers = turn.pending, list[Answer]()
    if isinstance(pending, Prompt) and not pending.decide.must:
        answers = [Done()]
    elif isinstance(pending, i.Chance) and not pending.pool and dice:
        results, dice = list(turn.chances()), dice - 1
        answers = [*dict.fromkeys((results[len(results) // 2], results[0], results[-1]))]
    for answer in answers if left else ():
        later = turn.after(answer)
        if rest := ([], later) if has_arrived(later) else _declined(later, has_arrived, left - 1, dice):
            return [turn.text(answer), *rest[0]], rest[1]
    return None


def declining(
    scene: Scene, turn: Turn, now: schedule.Date, has_arrived: Callable[[Turn], bool], dice: int = 1
) -> Iterator[Change]:
    """Going on by `done`, if that comes to the wanted decision. So many `dice` may be passed: middling, low or high."""
    if found := _declined(turn, has_arrived, _DECLINED, dice):
        texts, later = found
        there, rolls = schedule.called(later, later.position, now), [text for text in texts if text != "done"]
        text = f"play goes on to {there}{f', after a {listed(rolls)}' if rolls else ''}"
        cost = Cost.PLAY if now == schedule.counters(scene.program, later.position) else Cost.LATER
        yield Change("" if there == schedule.called(turn, turn.position, now) else text, tuple(texts), cost, WAIT)


def leaps(
    scene: Scene, turn: Turn, now: schedule.Date, test: Callable[[schedule.Moment], bool], actions: Sequence[str]
) -> Iterator[Change]:
    """The next phases that pass a test and offer one of the actions; or, with none, that are like the present one."""
    program, here = scene.program, schedule.phase_of(turn.position)
    wanted = _offering_blocks(program, actions, scene.side)
    own_sides = schedule.sides_at(turn.position, program).values()

    def suits(moment: schedule.Moment) -> bool:
        block, sides = moment.position.top.block, schedule.sides_at(moment.position, program).values()
        if not actions:
            return block == here and set(sides) <= set(own_sides) and test(moment)
        is_anothers = scene.side is not None and sides and scene.side not in sides
        return not is_anothers and not wanted.isdisjoint(_inside(program, block)) and test(moment)

    for moment, is_step in product(islice(filter(suits, schedule.moments(turn)), 2), (False, True)):
        step = _step_towards(program, moment.position.top.block, wanted) if is_step else None
        if step is not None or not is_step:
            cost = Cost.PLAY if now == schedule.counters(program, moment.position) else Cost.LATER
            text = f"it is {schedule.called(turn, moment.position, now, step)}"
            yield Change(text, (schedule.beginning_at(turn, moment, step),), cost, WAIT)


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
