"""What can be done with a piece or place now, and what could be done with a piece at another time."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.english import capitalised, listed
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.explain import verdicts
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.outlines import Outline, broken_bans, given_env, outsiders, plain_obstacle
from kwdsl_interpreter.explain.reasons import Reason
from kwdsl_interpreter.explain.timing import phase_title
from kwdsl_interpreter.ir.actions import Action, Mode
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis
from kwdsl_interpreter.ir.expressions import Const, Expr, free_names
from kwdsl_interpreter.ir.instructions import Decide, Jump, Manner, Offer, Open
from kwdsl_interpreter.ir.program import PLACES, Program
from kwdsl_interpreter.ir.types import SIDE, Form, Type, Value
from kwdsl_interpreter.position import Position

from .figures import gist

_EFFORT = 300
"""The drafts that are tried for one action. A card must be quick, and `why` of the action itself looks further."""
_REFUSED = 2
_LATER = 4


class _Opening(NamedTuple):
    """A place in the sequence of play where a side may take an action."""

    side: Expr
    offer: Offer
    phase: str
    conditions: tuple[Expr, ...]
    """Those on the way to it that depend only on the options."""


def slots(action: Action, type_: Type) -> list[int]:
    """The parameters that can hold a piece of this type, or a place."""
    return [
        index
        for index, parameter in enumerate(action.parameters)
        if parameter.mode in (Mode.ONE, Mode.SET)
        and (parameter.type.member == type_ or (type_.is_place and parameter.type.form is Form.PLACE))
    ]


def is_acting(program: Program, position: Position, piece: int) -> bool:
    """Whether the innermost action under way was taken for this piece, as an activation is."""
    frame = next((one for one in position.frames() if one.names[0] in program.actions), None)
    parameters = program.blocks[frame.block].parameters if frame else ()
    return any(p.type.form is Form.PIECE and frame and frame.fields.get(p.name) == piece for p in parameters)


def _outlines(explainer: Explainer, prompt: Prompt, value: Value, type_: Type) -> Iterator[tuple[Offer, Outline]]:
    is_subject = type_.form is Form.PIECE and is_acting(explainer.program, prompt.position, value)
    for offer in prompt.offers:
        if offer.manner is not Manner.UNLISTED:
            drafting = prompt.drafting(offer)
            yield from ((offer, Outline(drafting, {index: (value,)})) for index in slots(drafting.action, type_))
            has_pieces = any(p.type.member.form is Form.PIECE for p in drafting.action.parameters)
            if is_subject and not has_pieces and not offer.is_free:
                yield offer, Outline(drafting, {})


def now(explainer: Explainer, position: Position, value: Value, type_: Type, owner: str | None) -> list[Reason]:
    """Only the side to act and the referee are told what is legal. Refusals are given for the actor's own pieces."""
    prompt = explainer.engine.pending(position)
    if not isinstance(prompt, Prompt):
        return []
    actor, is_piece = explainer.words.shown(prompt.actor, SIDE), type_.form is Form.PIECE
    if explainer.side not in (None, prompt.actor):
        return [explainer.fact(f"It is for {actor} to act.", prompt.decide.rule)] if is_piece else []
    possible, impossible, is_sure = dict[str, Reason](), dict[str, Outline](), True
    for offer, outline in _outlines(explainer, prompt, value, type_):
        ways, question = outline.ways(_EFFORT), outline.question(explainer.words)
        if ways.is_possible:
            text = outline.text(explainer.words, ways.values, is_complete=ways.is_complete)
            line = explainer.fact(f"{capitalised(actor)} may now {text}.", outline.action.rule, questions=(question,))
            possible.setdefault(text, line)
        elif not ways.is_complete:
            is_sure = False
        elif not offer.is_free:
            impossible.setdefault(question, outline)
    if possible or not is_piece or not is_sure:
        return list(possible.values())
    is_gone = not explainer.words.visibility.hides(value, "place") and position.facts[PLACES][value] is None
    refused = list(impossible.items())[:_REFUSED] if owner in (None, prompt.actor) and not is_gone else []
    reasons: list[Reason] = []
    for question, outline in refused:
        if reasons and _is_for_others(explainer, position, outline):
            continue
        found = _refusal(explainer, position, outline, question)
        if found and all(found.rule != other.rule for other in reasons):
            reasons.append(found)
    text = f"The game is waiting for {actor}, who can do nothing with it now."
    return [explainer.fact(text, reasons=reasons) if reasons else explainer.fact(text, prompt.decide.rule)]


def _is_for_others(explainer: Explainer, position: Position, outline: Outline) -> bool:
    """Whether the piece is not even of the sort that the action takes."""
    with suppress(Fault, NotYet, Secret):
        return any(outsiders(explainer, position, outline.action, outline.known()))
    return False


def _refusal(explainer: Explainer, position: Position, outline: Outline, question: str) -> Reason | None:
    obstacle, subject = plain_obstacle(explainer, position, outline.action, outline.known()), question
    for subject in outline.nearest_texts(explainer, 1) if obstacle is None else ():
        reasons = verdicts.of_action(explainer, position, subject).reasons
        obstacle = next((reason for reason in reasons if reason.role == "forbids"), None)
    if obstacle is None or obstacle.rule is None:
        return None
    because = f", as {facts}" if subject == question and (facts := gist(obstacle.reasons)) else ""
    text = f"`{subject}` is forbidden{because}. {obstacle.rule.statement}"
    return Reason(text=text, rule=obstacle.rule, questions=(question,))


@lru_cache(maxsize=8)
def _openings(program: Program) -> list[_Opening]:
    """Each voluntary offer, with the phase that it stands in, in the order of play."""
    found, visited = list[_Opening](), set[tuple[int, str, tuple[Expr, ...]]]()
    reads, options = DependencyAnalysis(program), {program.attributes[name].column for name in program.options}

    def is_on_options(condition: Expr) -> bool:
        read = reads.of(condition)
        return read.columns <= options and not read.stack and not free_names(condition)

    def visit(index: int, phase: str, outer: tuple[Expr, ...]) -> None:
        block = program.blocks[index]
        phase = block.title if "phase" in block.names else phase
        if (index, phase, outer) in visited:
            return
        visited.add((index, phase, outer))
        branches = list[tuple[Expr, int]]()
        for pc, step in enumerate(block.code):
            conditions = tuple(dict.fromkeys((*outer, *(condition for condition, end in branches if pc < end))))
            if isinstance(step, Jump) and step.unless and is_on_options(step.unless):
                branches.append((step.unless, step.target))
            elif isinstance(step, Open):
                visit(step.block, phase, conditions)
            elif isinstance(step, Decide):
                for offer in (offer for offer in step.offers if not offer.is_free):
                    if phase and not step.must and not offer.args:
                        found.append(_Opening(step.side, offer, phase, conditions))
                    visit(program.actions[offer.action].block, phase, conditions)

    visit(0, "", ())
    return found


def later(explainer: Explainer, position: Position, piece: int, type_: Type, owner: str | None) -> list[Reason]:
    """The actions that other phases offer, where nothing about the piece as it stands rules them out."""
    program, phases, suits = explainer.program, dict[str, dict[str, None]](), dict[str, bool]()
    current = next((program.blocks[frame.block].title for frame in position.frames() if "phase" in frame.names), "")
    is_own_turn = isinstance(prompt := explainer.engine.pending(position), Prompt) and prompt.actor == owner
    openings = sorted(_openings(program), key=lambda one: not _is_major(program.actions[one.offer.action]))
    for side, offer, phase, conditions in openings if owner and not position.ending else ():
        action = program.actions[offer.action]
        if (isinstance(side, Const) and side.value != owner) or (phase == current and is_own_turn):
            continue
        if action.name not in suits:
            suits[action.name] = any(_suits(explainer, position, action, i, piece, owner) for i in slots(action, type_))
        if suits[action.name] and _all_hold(explainer, position, (*conditions, offer.guard), owner):
            phases.setdefault(verb_of(action), {})[phase_title(phase)] = None
    by_phase: dict[str, list[str]] = {}
    for verb, titles in list(phases.items())[:_LATER]:
        by_phase.setdefault(listed(list(titles)[:2], "or"), []).append(f"`{verb}`")
    parts = [f"{listed(verbs)} in the {phase}" for phase, verbs in by_phase.items()]
    return [explainer.fact(f"At other times: {'; '.join(parts)}.")] if parts else []


def _is_major(action: Action) -> bool:
    return bool(action.odds_of) or any(parameter.mode is Mode.PATH for parameter in action.parameters)


def _all_hold(explainer: Explainer, position: Position, conditions: tuple[Expr, ...], owner: str | None) -> bool:
    with suppress(Fault, NotYet, Secret):
        return all(explainer.value(condition, position, {"actor": owner}) for condition in conditions)
    return False


def _suits(explainer: Explainer, position: Position, action: Action, slot: int, piece: int, owner: str | None) -> bool:
    env, domain = {"actor": owner} | given_env(action, {slot: (piece,)}), action.parameters[slot].domain
    with suppress(Fault, NotYet, Secret):
        if domain and free_names(domain) <= env.keys() and not any(outsiders(explainer, position, action, env)):
            return not any(broken_bans(explainer, position, action, env))
    return False
