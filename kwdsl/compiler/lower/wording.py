"""Checks each `describe`: what it is about, that this can have such a line, and the expressions in its text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kwdsl.compiler.assemble.clauses import Placed, block_of
from kwdsl.compiler.check.declarations import GAME
from kwdsl.compiler.check.names import ACTOR, Scope, locals_of
from kwdsl.compiler.diagnostics import AlreadyReported, Problem, Report, unknown
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.templates import holes_in
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.types import Form, Name, Type
from kwdsl_interpreter.ir.wording import ASKING, NAMING, TELLING, Aspect, Hole, Remark, Sort

from .guards import Guards, all_of


class _Meaning(NamedTuple):
    """One thing that a topic names, the lines that it can have, and what those can see."""

    sort: Sort
    name: str
    aspects: Sequence[Aspect]
    scope: Scope = Scope()


class Wording:
    """`variables` holds each field that a statement rolls, draws or fixes, with the scope just after that statement."""

    def __init__(self, guards: Guards, variables: Sequence[tuple[x.Field, Scope]], report: Report) -> None:
        self._guards, self._variables, self._report = guards, variables, report
        self._assembly, self._checker, self._names = guards.assembly, guards.checker, guards.names
        statements = (one for clause in self._assembly.clauses for one in ast.statements_in(block_of(clause.node)))
        self._accounts = {one.account.text for one in statements if isinstance(one, ast.PayStatement)}
        self._remarks: list[Remark] = []

    def remarks(self, *, base_wording: bool) -> tuple[Remark, ...]:
        """In the order of the layers, and within one in the order in which they are written, but mechanics' first."""
        clauses = self._assembly.of(ast.Describe)
        is_changed = any(one.replaces and one.replaces.node.span.origin for one in self._assembly.clauses)
        for clause in sorted(clauses, key=lambda one: (one.layer, not one.node.span.origin, *one.node.span[:2])):
            # A variant may take away what its base's wording speaks of. That costs the line, and not the game.
            is_last = clause.layer == len(self._assembly.sources.layers) - 1
            if not (is_last or base_wording):
                continue
            # So may a `replace` of some part of a mechanic.
            report = self._report if is_last and not (is_changed and clause.node.span.origin) else Report()
            for topic in clause.node.topics:
                with report.catching():
                    self._describe(clause, topic, report)
        return tuple(self._remarks)

    def _describe(self, clause: Placed[ast.Describe], topic: ast.Topic, report: Report) -> None:
        meanings, shorthands = list(self._meanings(topic, clause)), list[ast.Shorthand]()
        if not meanings:
            raise self._unknown_topic(topic)
        added: list[Remark] = []
        for line in clause.node.lines:
            if isinstance(line, ast.Shorthand):
                shorthands.append(line)
                continue
            with report.catching():
                aspect = _aspect(line.aspect, topic, meanings)
                fitting = [one for one in meanings if aspect in one.aspects]
                chosen = (one for one in fitting if one.sort is fitting[0].sort)
                added += [self._remark(clause, line, aspect, meaning, shorthands) for meaning in chosen]
        if clause.node.is_replacement:
            replaced = set(map(_replacement_key, added))
            self._remarks = [old for old in self._remarks if _replacement_key(old) not in replaced]
        self._remarks += added

    def _meanings(self, topic: ast.Topic, clause: Placed[ast.Describe]) -> Iterator[_Meaning]:
        """Where things of several sorts can have a line, the first has it."""
        names, name = self._names, topic.name.text

        def seeing(*known: Name, occasions: tuple[str, ...] = ()) -> Scope:
            return Scope(locals_of(known, topic.span), occasions)

        if isinstance(topic.name, ast.Number):
            numbers = (number for rule in self._assembly.rules for number in (rule.number, *rule.also))
            if any(f"{number}.".startswith(f"{name}.") for number in numbers):
                yield _Meaning(Sort.NAME, f"chapter {name}", NAMING)
            return
        key = f"{topic.owner.text}.{name}" if topic.owner else name
        found: list[_Meaning] = []
        if key == GAME:
            layer = self._assembly.sources.layers[clause.layer].name
            lines = Aspect.ABOUT, Aspect.HEADING, Aspect.TRACK, Aspect.STANDING, Aspect.SCHEDULE
            found.append(_Meaning(Sort.GAME, layer, lines))
        if key in names.piece_types:
            aspects = Aspect.TITLE, Aspect.SYNONYM, Aspect.CARD, Aspect.FIGURE, Aspect.ORDER, Aspect.FACE
            found.append(_Meaning(Sort.THING, key, aspects, seeing(Name(key, Type(Form.PIECE, key)))))
        if key in ("hex", "box"):
            place = Name(key, t.HEX if key == "hex" else t.BOX)
            found.append(_Meaning(Sort.THING, key, (Aspect.TITLE, Aspect.SYNONYM, Aspect.CARD), seeing(place)))
        if key in names.board.boxes:
            found.append(_Meaning(Sort.THING, key, (Aspect.CARD,), seeing(Name("box", t.BOX))))
        if key in names.actions:
            scope = seeing(ACTOR, *names.actions[key].parameters(), occasions=names.occasions[key].scope()[:-1])
            found.append(_Meaning(Sort.ACTION, key, (*ASKING, Aspect.HELP, Aspect.GRAVE), scope))
        if key in names.occasions and names.occasions[key].kind != "general":
            inside = names.occasions[key].scope()
            found.append(_Meaning(Sort.OCCASION, key, ASKING, seeing(ACTOR, occasions=inside)))
            found.append(
                _Meaning(
                    Sort.OCCASION, key, (*TELLING, Aspect.REPORT, Aspect.ODDS, Aspect.BRIEF), Scope(occasions=inside)
                )
            )
        if key in self._accounts:
            found.append(_Meaning(Sort.ACCOUNT, key, ASKING, seeing(ACTOR)))
        if attribute := names.attributes.get(key):
            owner = [Name(attribute.owner, type_)] if (type_ := names.named_type(attribute.owner)) else []
            scope = seeing(*owner, Name("old", attribute.type), Name("new", attribute.type))
            found.append(_Meaning(Sort.STATE, key, () if attribute.column is None else TELLING, scope))
        found += self._variables_named(topic)
        if key in names.tables:
            cell = Name("cell", Type(Form.CELL, key))
            has_cells = cell.type in names.tables[key].types
            found.append(_Meaning(Sort.TABLE, key, (Aspect.MEANING,) if has_cells else (), seeing(cell)))
        if key in names.formulas:
            found.append(_Meaning(Sort.FORMULA, key, (Aspect.OVERLAY,), seeing(*names.formulas[key].parameters())))
        yield from found
        if found or key in names.routes or key in names.kinds or names.kinds_of(key):
            yield _Meaning(Sort.NAME, key, NAMING)

    def _variables_named(self, topic: ast.Topic) -> list[_Meaning]:
        """`battle.die` is the die of the battle, or one that is rolled directly in a step or handler of that name."""
        name, owner = topic.name.text, topic.owner.text if topic.owner else None
        found = {
            field.path: scope
            for field, scope in reversed(self._variables)
            if field.key.partition("#")[0] == name and owner in (None, field.owner, *scope.occasions[-1:])
        }
        occasions = self._names.occasions.items()
        if not found and any(name in info.fields and owner in (None, home) for home, info in occasions):
            return [_Meaning(Sort.VARIABLE, name, ())]
        return [_Meaning(Sort.VARIABLE, key, (*TELLING, Aspect.QUESTION), scope) for key, scope in found.items()]

    def _unknown_topic(self, topic: ast.Topic) -> Exception:
        names = self._names
        if isinstance(topic.name, ast.Number):
            return Problem(f"No rule's number begins with {topic.name.text}.", topic.span)
        if topic.name.text in names.broken:
            return AlreadyReported()
        fields = (f"{owner}.{field}" for owner, info in names.occasions.items() for field in info.fields)
        words = (word for members in names.kinds.values() for word in members)
        known = [*names.occasions, *names.attributes, *names.formulas, *names.tables, *names.routes, *names.piece_types]
        known += (*names.board.boxes, *self._accounts, *words, *fields)
        help = "An attribute goes with its owner, as in hex.control, and a phase by its title in lower case."
        return unknown("thing to describe", topic.text, topic.span, (name for name in known if " " not in name), help)

    def _remark(
        self,
        clause: Placed[ast.Describe],
        line: ast.RemarkLine,
        aspect: Aspect,
        meaning: _Meaning,
        shorthands: Sequence[ast.Shorthand],
    ) -> Remark:
        checker, scope = self._checker, self._guards.scope(clause, meaning.scope)
        sources: dict[str, str] = {}
        for shorthand in _needed(shorthands, line):
            scope = scope.binding({shorthand.name.text: checker.check(shorthand.value, scope)})
            sources[shorthand.name.text] = f"({_spelt_out(shorthand.value.text, sources)})"
        variable, items = "", None
        if line.repetition:
            variable = line.repetition.variable.text
            items = checker.collection(line.repetition.items, scope, variable)
            scope = scope.binding(locals_of([Name(variable, items.type.member)], line.span))
        parts = tuple(self._parts(line.templates, scope, sources))
        tests = []
        if line.condition:
            test = checker.truth(line.condition.test, scope)
            tests.append(x.Not(t.TRUTH, test.span, test) if line.condition.is_unless else test)
        context = self._guards.context(clause, meaning.scope)
        _check_form(line, aspect, meaning, parts, is_conditional=bool(tests or context or items))
        return Remark(
            meaning.sort,
            meaning.name,
            aspect,
            parts,
            all_of(context, line.span),
            variable,
            items,
            all_of(tests, line.span),
            clause.rule,
            line.span,
        )

    def _parts(self, templates: Sequence[ast.Template], scope: Scope, sources: dict[str, str]) -> Iterator[str | Hole]:
        """Texts that follow each other are joined by a space."""
        pending = ""
        for index, template in enumerate(templates):
            text, start = template.string.text, 0
            if index:
                pending += " "
            for place, node in zip(holes_in(text, template.span), template.holes, strict=True):
                yield pending + text[start : place.start - 1]
                yield Hole(self._checker.check(node, scope), _spelt_out(text[place].strip(), sources))
                pending, start = "", place.stop + 1
            pending += text[start:]
        yield pending


def titles_of(remarks: Sequence[Remark]) -> dict[str, str]:
    """The title of each name that has one."""
    return {one.name: one.written for one in remarks if one.sort is Sort.NAME and one.aspect is Aspect.TITLE}


def _replacement_key(remark: Remark) -> tuple[Sort, str, Aspect]:
    """A variant's tracks replace its base's, but its own `about` is only about itself."""
    is_shared = remark.sort is Sort.GAME and remark.aspect is not Aspect.ABOUT
    return remark.sort, "" if is_shared else remark.name, remark.aspect


def _aspect(word: ast.Identifier, topic: ast.Topic, meanings: Sequence[_Meaning]) -> Aspect:
    allowed = [aspect.value for aspect in Aspect if any(aspect in meaning.aspects for meaning in meanings)]
    help = f"It may have {listed(allowed, 'or')}."
    if word.text not in tuple(Aspect):
        raise unknown("line of a description", word.text, word.span, allowed, help)
    if word.text not in allowed:
        raise Problem(f"{topic.text} cannot have a `{word.text}`.", word.span, help)
    return Aspect(word.text)


def _check_form(
    line: ast.RemarkLine, aspect: Aspect, meaning: _Meaning, parts: Sequence[str | Hole], *, is_conditional: bool
) -> None:
    holes = [part for part in parts if isinstance(part, Hole)]
    is_fixed = meaning.sort is Sort.NAME or aspect is Aspect.ABOUT
    if is_fixed and (holes or is_conditional):
        message = f"This {aspect} is the same in every position, so it takes no braces, `for` or condition."
        raise Problem(message, line.span, "Nor may it stand under `while`, `scenario` or `in`.")
    if aspect is Aspect.ORDER and [hole.expr.type for hole in holes] != [t.NUMBER]:
        raise Problem("An order is one number in braces.", line.span, 'Write it as in: order "{unit.strength}"')


def _needed(shorthands: Sequence[ast.Shorthand], line: ast.RemarkLine) -> list[ast.Shorthand]:
    """Only those that a line uses are checked for it, since the lines of one topic see different names."""
    used, needed = _words_in(line) if shorthands else set(), list[ast.Shorthand]()
    for shorthand in reversed(shorthands):
        if shorthand.name.text in used:
            used |= _words_in(shorthand.value)
            needed.insert(0, shorthand)
    return needed


def _words_in(node: ast.Node) -> set[str]:
    return {part.name.text for part in node.walk() if isinstance(part, ast.NameExpr)}


def _spelt_out(source: str, sources: dict[str, str]) -> str:
    return re.sub(r"(?<![.\w-])[\w-]+", lambda word: sources.get(word[0], word[0]), source)
