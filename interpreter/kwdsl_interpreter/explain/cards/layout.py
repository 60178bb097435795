"""What a card holds, and in what order. The rulebook's `describe` words it, and its attributes do if that is silent."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from kwdsl_interpreter.english import capitalised, listed, spaced
from kwdsl_interpreter.errors import Fault, NotYet, Secret
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.phrases import negated
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.instructions import Win
from kwdsl_interpreter.ir.program import PLACES, Attribute
from kwdsl_interpreter.ir.types import BOX, HEX, NUMBER, PLACE, TRUTH, Env, Form, Type, Value
from kwdsl_interpreter.ir.wording import Aspect, Sort
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.wording import Narrator

from . import abilities
from .figures import Figures, locals_for, rests_on_route

CARD_LINES = 20
"""It leaves room on a screen for a front end to say how to ask further."""
_VALUES = 5
_LISTED = 12


def of_piece(explainer: Explainer, position: Position, piece: int) -> Explanation:
    type_ = Type(Form.PIECE, explainer.program.pieces[piece].type)
    card = _Card(explainer, position, piece, type_)
    owner, title = card.attribute("side"), card.title()
    lines = [*card.whereabouts(title), *card.facts(), *card.key(), *card.secrets()]
    lines += abilities.now(explainer, position, piece, type_, owner)
    lines += abilities.later(explainer, position, piece, type_, owner)
    return card.fitted(title, lines)


def of_place(explainer: Explainer, position: Position, place: int) -> Explanation:
    type_ = HEX if explainer.program.board.is_hex(place) else BOX
    card = _Card(explainer, position, place, type_)
    lines = [*card.facts(), *card.hexsides(), *card.occupants()]
    return card.fitted(card.title(), lines + abilities.now(explainer, position, place, type_, None))


def standing(explainer: Explainer, position: Position) -> tuple[Reason, ...]:
    """How the sides stand, or if the rulebook does not say, the rules that can end the game."""
    narrator = Narrator(explainer.engine, explainer.words)
    if explainer.program.remarks_on(Sort.GAME, "", Aspect.STANDING):
        lines = map(narrator.line, narrator.all(Sort.GAME, "", Aspect.STANDING, position, {}))
        return tuple(explainer.fact(line.text, questions=line.questions) for line in lines)
    rules = {step.rule for block in explainer.program.blocks for step in block.code if isinstance(step, Win)}
    return tuple(explainer.fact(explainer.engine.rules[rule].statement, rule) for rule in sorted(rules))


class _Card:
    def __init__(self, explainer: Explainer, position: Position, value: int, type_: Type) -> None:
        self.explainer, self.position, self.value, self.type = explainer, position, value, type_
        self.program, self.words, self.visibility = explainer.program, explainer.words, explainer.words.visibility
        self.narrator = Narrator(explainer.engine, explainer.words)
        self.figures = Figures(explainer, self.narrator, position)
        self.kind, self.token = str(type_), self.words.token(value, type_)
        self.env: Env = {self.kind: value}
        self.is_piece = type_.form is Form.PIECE

    def _known(self) -> Iterator[tuple[Attribute, Value]]:
        for attribute in self.program.attributes.values():
            if attribute.owner == self.kind and attribute.column != PLACES:
                if not (self.is_piece and self.visibility.hides(self.value, attribute.name)):
                    column = attribute.values if attribute.column is None else self.position.facts[attribute.column]
                    yield attribute, column[self.value]

    def attribute(self, name: str) -> Value:
        """None if it has no such attribute, or that is hidden."""
        return next((value for attribute, value in self._known() if attribute.name == name), None)

    def title(self) -> str:
        if title := self.narrator.text(Sort.THING, [self.kind], Aspect.TITLE, self.position, self.env):
            return title if title.startswith(self.token) else capitalised(title)
        if self.is_piece and self.value in self.visibility.handles:
            return f"{self.token}, an unidentified {spaced(self.kind)}"
        shown, name = self.words.shown(self.value, self.type), self.attribute("name")
        if self.type == BOX:
            return capitalised(shown)
        opening = f"Hex {shown}" if self.type == HEX and self.program.board.is_grid else shown
        return f"{opening}, {name}" if isinstance(name, str) and name not in ("", shown) else opening

    def whereabouts(self, title: str) -> list[Reason]:
        if self.visibility.hides(self.value, "place"):
            return []
        place = self.position.facts[PLACES][self.value]
        if place is None:
            return [self.explainer.fact("It is not in play.")]
        token, shown = self.words.token(place, PLACE), self.words.shown(place, PLACE)
        others = [self._called(piece) for piece in self._pieces_in(place) if piece != self.value]
        if others and self.program.board.is_hex(place):
            text = f"It is in {shown}, with {listed(_abridged(others))}."
        elif shown in title.replace(self.token, ""):
            return []
        else:
            text = f"It is in {shown}."
        return [self.explainer.fact(text, questions=(token,), hexes=(token,))]

    def _called(self, piece: int) -> str:
        name = self.visibility.name(piece)
        return (
            f"a hidden {spaced(self.program.pieces[piece].type)} ({name})" if piece in self.visibility.handles else name
        )

    def _pieces_in(self, place: int) -> list[int]:
        here = (piece for piece, at in enumerate(self.position.facts[PLACES]) if at == place)
        seen = frozenset(piece for piece in here if not self.visibility.hides(piece, "place"))
        return self.visibility.ordered(seen, Type(Form.PIECE))

    def facts(self) -> list[Reason]:
        topics = [self.token, self.kind] if self.type == BOX else [self.kind]
        about = self.narrator.all(Sort.NAME, self.token, Aspect.ABOUT, self.position, {}) if self.type == BOX else []
        told = [
            one for name in topics for one in self.narrator.all(Sort.THING, name, Aspect.CARD, self.position, self.env)
        ]
        lines = [self.figures.line(one) for one in (*about, *told)]
        remarks = self.program.remarks_on(Sort.THING, self.kind, Aspect.CARD)
        if remarks and all(remark.span.is_from_library for remark in remarks):
            return [*self._attributes(), *lines]  # The library words only what it knows of.
        if lines or (self.is_piece and self._is_described()):
            return lines
        is_on_map = not self.is_piece or (
            not self.visibility.hides(self.value, "place")
            and self.program.board.is_hex(self.position.facts[PLACES][self.value])
        )
        return [*self._attributes(), *islice(self._values(), _VALUES if is_on_map else 0)]

    def _is_described(self) -> bool:
        """Whether the rulebook's silence on this piece is meant. For a hidden one it may come of its secrets."""
        is_hidden = self.value in self.visibility.hidden
        return not is_hidden and bool(self.program.remarks_on(Sort.THING, self.kind, Aspect.CARD))

    def _attributes(self) -> Iterator[Reason]:
        """Those that are printed, and then the game's own states. What is empty or false is left out."""
        for is_state in (False, True):
            parts = []
            for attribute, value in self._known():
                is_said = attribute.name in ("name", "id", "row", "column") or value in (None, "", (), frozenset())
                is_said |= attribute.is_from_library
                if (attribute.column is not None) == is_state and not is_said and value is not False:
                    name = self.program.title_of(f"{self.kind}.{attribute.name}").removeprefix("the ")
                    parts.append(name if value is True else f"{name}: {self.words.shown(value, attribute.type)}")
            if parts:
                yield self.explainer.fact(f"{capitalised('; '.join(parts))}.")

    def _values(self) -> Iterator[Reason]:
        """The values of the thing that rules can modify, and the lines that it traces."""
        for formula in self.program.formulas.values():
            type_ = formula.base.type
            if [p.type for p in formula.parameters] != [self.type] or formula.occasions or not formula.is_value:
                continue
            call = x.Call(type_, formula.base.span, formula.name, locals_for(formula, formula.base))
            is_line = type_ == TRUTH and rests_on_route(self.explainer, call)
            if (type_ == NUMBER or is_line) and not self.program.is_doctrine(formula.rule):
                env = {formula.parameters[0].name: self.value}
                with suppress(Fault, NotYet, Secret):
                    value = self.narrator.evaluator.value(call, self.position, env)
                    text = self.explainer.phrases.of_formula(formula, env)
                    if not is_line:
                        text += f" is {self.words.shown(value, type_)}"
                    elif not value:
                        text = negated(text)
                    questions = tuple(filter(None, [self.figures.question(call, env)]))
                    details = self.figures.details(call, env)
                    yield self.explainer.fact(f"{capitalised(text)}.", formula.rule, details, questions=questions)

    def key(self) -> list[Reason]:
        """What the figures on the counter mean. A counter that shows only words needs no key."""
        if not any(part.type == NUMBER for part in self.program.labels.get(self.kind, ())):
            return []
        meanings = [
            one.text for one in self.narrator.all(Sort.THING, self.kind, Aspect.FIGURE, self.position, self.env)
        ]
        with suppress(Fault, Secret):
            figures = [
                self.words.shown(self.narrator.evaluator.value(part, self.position, self.env), part.type)
                for part in self.program.labels.get(self.kind, ())
            ]
            if len(figures) == len(meanings):
                meanings = [f"{figure} = {meaning}" for figure, meaning in zip(figures, meanings, strict=True)]
            if figures and meanings:
                return [self.explainer.fact(f"On the counter: {'; '.join(meanings)}.")]
        return []

    def secrets(self) -> list[Reason]:
        hidden = self.visibility.hidden.get(self.value, {})
        return [self.explainer.secret(Secret(rule)) for rule in sorted(set(hidden.values()))]

    def hexsides(self) -> list[Reason]:
        board, beyond = self.program.board, dict[str, list[str]]()
        for other in board.neighbours[self.value]:
            features, _ = board.sides.get((self.value, other), ((), ""))
            for feature in sorted(features) or (() if board.is_grid else ["plain"]):
                beyond.setdefault(self.program.title_of(feature), []).append(self.words.shown(other, HEX))
        if list(beyond) == ["plain"] and not board.is_grid:
            return [self.explainer.fact(f"Next to {listed(beyond['plain'])}.")]
        text = "; ".join(f"{feature} to {listed(hexes)}" for feature, hexes in beyond.items())
        return [self.explainer.fact(f"{'Hexsides' if board.is_grid else 'Links'}: {text}.")] if text else []

    def occupants(self) -> list[Reason]:
        pieces = self._pieces_in(self.value)
        names, called = tuple(map(self.visibility.name, pieces)), [self._called(piece) for piece in pieces]
        text = f"Here: {listed(_abridged(called))}." if names else "No piece is to be seen in it."
        return [self.explainer.fact(text, questions=names[:_LISTED], pieces=names)]

    def fitted(self, title: str, lines: list[Reason]) -> Explanation:
        """To fit a screen, details and then whole lines are made minor, last first. A line keeps its rule number."""

        def card() -> Explanation:
            return Explanation(question=self.token, verdict="value", summary=title, reasons=tuple(lines))

        cuts = [(index, True) for index, line in enumerate(lines) if line.reasons][::-1]
        for index, is_detail in cuts + [(index, False) for index in reversed(range(len(lines)))]:
            if card().text(depth=2).count("\n") < CARD_LINES:
                break
            details = tuple(detail.model_copy(update={"minor": True}) for detail in lines[index].reasons)
            rule = lines[index].rule or next((detail.rule for detail in details if detail.rule), None)
            change = {"reasons": details, "rule": rule} if is_detail else {"minor": True}
            lines[index] = lines[index].model_copy(update=change)
        return card()


def _abridged(names: Sequence[str]) -> Sequence[str]:
    return names if len(names) <= _LISTED else [*names[: _LISTED - 2], f"{len(names) - _LISTED + 2} more"]
