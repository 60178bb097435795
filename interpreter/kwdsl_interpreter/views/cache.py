"""The parts of a view that change little: the map, the pieces, their looks and the outline of play."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.fast.evaluator import FastEvaluator
from kwdsl_interpreter.ir.dependencies import expressions_of, within
from kwdsl_interpreter.ir.expressions import Const, Expr, Reaches
from kwdsl_interpreter.ir.program import PLACES, Attribute, Look
from kwdsl_interpreter.ir.types import PLACE, SIDE, TRUTH, Env, Form, Type, Value
from kwdsl_interpreter.ir.wording import Aspect, Hole, Remark, Sort
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import HexsideView, HexView, LookView, Overlay, PieceView

from .sequence import SequenceOfPlay
from .wording import Narrator

_HEXES_KEPT = 50_000
_PIECES_KEPT = 5_000


def _held(words: Words, attribute: Attribute, column: Sequence[Value], index: int) -> Value:
    return words.held(column[index], attribute.type, index if attribute.owner == "hex" else None)


def _varying(columns: Mapping[Attribute, Sequence[Value]], words: Words) -> list[Sequence[Hashable]]:
    """The columns that can look different from one view to the next, as parts of cache keys."""
    varying: list[Sequence[Hashable]] = []
    for attribute, column in columns.items():
        if attribute.type.member.form is Form.PIECE:  # What a piece is called depends on who looks.
            held = (None if one is None else _held(words, attribute, column, at) for at, one in enumerate(column))
            varying.append([None if one is None else str(one) for one in held])
        elif attribute.column is not None:
            varying.append(column)
    return varying


def _is_constant(remark: Remark) -> bool:
    is_plain = remark.items is None and all(isinstance(part, str) for part in remark.parts)
    return is_plain and isinstance(remark.context, Const) and isinstance(remark.condition, Const)


def _expressions_in(remark: Remark) -> list[Expr]:
    holes = [part.expr for part in remark.parts if isinstance(part, Hole)]
    return [remark.context, remark.condition, *holes, *([remark.items] if remark.items else [])]


class ViewCache:
    """One for each program. A `restricted` evaluator is one that raises `Secret` for what the viewer may not know."""

    def __init__(self, fast: FastEvaluator) -> None:
        self.fast, self.program = fast, fast.program
        self._hexes: dict[Hashable, HexView] = {}
        self._pieces: dict[Hashable, PieceView] = {}
        self._fixed_figures: dict[str, tuple[str, ...]] = {}
        self._texts: dict[int, tuple[str, ...]] = {}
        self._names_a_piece: dict[Expr, bool] = {}
        self._looks: dict[Look, tuple[list[Value], list[LookView]]] = {}

    @cached_property
    def _attributes(self) -> dict[str, list[Attribute]]:
        """By owner, leaving out where each piece is."""
        found: dict[str, list[Attribute]] = {}
        for attribute in self.program.attributes.values():
            if attribute.column != PLACES:
                found.setdefault(attribute.owner, []).append(attribute)
        return found

    def _columns(self, owner: str, position: Position) -> dict[Attribute, Sequence[Value]]:
        return {attribute: position.values_of(attribute) for attribute in self._attributes.get(owner, ())}

    def hexes(self, position: Position, words: Words) -> tuple[HexView, ...]:
        """Each hex's view is cached by the values of its attributes that can change."""
        board, columns = self.program.board, self._columns("hex", position)
        if len(self._hexes) > _HEXES_KEPT:
            self._hexes = {}
        kept, found = self._hexes, []
        for key in zip(range(len(board.labels)), *_varying(columns, words), strict=False):
            if key not in kept:
                index, (x, y) = key[0], board.points[key[0]]
                attributes = {a.name: _held(words, a, column, index) for a, column in columns.items()}
                kept[key] = HexView(name=board.labels[index], x=x, y=y, attributes=attributes)
            found.append(kept[key])
        return tuple(found)

    def pieces(
        self, position: Position, words: Words, restricted: ReferenceEvaluator, narrator: Narrator
    ) -> Iterator[PieceView]:
        """The pieces whose place shows. Each one's view is cached by all that can change in it."""
        program, visibility, places = self.program, words.visibility, position.facts[PLACES]
        columns = {name: self._columns(name, position) for name in {piece.type for piece in program.pieces}}
        varying = {name: _varying(own, words) for name, own in columns.items()}
        if len(self._pieces) > _PIECES_KEPT:
            self._pieces = {}
        kept = self._pieces
        shown = frozenset(piece for piece in range(len(program.pieces)) if not visibility.hides(piece, "place"))
        for piece in visibility.ordered(shown, Type(Form.PIECE)):
            name, type_name, hidden = visibility.name(piece), program.pieces[piece].type, visibility.hidden.get(piece)
            label = self._label(piece, position, words, restricted)
            secrets = None if hidden is None else frozenset(hidden)
            figures = self._figures(piece, position, narrator) if label else ()
            order = self._order(piece, position, restricted)
            key = (
                piece,
                name,
                label,
                figures,
                order,
                secrets,
                places[piece],
                *[column[piece] for column in varying[type_name]],
            )
            if key not in kept:
                visible = ((a, column) for a, column in columns[type_name].items() if a.name not in (hidden or ()))
                kept[key] = PieceView(
                    name=name,
                    type=type_name,
                    place=words.plain(places[piece], PLACE),
                    label=label,
                    attributes={a.name: _held(words, a, column, piece) for a, column in visible},
                    hidden=hidden is not None,
                    figures=figures,
                    order=order,
                    text=self._text(piece, position, narrator.engine) if hidden is None else (),
                )
            yield kept[key]

    def _figures(self, piece: int, position: Position, narrator: Narrator) -> tuple[str, ...]:
        type_name = self.program.pieces[piece].type
        if (fixed := self._fixed_figures.get(type_name)) is not None:
            return fixed
        told = narrator.all(Sort.THING, type_name, Aspect.FIGURE, position, {type_name: piece})
        figures, remarks = (
            tuple(one.text for one in told),
            self.program.remarks_on(Sort.THING, type_name, Aspect.FIGURE),
        )
        if all(_is_constant(remark) for remark in remarks):
            self._fixed_figures[type_name] = figures
        return figures

    @cached_property
    def _printed_lines(self) -> dict[str, list[Remark]]:
        """For each type of piece, the lines of its card that read nothing which play can change."""
        return {
            name: [
                remark
                for remark in self.program.remarks_on(Sort.THING, name, Aspect.CARD)
                if all(self.fast.reads.of(expr).static for expr in _expressions_in(remark))
            ]
            for name in {piece.type for piece in self.program.pieces}
        }

    def _text(self, piece: int, position: Position, engine: Engine) -> tuple[str, ...]:
        """It follows from the rulebook alone, so it is no secret from one who knows which piece this is."""
        if piece not in self._texts:
            type_name, narrator = self.program.pieces[piece].type, Narrator(engine, engine.open_words)
            lines = (narrator.told(remark, position, {type_name: piece}) for remark in self._printed_lines[type_name])
            self._texts[piece] = tuple(told.text for line in lines for told in line if told and told.text)
        return self._texts[piece]

    def _order(self, piece: int, position: Position, restricted: ReferenceEvaluator) -> Value:
        """It is asked of every piece in every view, so it does without a narrator's text."""
        type_name = self.program.pieces[piece].type

        def value(expr: Expr) -> Value:
            evaluator = restricted if self._may_reveal(expr, restricted) else self.fast
            return evaluator.value(expr, position, {type_name: piece})

        with suppress(Secret, Fault):
            for remark in reversed(self.program.remarks_on(Sort.THING, type_name, Aspect.ORDER)):
                if remark.items is None and value(remark.context) and value(remark.condition):
                    return next((value(part.expr) for part in remark.parts if isinstance(part, Hole)), None)
        return None

    def _label(self, piece: int, position: Position, words: Words, restricted: ReferenceEvaluator) -> str:
        """The figures on a counter, or nothing if any of them is hidden."""
        type_name = self.program.pieces[piece].type
        parts = self.program.labels.get(type_name, ())
        try:
            evaluator = restricted if any(self._may_reveal(part, restricted) for part in parts) else self.fast
            values = (evaluator.value(part, position, {type_name: piece}) for part in parts)
            return "-".join(words.shown(value, part.type) for value, part in zip(values, parts, strict=True))
        except Secret:
            return ""

    @cached_property
    def hexsides(self) -> tuple[HexsideView, ...]:
        labels = self.program.board.labels
        return tuple(
            HexsideView(hexes=(labels[a], labels[b]), features=tuple(sorted(features)))
            for a, b, features, _ in self.program.board.hexsides
        )

    @cached_property
    def sequence(self) -> SequenceOfPlay:
        return SequenceOfPlay(self.program)

    @cached_property
    def overlays(self) -> tuple[Overlay, ...]:
        found = []
        for formula in self.program.formulas.values():
            types, result = [parameter.type for parameter in formula.parameters], formula.base.type
            is_area = result.is_collection and result.member.form is Form.HEX and types in ([], [SIDE])
            is_line = result == TRUTH and [one.form for one in types] == [Form.PIECE]
            parts = (part for expr in expressions_of(formula) for part in within(self.program, expr))
            if not formula.occasions and (is_area or (is_line and any(isinstance(p, Reaches) for p in parts))):
                reads = formula.reads or " ".join(
                    [spaced(formula.name), *(f"({{{p.name}}})" for p in formula.parameters)]
                )
                named = self.program.remarks_on(Sort.FORMULA, formula.name, Aspect.OVERLAY)
                title = named[-1].written if named else ""
                found.append(Overlay(name=formula.name, reads=reads, about=types[0].name if types else "", title=title))
        return tuple(found)

    def _may_reveal(self, expr: Expr, restricted: ReferenceEvaluator) -> bool:
        """Whether the fast evaluator could give a secret away: the expression reads one, or names a piece."""
        if expr not in self._names_a_piece:
            parts = within(self.program, expr)
            self._names_a_piece[expr] = any(isinstance(part, Const) and part.type.form is Form.PIECE for part in parts)
        return restricted.touches_secrets(expr) or (self._names_a_piece[expr] and bool(restricted.visibility.handles))

    def looks(self, position: Position, words: Words, restricted: ReferenceEvaluator) -> Iterator[LookView]:
        """What rests on a secret is left undrawn. A look of the map is cached until a fact that it reads changes."""
        for look in self.program.looks:
            exprs = (look.condition, *look.traits.values())
            reads = [self.fast.reads.of(expr) for expr in exprs]
            is_secret = any(self._may_reveal(expr, restricted) for expr in exprs)
            is_piece = look.subject not in ("hex", "hexside")
            if is_piece or is_secret or any(one.stack for one in reads):
                yield from self._applied(look, position, words, restricted if is_secret else self.fast, fixed=False)
                continue
            key = [position.facts[column] for one in reads for column in sorted(one.columns)]
            known = self._looks.get(look)
            if known is None or known[0] != key:
                known = self._looks[look] = key, self._applied(look, position, words, self.fast, fixed=not key)
            yield from known[1]

    def printed(self, look: Look, position: Position, words: Words) -> list[LookView]:
        """Nothing, if the look reads anything that play can change."""
        reads = [self.fast.reads.of(expr) for expr in (look.condition, *look.traits.values())]
        if any(one.stack or one.columns for one in reads):
            return []
        return self._applied(look, position, words, self.fast, fixed=True)

    def _applied(
        self, look: Look, position: Position, words: Words, evaluator: Evaluator, *, fixed: bool
    ) -> list[LookView]:
        groups: dict[tuple[str, ...], list[str]] = {}
        for name, env in self._subjects(look.subject, position, words):
            try:
                if evaluator.value(look.condition, position, env):
                    values = (
                        expr.value
                        if isinstance(expr, Const) and expr.type.form is Form.TEXT
                        else (words.token if trait == "facing" else words.shown)(
                            evaluator.value(expr, position, env), expr.type
                        )
                        for trait, expr in look.traits.items()
                    )
                    groups.setdefault(tuple(values), []).append(name)
            except Secret:
                continue
        return [
            LookView(
                subject=look.subject,
                caption=look.caption,
                traits=dict(zip(look.traits, values, strict=True)),
                members=tuple(sorted(members)),
                fixed=fixed,
            )
            for values, members in sorted(groups.items())
        ]

    def _subjects(self, subject: str, position: Position, words: Words) -> Iterator[tuple[str, Env]]:
        labels = self.program.board.labels
        if subject == "hex":
            yield from ((label, {"hex": index}) for index, label in enumerate(labels))
        elif subject == "hexside":
            yield from ((f"{labels[a]} {labels[b]}", {"from": a, "to": b}) for a, b, *_ in self.program.board.hexsides)
        else:
            for index, piece in enumerate(self.program.pieces):
                if piece.type == subject and position.facts[PLACES][index] is not None:
                    if not words.visibility.hides(index, "place"):
                        yield words.visibility.name(index), {subject: index}
