"""A position as one side may know it."""

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import form_of, verb_of
from kwdsl_interpreter.engine import Engine, chance_verb
from kwdsl_interpreter.english import listed, number_text, spaced
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.ir.instructions import Chance, Manner
from kwdsl_interpreter.ir.program import PLACES, Attribute, Program
from kwdsl_interpreter.ir.types import PLACE, SIDE, Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import Decision, Outcome, PieceView, View

from .cache import ViewCache


def phases(program: Program, position: Position) -> tuple[str, ...]:
    return tuple(program.blocks[frame.block].title for frame in position.frames() if "phase" in frame.names)[::-1]


def decision(engine: Engine, position: Position, pending: Prompt | Chance, side: str | None) -> Decision:
    """Only the side to act, and the referee, are told which of the offers it can in fact take up."""
    program = engine.program
    occasions = tuple(program.blocks[frame.block].title for frame in position.frames())[-2::-1]
    if isinstance(pending, Chance):
        dice = f"{pending.dice if pending.dice > 1 else ''}d{pending.faces}"
        dice += f", read {pending.lowest} to {pending.lowest + pending.faces - 1}" * (pending.lowest != 1)
        what = spaced(pending.into.key)
        prompt = f"The {what} is to be drawn." if pending.pool else f"The {what} is to be rolled on {dice}."
        forms: tuple[str, ...] = (f"{chance_verb(pending)} RESULT",)
        return Decision(
            actor="chance", prompt=prompt, rule=engine.rules[pending.rule], occasions=occasions, forms=forms
        )
    decide = pending.decide
    offers = [o for o in pending.offers if side not in (None, pending.actor) or pending.is_possible(o)]
    asked = [offer for offer in offers if not offer.is_free] or [o for o in pending.offers if not o.is_free]
    deeds = listed(dict.fromkeys(verb_of(program.actions[offer.action]) for offer in asked), "or")
    who = Words(program).shown(pending.actor, SIDE)
    if decide.account:
        owed = f"{number_text(pending.balance)} in {spaced(decide.account)}"
        prompt = f"{who} {'must pay' if decide.must else 'may spend'} {owed}: {deeds}."
    else:
        prompt = f"{who} {'must choose' if decide.must else 'may choose'}: {deeds}."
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


def outcome(engine: Engine, position: Position) -> Outcome | None:
    if position.ending is None:
        return None
    winner, rule = position.ending.winner, engine.rules[position.ending.rule]
    result = f"{Words(engine.program).shown(winner, SIDE)} wins" if winner else "The game is drawn"
    return Outcome(winner=winner, rule=rule, summary=f"{result} by rule {rule}")


def view(engine: Engine, cache: ViewCache, position: Position, side: str | None) -> View:
    program, board = engine.program, engine.program.board
    words, pending = engine.words(position, side), engine.pending(position)

    def column(attribute: Attribute) -> Value:
        return attribute.values if attribute.column is None else position.facts[attribute.column]

    def described(owner: str, index: int | str, hider: int | None = -1) -> dict[str, Value]:
        owned = (a for a in by_owner.get(owner, ()) if not words.visibility.hides(hider, a.name))
        return {a.name: words.plain(column(a)[index], a.type) for a in owned}

    by_owner: dict[str, list[Attribute]] = {}
    for attribute in program.attributes.values():
        if attribute.column != PLACES:
            by_owner.setdefault(attribute.owner, []).append(attribute)
    everyone = frozenset(p for p in range(len(program.pieces)) if not words.visibility.hides(p, "place"))
    veiled = ReferenceEvaluator(program, words.visibility, engine.fast)
    pieces = (
        PieceView(
            name=words.visibility.name(piece),
            type=program.pieces[piece].type,
            place=words.plain(position.facts[PLACES][piece], PLACE),
            label=_label(engine, cache, veiled, words, position, piece),
            attributes=described(program.pieces[piece].type, piece, piece),
            hidden=piece in words.visibility.hidden,
        )
        for piece in words.visibility.ordered(everyone, Type(Form.PIECE))
    )
    tracks = (
        a for a in by_owner.get("", ()) if a.name not in program.options and not words.visibility.hides(None, a.name)
    )
    return View(
        game=program.title,
        side=side or "referee",
        phase=phases(program, position),
        decision=decision(engine, position, pending, side) if pending else None,
        outcome=outcome(engine, position),
        tracks={a.name: words.plain(column(a), a.type) for a in tracks}
        | {f"{one}.{name}": value for one in program.kinds["side"] for name, value in described("side", one).items()},
        shape=board.shape,
        hexes=cache.hexes(position, words),
        hexsides=cache.hexsides,
        boxes=board.boxes,
        pieces=tuple(pieces),
        states=tuple(f"{a.owner}.{a.name}" for a in program.attributes.values() if a.owner and a.column),
        sides=program.sides,
        titles=program.titles,
        sequence=cache.sequence(position),
        looks=tuple(cache.looks(position, words, veiled)),
        overlays=cache.overlays,
    )


def _label(
    engine: Engine, cache: ViewCache, veiled: ReferenceEvaluator, words: Words, position: Position, piece: int
) -> str:
    type_name = engine.program.pieces[piece].type
    try:
        parts = engine.program.labels.get(type_name, ())
        evaluator = veiled if any(cache.may_tell(part, veiled) for part in parts) else engine.fast
        values = (evaluator.value(part, position, {type_name: piece}) for part in parts)
        return "-".join(words.shown(value, part.type) for value, part in zip(values, parts, strict=True))
    except Secret:
        return ""
