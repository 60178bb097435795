"""The parts of a view that change little: the map, its looks and the outline of play. Each is built once."""

from collections.abc import Iterator
from functools import cached_property

from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.fast.evaluator import FastEvaluator
from kwdsl_interpreter.ir.dependencies import expressions_of, within
from kwdsl_interpreter.ir.expressions import Const, Expr, Reaches
from kwdsl_interpreter.ir.instructions import Open
from kwdsl_interpreter.ir.program import PLACES, Attribute, Look
from kwdsl_interpreter.ir.types import SIDE, TRUTH, Env, Form, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.results import HexsideView, HexView, LookView, Overlay, PhaseView

_HEXES_KEPT = 50_000


class ViewCache:
    def __init__(self, fast: FastEvaluator) -> None:
        self.fast, self.program = fast, fast.program
        self._hexes: dict[tuple[Value, ...], HexView] = {}
        self._naming: dict[Expr, bool] = {}
        self._looks: dict[Look, tuple[Value, list[LookView]]] = {}

    @cached_property
    def _of_hexes(self) -> list[Attribute]:
        return [a for a in self.program.attributes.values() if a.owner == "hex" and a.column != PLACES]

    def hexes(self, position: Position, words: Words) -> tuple[HexView, ...]:
        """A hex is rebuilt only for facts that it has not had before."""
        board, facts = self.program.board, position.facts
        columns = {a: a.values if a.column is None else facts[a.column] for a in self._of_hexes}
        # What a piece is called depends on who looks, so the key holds its name.
        keyed = (
            [None if v is None else str(words.plain(v, a.type)) for v in column]
            if a.type.member.form is Form.PIECE
            else column
            for a, column in columns.items()
            if a.column is not None or a.type.member.form is Form.PIECE
        )
        if len(self._hexes) > _HEXES_KEPT:
            self._hexes = {}
        kept, found = self._hexes, []
        for key in zip(range(len(board.labels)), *keyed, strict=False):
            if key not in kept:
                index, (x, y) = key[0], board.points[key[0]]
                attributes = {a.name: words.plain(column[index], a.type) for a, column in columns.items()}
                kept[key] = HexView(name=board.labels[index], x=x, y=y, attributes=attributes)
            found.append(kept[key])
        return tuple(found)

    @cached_property
    def hexsides(self) -> tuple[HexsideView, ...]:
        labels = self.program.board.labels
        return tuple(
            HexsideView(hexes=(labels[a], labels[b]), features=tuple(sorted(features)))
            for a, b, features, _ in self.program.board.hexsides
        )

    @cached_property
    def _outline(self) -> list[tuple[int, ...]]:
        """Each phase in order, as the blocks of the phases that lead to it."""
        blocks, found = self.program.blocks, dict[tuple[int, ...], None]()
        visited: set[tuple[int, tuple[int, ...]]] = set()

        def visit(block: int, path: tuple[int, ...]) -> None:
            if (block, path) in visited or block in path:
                return
            visited.add((block, path))
            if "phase" in blocks[block].names:
                path = (*path, block)
                found[path] = None
            for step in blocks[block].code:
                if isinstance(step, Open):
                    visit(step.block, path)

        visit(0, ())
        return list(found)

    def sequence(self, position: Position) -> tuple[PhaseView, ...]:
        now = tuple(frame.block for frame in position.frames() if "phase" in frame.names)[::-1]
        return tuple(
            PhaseView(title=self.program.blocks[path[-1]].title, depth=len(path) - 1, open=now[: len(path)] == path)
            for path in self._outline
        )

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
                found.append(Overlay(name=formula.name, reads=reads, about=types[0].name if types else ""))
        return tuple(found)

    def may_tell(self, expr: Expr, veiled: ReferenceEvaluator) -> bool:
        """Whether only `veiled` can safely work it out: it reads a secret, or singles out a piece by name."""
        if expr not in self._naming:
            parts = within(self.program, expr)
            self._naming[expr] = any(isinstance(part, Const) and part.type.form is Form.PIECE for part in parts)
        return veiled.touches_secrets(expr) or (self._naming[expr] and bool(veiled.visibility.handles))

    def looks(self, position: Position, words: Words, veiled: ReferenceEvaluator) -> Iterator[LookView]:
        """What rests on a secret is left undrawn."""
        for look in self.program.looks:
            exprs = (look.condition, *look.traits.values())
            reads = [self.fast.reads.of(expr) for expr in exprs]
            is_veiled = any(self.may_tell(expr, veiled) for expr in exprs)
            is_piece = look.subject not in ("hex", "hexside")
            if is_piece or is_veiled or any(one.stack for one in reads):
                yield from self._applied(look, position, words, veiled if is_veiled else self.fast, fixed=False)
                continue
            key = [position.facts[column] for one in reads for column in sorted(one.columns)]
            known = self._looks.get(look)
            if known is None or known[0] != key:
                known = self._looks[look] = key, self._applied(look, position, words, self.fast, fixed=not key)
            yield from known[1]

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
                        else words.shown(evaluator.value(expr, position, env), expr.type)
                        for expr in look.traits.values()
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
