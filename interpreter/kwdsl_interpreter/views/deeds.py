"""The text of an action or a die, as one side may know it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from kwdsl_interpreter.actions.decisions import Answer, ChanceResult, Done, LegalAction, Prompt
from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.engine import Engine, chance_verb
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.instructions import Chance
from kwdsl_interpreter.ir.program import count_of
from kwdsl_interpreter.ir.types import Form
from kwdsl_interpreter.machine import Happening
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.secrecy import SideEvaluator, flows_of
from kwdsl_interpreter.visibility import Visibility

from .log import words_across

IN_SECRET = " in secret"


class Deed(NamedTuple):
    """An answer that has been applied."""

    before: Position
    answer: Answer
    happenings: Sequence[Happening]
    after: Position


def told(engine: Engine, deed: Deed, side: str | None) -> str:
    """Its text; or only its verb if the rest is secret. A path that leaves the side's sight is told only by its end."""
    before, answer, happenings, after = deed
    if (orders := secret_orders(engine, before, side)) and _is_for_own_offer(deed):
        return orders
    named = engine.pieces_of(answer) if isinstance(answer, LegalAction) else []
    words = words_across(engine, before, after, side, named)
    if not words.visibility.hideable:
        return engine.text(words, before, answer)
    if isinstance(answer, LegalAction):
        action, env = engine.program.actions[answer.offer.action], dict(answer.env)
        ending = _last_within(engine, deed, answer)
        evaluator = SideEvaluator(engine.fast, Visibility.of(engine.fast, ending, side))
        for parameter in action.parameters:
            if evaluator.fields.hider(before.depth, parameter.name) is not None:
                if parameter.mode is not Mode.PATH:
                    return verb_of(action) + IN_SECRET
                env[parameter.name] = env[parameter.name]._replace(spelled=False)
        if any(evaluator.visibility.hides(piece, "place") for piece in named):
            return verb_of(action) + IN_SECRET
        answer = answer._replace(env=env)
    elif isinstance(answer, ChanceResult):
        chance = happenings[0].instruction
        assert isinstance(chance, Chance)
        if chance.into.type.form is Form.PIECE:
            if answer.value in words.visibility.handles or words.visibility.hides(answer.value, "place"):
                return chance_verb(chance) + IN_SECRET
        elif _is_hidden(engine, chance, _last_with_field(deed), side):
            return chance_verb(chance) + IN_SECRET
    return engine.text(words, before, answer)


def secret_orders(engine: Engine, position: Position, side: str | None) -> str:
    """If another side is deciding on nothing but written orders that `side` may not count, the text for any answer.

    It stands for `done` too, or else the log would tell whether none, some or all of the orders were given.
    """
    pending = engine.pending(position) if side and engine.program.uncounted else None
    if not isinstance(pending, Prompt) or pending.actor == side:
        return ""
    actions, visibility = (
        {offer.action for offer in pending.decide.offers},
        Visibility.of(engine.fast, position, side, ()),
    )
    if not all(flows_of(engine.program).is_order(name) and visibility.hides(None, count_of(name)) for name in actions):
        return ""
    verbs = sorted({verb_of(engine.program.actions[name]) for name in actions})
    return listed(verbs, "or") + IN_SECRET if verbs else ""


def _is_for_own_offer(deed: Deed) -> bool:
    return isinstance(deed.answer, Done) or (isinstance(deed.answer, LegalAction) and not deed.answer.offer.is_free)


def runner(engine: Engine, deed: Deed, side: str) -> str:
    """The side in whose run of secret actions this one stands, if `side` may not count them; otherwise ""."""
    if secret_orders(engine, deed.before, side) and _is_for_own_offer(deed):
        pending = engine.pending(deed.before)
        assert isinstance(pending, Prompt)
        return pending.actor
    if isinstance(deed.answer, LegalAction):
        under_way = [(deed.answer.offer.action, deed.answer.env["actor"])]
    else:  # A secret die is a part of the action that called for it.
        under_way = [(frame.names[0], frame.fields.get("actor")) for frame in deed.before.frames()]
    visibility = Visibility.of(engine.fast, deed.before, side, ())
    actors = [actor for name, actor in under_way if actor != side and visibility.hides(None, count_of(name))]
    return actors[0] if actors and told(engine, deed, side).endswith(IN_SECRET) else ""


def _positions(deed: Deed) -> list[Position]:
    return [*(position for _, *around in deed.happenings for position in around), deed.after]


def _last_within(engine: Engine, deed: Deed, action: LegalAction) -> Position:
    """The position as an action ends, or as it stops for a decision."""
    block, depth = engine.program.actions[action.offer.action].block, deed.before.depth

    def is_within(position: Position) -> bool:
        return position.depth > depth and position.stack[-1 - depth].block == block

    return [engine.machine.opened(deed.before, block, action.env), *takewhile(is_within, _positions(deed))][-1]


def _last_with_field(deed: Deed) -> Position:
    """The last position before the occasion that called for a die ends."""
    depth = deed.before.depth
    return list(takewhile(lambda position: position.depth >= depth, _positions(deed)))[-1]


def _is_hidden(engine: Engine, chance: Chance, position: Position, side: str | None) -> bool:
    try:
        SideEvaluator(engine.fast, Visibility.of(engine.fast, position, side)).value(chance.into, position, {})
    except Secret:
        return True
    return False
