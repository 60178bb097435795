"""A position as one side may know it."""

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import form_of, verb_of
from kwdsl_interpreter.engine import Engine, chance_verb
from kwdsl_interpreter.english import listed, number_text, spaced
from kwdsl_interpreter.ir.instructions import Chance, Manner
from kwdsl_interpreter.ir.program import Attribute, Program
from kwdsl_interpreter.ir.types import SIDE, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import Decision, Outcome, View

from .cache import ViewCache


def phases(program: Program, position: Position) -> tuple[str, ...]:
    return tuple(program.blocks[frame.block].title for frame in position.frames() if "phase" in frame.names)[::-1]


def decision(engine: Engine, position: Position, pending: Prompt | Chance, side: str | None) -> Decision:
    """Only the side to act, and the referee, are told which of the offers it can in fact take up."""
    program = engine.program
    occasions = tuple(program.blocks[frame.block].title for frame in position.frames())[-2::-1]
    if isinstance(pending, Chance):
        return Decision(
            actor="chance",
            prompt=_chance_prompt(pending),
            rule=engine.rules[pending.rule],
            occasions=occasions,
            forms=(f"{chance_verb(pending)} RESULT",),
        )
    decide = pending.decide
    offers = [o for o in pending.offers if side not in (None, pending.actor) or pending.is_possible(o)]
    asked = [offer for offer in offers if not offer.is_free] or [o for o in pending.offers if not o.is_free]
    verbs = listed(dict.fromkeys(verb_of(program.actions[offer.action]) for offer in asked), "or")
    who = engine.open_words.shown(pending.actor, SIDE)
    if decide.account:
        owed = f"{number_text(pending.balance)} in {spaced(decide.account)}"
        if decide.at_least:
            owed = f"at least {owed}"
        prompt = f"{who} {'must pay' if decide.must else 'may spend'} {owed}: {verbs}."
    else:
        prompt = f"{who} {'must choose' if decide.must else 'may choose'}: {verbs}."
    forms = tuple(dict.fromkeys(form_of(program.actions[o.action]) for o in offers if o.manner is not Manner.UNLISTED))
    return Decision(
        actor=pending.actor,
        prompt=prompt,
        rule=engine.rules[decide.rule],
        occasions=occasions,
        forms=forms if decide.must else (*forms, "done"),
        unlisted=tuple(form_of(program.actions[o.action]) for o in offers if o.manner is Manner.UNLISTED),
        owed=pending.balance if decide.account else None,
        account=decide.account or None,
    )


def _chance_prompt(chance: Chance) -> str:
    what = spaced(chance.into.key)
    if chance.pool:
        return f"The {what} is to be drawn."
    dice = f"{chance.dice}d{chance.faces}" if chance.dice > 1 else f"d{chance.faces}"
    if chance.lowest != 1:
        dice += f", read {chance.lowest} to {chance.lowest + chance.faces - 1}"
    return f"The {what} is to be rolled on {dice}."


def outcome(engine: Engine, position: Position) -> Outcome | None:
    if position.ending is None:
        return None
    winner, rule = position.ending.winner, engine.rules[position.ending.rule]
    result = f"{engine.open_words.shown(winner, SIDE)} wins" if winner else "The game is drawn"
    return Outcome(winner=winner, rule=rule, summary=f"{result} by rule {rule}")


def view(engine: Engine, cache: ViewCache, position: Position, side: str | None) -> View:
    program, board = engine.program, engine.program.board
    words, pending = engine.words(position, side), engine.pending(position)

    restricted = ReferenceEvaluator(program, words.visibility, engine.fast)
    return View(
        game=program.title,
        side=side or "referee",
        phase=phases(program, position),
        decision=decision(engine, position, pending, side) if pending else None,
        outcome=outcome(engine, position),
        tracks=_tracks(program, position, words),
        shape=board.shape,
        hexes=cache.hexes(position, words),
        hexsides=cache.hexsides,
        boxes=board.boxes,
        pieces=tuple(cache.pieces(position, words, restricted)),
        states=tuple(f"{a.owner}.{a.name}" for a in program.attributes.values() if a.owner and a.column),
        sides=program.sides,
        titles=program.titles,
        sequence=cache.sequence(position),
        looks=tuple(cache.looks(position, words, restricted)),
        overlays=cache.overlays,
    )


def _tracks(program: Program, position: Position, words: Words) -> dict[str, Value]:
    """The attributes of the game itself, other than its options, and then those of each side."""

    def current(attribute: Attribute) -> Value:
        return attribute.values if attribute.column is None else position.facts[attribute.column]

    of_game = (a for a in program.attributes.values() if not a.owner and a.name not in program.options)
    of_sides = [a for a in program.attributes.values() if a.owner == "side"]
    tracks = {a.name: words.plain(current(a), a.type) for a in of_game if not words.visibility.hides(None, a.name)}
    for side in program.kinds["side"]:
        tracks |= {f"{side}.{a.name}": words.plain(current(a)[side], a.type) for a in of_sides}
    return tracks
