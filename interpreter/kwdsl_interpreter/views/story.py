"""What an action led to, told in the rulebook's own sentences, as one side may know it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from kwdsl_interpreter.actions.notation import verb_of
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import capitalised, doing, listed, with_article
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.ir import instructions as i
from kwdsl_interpreter.ir.expressions import Field, Read
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import SIDE, Env, Form
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.machine import Happening, is_cancelled
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import Sentence
from kwdsl_interpreter.secrecy import Past, pieces_in
from kwdsl_interpreter.visibility import Visibility

from .events import changes_of
from .log import effect_of, words_across
from .view import phases, player_titles
from .wording import Narrator, Told


class Origin(NamedTuple):
    """Where a sentence comes from, so that it can be explained."""

    happening: int
    """The index of the happening that it tells of."""
    rule: int
    position: Position
    """That from which its line was filled in."""
    told: Told | None
    """None if the rulebook has no line for it."""


class Story(NamedTuple):
    sentences: tuple[Sentence, ...]
    tells_action: bool
    """Whether the rulebook has had its say on the action or die itself, even if that was to say nothing."""
    origins: tuple[Origin, ...]
    """One for each sentence."""


def turn_heading(engine: Engine, position: Position, side: str | None) -> str:
    """What the log calls the present turn. It is empty if the rulebook does not say, and has no state `turn`."""
    words, turn = engine.words(position, side), engine.program.attributes.get("turn")
    if heading := Narrator(engine, words).text(Sort.GAME, [""], Aspect.HEADING, position, {}):
        return heading
    if turn is None or turn.column is None or words.visibility.hides(None, "turn"):
        return ""
    return f"Turn {words.shown(position.facts[turn.column], turn.type)}"


def plain_sentence(engine: Engine, position: Position, action: str, heading: str) -> Sentence:
    """For an action or a die that the rulebook has no sentence for. `action` is its text, as the viewer may know it."""
    pending, program = engine.pending(position), engine.program
    assert pending is not None
    if isinstance(pending, i.Chance):
        what, result = program.title_of(pending.into.path).removeprefix("the "), action.partition(" ")[2]
        verb = "drawn" if pending.pool else "rolled"
        text, rule = f"The {what} is {verb}{' ' if result == 'in secret' else ': '}{result}.", pending.rule
    else:
        text, rule = (
            f"{capitalised(doing(engine.open_words.shown(pending.actor, SIDE), 'play'))} `{action}`.",
            pending.decide.rule,
        )
    return Sentence(text=text, rule=engine.rules[rule].label, turn=heading, phase=phases(program, position))


def story(
    engine: Engine,
    start: Position,
    happenings: Sequence[Happening],
    side: str | None,
    past_at: Callable[[int], Past],
    first: int = 0,
) -> Story:
    """`start` is the decision that was answered, and `past_at` gives the past after so many of the happenings.

    The happenings before the index `first` are not told, and `start` is then the position that they led to.
    """
    teller = _Teller(engine, side)
    # Every occasion that was open at the start has begun. One that opens later and never begins has been skipped.
    oldest, begun = start.depth, set[int]()
    for count, happening in enumerate(happenings[first:], first + 1):
        step, before, after = happening
        teller.index = count - 1
        with suppress(Secret):
            if isinstance(step, i.Commit):
                begun.add(before.depth)
                is_action = oldest == start.depth == before.depth - 1 and "action" in before.top.names
                teller.tells_action |= teller.beginning(before, past_at(count)) and is_action
            elif step is None:
                if (before.depth <= oldest or before.depth in begun) and not is_cancelled(before.top):
                    teller.ending(before, past_at(count - 1))
            else:
                teller.change(happening, past_at(count))
        oldest, begun = min(oldest, after.depth), {depth for depth in begun if depth <= after.depth}
    return teller.story()


class _Teller:
    """Collects the sentences of one action.

    A change that has no sentence is told plainly if its rule's layer has no sentences at all, so that a variant's
    effects are never lost. So is a piece that comes, goes or moves on the map and that no sentence mentions.
    """

    def __init__(self, engine: Engine, side: str | None) -> None:
        self._engine, self._program, self._side = engine, engine.program, side
        self._found: list[tuple[Sentence, Origin, Sequence[str]]] = []
        """Each with the names of any pieces whose mention elsewhere makes it needless."""
        self._headings: dict[tuple[object, ...], str] = {}
        self._named: set[str] = set()
        """The pieces that some sentence is about, though it may give a long list only in part."""
        self.tells_action = False
        self.index = 0
        """That of the happening that is being told."""

    def story(self) -> Story:
        mentioned = {word.strip(".,:;()") for one, _, names in self._found if not names for word in one.text.split()}
        mentioned |= self._named
        kept = [(one, origin) for one, origin, names in self._found if not (names and mentioned.issuperset(names))]
        return Story(tuple(one for one, _ in kept), self.tells_action, tuple(origin for _, origin in kept))

    def beginning(self, position: Position, past: Past) -> bool:
        """Whether the rulebook has a line for it."""
        names = position.top.names
        if not any(self._program.remarks_on(Sort.OCCASION, name, Aspect.LOG) for name in names):
            return False
        narrator = self._narrator(position, position, past)
        told = narrator.last(Sort.OCCASION, names, Aspect.LOG, position, {})
        self._tell(narrator, [told] if told else [], position, self._program.blocks[position.top.block].rule)
        return told is not None

    def ending(self, position: Position, past: Past) -> None:
        """An action that says nothing as it ends has the lines of the one that it is like."""
        for name in position.top.names:
            if remarks := self._program.closing_remarks(name):
                narrator = self._narrator(position, position, past)
                told = (one for remark in remarks for one in narrator.told(remark, position, {}) if one)
                return self._tell(narrator, list(told), position, self._program.blocks[position.top.block].rule)

    def change(self, happening: Happening, past: Past) -> None:
        step, before, after = happening
        assert step is not None
        if isinstance(step, i.Win):
            self._cut_short(before, past)
        if isinstance(step, i.Store | i.Chance) and not (isinstance(step, i.Store) and step.quiet):
            is_worded = self._stored(step.into, happening, past)
            self.tells_action |= is_worded and isinstance(step, i.Chance)
            if is_worded:
                return
            if isinstance(step.into, Read) and self._program.attributes[step.into.attribute].is_seating:
                return self._reseating(happening, step.rule)
        is_worded_layer = step.span.written.layer in self._program.storied_layers
        if is_worded_layer and isinstance(step, i.Store):
            return
        if isinstance(step, i.Cancel):
            frame = next(frame for frame in before.frames() if set(frame.names) & set(step.occasions))
            action = self._program.actions.get(frame.names[0])
            what = f"attempt to {verb_of(action)}" if action else self._program.title_of(frame.names[0])
            self._add(f"{capitalised(with_article(what))} comes to nothing.", before, step.rule, news=False)
        elif isinstance(step, i.Place) and is_worded_layer and self._stays_off_map(step, before):
            return
        elif (effect := effect_of(self._engine, happening, self._side, past)) and not effect.minor:
            names = self._moved(step, before, after) if is_worded_layer and isinstance(step, i.Place) else ()
            self._add(f"{capitalised(effect.text)}.", before, step.rule, news=isinstance(step, i.Win), names=names)

    def _reseating(self, happening: Happening, rule: int) -> None:
        """It is told even if nobody moves, since that too settles who plays what."""
        shown, titles = self._engine.open_words.shown, player_titles(self._program, happening.after)
        text = f"{listed(f'{title} plays {shown(side, SIDE)}' for side, title in titles.items())}."
        self._add(text, happening.after, rule, news=True)

    def _cut_short(self, position: Position, past: Past) -> None:
        """The game ends without closing its occasions. Those whose own statements are over are still reported."""
        while position.stack:
            if position.top.pc >= self._program.blocks[position.top.block].after:
                self.ending(position, past)
            position = position.popped()

    def _stored(self, into: Field | Read, happening: Happening, past: Past) -> bool:
        """Tells a variable's new value or a state's change. Gives whether the rulebook has a line for it."""
        step, before, after = happening
        assert step is not None
        sort, name = (Sort.STATE, into.attribute) if isinstance(into, Read) else (Sort.VARIABLE, into.path)
        aspects = [aspect for aspect in (Aspect.NEWS, Aspect.LOG) if self._program.remarks_on(sort, name, aspect)]
        if not aspects:
            return False
        narrator, envs = self._narrator(before, after, past), [Env()]
        if isinstance(into, Read):
            owner = self._program.attributes[name].owner
            changes = changes_of(self._engine, narrator.words, into, before)
            envs = [
                {owner: one.subject, "new": one.new} | ({"old": one.old} if one.knows_old else {}) for one in changes
            ]
        is_worded = isinstance(into, Read)
        for env in envs:
            told = next(filter(None, (narrator.last(sort, [name], aspect, after, env) for aspect in aspects)), None)
            self._tell(narrator, [told] if told else [], after, step.rule)
            is_worded |= told is not None
        return is_worded

    def _stays_off_map(self, step: i.Place, before: Position) -> bool:
        """Whether the side sees that it only takes pieces from one box to another, which is book-keeping."""
        value, visibility = self._engine.fast.value, Visibility.of(self._engine.fast, before, self._side)
        seen = (piece for piece in value(step.pieces, before, {}) if not visibility.hides(piece, "place"))
        places = [before.facts[PLACES][piece] for piece in seen]
        if step.place.type.form is not Form.PIECE:
            places.append(value(step.place, before, {}))
        return not any(map(self._program.board.is_hex, places))

    def _moved(self, step: i.Place, before: Position, after: Position) -> list[str]:
        visibility = words_across(self._engine, before, after, self._side).visibility
        pieces = self._engine.fast.value(step.pieces, before, {})
        return [visibility.name(piece) for piece in pieces if not visibility.hides(piece, "place")]

    def _narrator(self, before: Position, after: Position, past: Past) -> Narrator:
        return Narrator(self._engine, words_across(self._engine, before, after, self._side), past)

    def _tell(self, narrator: Narrator, lines: Sequence[Told], position: Position, rule: int) -> None:
        for told in (told for told in lines if told.text):
            self._add(capitalised(told.text), position, rule, news=told.remark.aspect is Aspect.NEWS, told=told)
            visibility = narrator.words.visibility
            for hole, value in zip(told.holes, told.values, strict=True):
                seen = (piece for piece in pieces_in(value, hole.expr.type) if piece not in visibility.hidden)
                self._named.update(map(visibility.name, seen))

    def _add(
        self,
        text: str,
        position: Position,
        rule: int,
        *,
        news: bool,
        told: Told | None = None,
        names: Sequence[str] = (),
    ) -> None:
        program = self._program
        states = tuple(position.facts[a.column] for a in program.attributes.values() if a.column and not a.owner)
        if states not in self._headings:
            self._headings[states] = turn_heading(self._engine, position, self._side)
        label = self._engine.rules[rule].label if rule >= 0 else ""
        turn, phase, questions = self._headings[states], phases(program, position), (text,) if label else ()
        sentence = Sentence(text=text, rule=label, news=news, turn=turn, phase=phase, questions=questions)
        self._found.append((sentence, Origin(self.index, rule, position, told), names))
