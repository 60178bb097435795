"""The pending decision, in the rulebook's words where it has any."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import form_of, verb_of
from kwdsl_interpreter.engine import Engine, chance_verb
from kwdsl_interpreter.english import capitalised, listed, number_text
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir.instructions import Chance, Manner, Offer
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.ir.types import SIDE, Env, Value
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Decision, Offered

from .wording import Narrator

DONE = "Done"
"""What declining is called if the rulebook does not say."""


def decision(engine: Engine, position: Position, pending: Prompt | Chance, side: str | None) -> Decision:
    """If the game has secrets, only the side to act and the referee are told which offers are possible."""
    program, narrator = engine.program, Narrator(engine, engine.words(position, side))
    occasions = tuple(program.blocks[frame.block].title for frame in position.frames())[-2::-1]
    if isinstance(pending, Chance):
        asked = narrator.text(Sort.VARIABLE, [pending.into.path], Aspect.QUESTION, position, {})
        return Decision(
            actor="chance",
            prompt=asked or _chance_prompt(program, pending),
            rule=engine.rules[pending.rule],
            occasions=occasions,
            forms=(f"{chance_verb(pending)} RESULT",),
        )
    decide = pending.decide
    is_told = side in (None, pending.actor) or not program.hides
    offers = [offer for offer in pending.offers if not is_told or pending.is_possible(offer)]
    main = [offer for offer in offers if not offer.is_free] or [o for o in pending.offers if not o.is_free]
    balance = None
    if decide.balance:
        with suppress(Secret):
            balance = narrator.evaluator.value(decide.balance, position, {})
    forms = tuple(dict.fromkeys(form_of(program.actions[o.action]) for o in offers if o.manner is not Manner.UNLISTED))
    question, decline = (
        _said(narrator, position, pending, main, aspect) for aspect in (Aspect.QUESTION, Aspect.DECLINE)
    )
    return Decision(
        actor=pending.actor,
        prompt=question or _plain_prompt(engine, pending, main, balance),
        rule=engine.rules[decide.rule],
        occasions=occasions,
        forms=forms if decide.must else (*forms, "done"),
        unlisted=tuple(form_of(program.actions[o.action]) for o in offers if o.manner is Manner.UNLISTED),
        owed=balance,
        account=decide.account or None,
        offers=tuple(dict.fromkeys(_offered(narrator, position, pending, offer) for offer in offers)),
        decline=None if decide.must else decline or DONE,
    )


def _said(narrator: Narrator, position: Position, prompt: Prompt, offers: Sequence[Offer], aspect: Aspect) -> str:
    """The line of the occasion that the decision stands in; or else of its account; or else of its first offer."""
    env, decide = {"actor": prompt.actor}, prompt.decide

    def texts() -> Iterator[str]:
        if not decide.attached:
            yield narrator.text(Sort.OCCASION, position.top.names, aspect, position, env)
        yield narrator.text(Sort.ACCOUNT, [decide.account], aspect, position, env)
        yield from (_of_offer(narrator, position, prompt, offer, aspect) for offer in offers)

    return next(filter(None, texts()), "")


def _of_offer(narrator: Narrator, position: Position, prompt: Prompt, offer: Offer, aspect: Aspect) -> str:
    """An action that says nothing has the line of the one that it is like. It sees the parameters that are bound."""
    action, env = narrator.program.actions[offer.action], Env(actor=prompt.actor)
    for parameter, argument in zip(action.parameters, offer.args, strict=False):
        with suppress(Secret, Fault):
            env[parameter.name] = narrator.evaluator.value(argument, position, {"actor": prompt.actor})
    return narrator.text(Sort.ACTION, narrator.program.blocks[action.block].names, aspect, position, env)


def _offered(narrator: Narrator, position: Position, prompt: Prompt, offer: Offer) -> Offered:
    action = narrator.program.actions[offer.action]
    return Offered(
        name=action.name,
        verb=verb_of(action),
        form=form_of(action),
        title=capitalised(narrator.program.titles.get(action.name) or verb_of(action)),
        help=_of_offer(narrator, position, prompt, offer, Aspect.HELP),
        grave=_of_offer(narrator, position, prompt, offer, Aspect.GRAVE),
        free=offer.is_free,
        listed=offer.manner is not Manner.UNLISTED,
    )


def _plain_prompt(engine: Engine, prompt: Prompt, offers: Sequence[Offer], balance: Value) -> str:
    program, decide = engine.program, prompt.decide
    verbs = listed(dict.fromkeys(verb_of(program.actions[offer.action]) for offer in offers), "or")
    who = engine.open_words.shown(prompt.actor, SIDE)
    if decide.account:
        owed = f"{'a secret amount' if balance is None else number_text(balance)} in {program.title_of(decide.account)}"
        if decide.at_least:
            owed = f"at least {owed}"
        return f"{who} {'must pay' if decide.must else 'may spend'} {owed}: {verbs}."
    return f"{who} {'must' if decide.must else 'may'} {verbs}."


def _chance_prompt(program: Program, chance: Chance) -> str:
    what = program.title_of(chance.into.path).removeprefix("the ")
    if chance.pool:
        return f"The {what} is to be drawn."
    dice = f"{chance.dice}d{chance.faces}" if chance.dice > 1 else f"d{chance.faces}"
    if chance.lowest != 1:
        dice += f", read {chance.lowest} to {chance.lowest + chance.faces - 1}"
    return f"The {what} is to be rolled on {dice}."
