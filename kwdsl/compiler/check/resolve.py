"""The checker's first half: literals, names and attributes, and making one type do for another."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace

from kwdsl.compiler.components.sheets import number_of
from kwdsl.compiler.diagnostics import AlreadyReported, Problem
from kwdsl.compiler.syntax.tree import Node
from kwdsl_interpreter.english import listed, plural, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import BUILTINS, PATH_ATTRIBUTES, Builtin
from kwdsl_interpreter.ir.program import CARRIER
from kwdsl_interpreter.ir.types import Form, Type

from .names import Names, Scope


def article(type_: Type) -> str:
    if type_ in (t.TRUTH, t.NOTHING, t.TEXT):
        return "a condition (yes or no)" if type_ == t.TRUTH else str(type_)
    return f"{'an' if str(type_)[0] in 'aeio' else 'a'} {type_}"


def fits(have: Type, want: Type) -> bool:
    """A place may stand for a hex or a box: which it is, is known only in play."""
    if have == want or have == t.NOTHING:
        return True
    if have.is_place and want.is_place:
        return t.PLACE in (have, want)
    return have.form == want.form and bool(have.item and want.item and fits(have.item, want.item))


class Lookup(ABC):
    def __init__(self, names: Names) -> None:
        self.names = names

    @abstractmethod
    def check(self, node: Node, scope: Scope, want: Type | None = None) -> x.Expr:
        """`want` only helps to read a literal; `typed` insists on it."""

    def typed(self, node: Node, scope: Scope, want: Type) -> x.Expr:
        return self.coerced(self.check(node, scope, want), want, node)

    def coerced(self, expr: x.Expr, want: Type, node: Node) -> x.Expr:
        have = expr.type
        if fits(have, want):
            if have == t.NOTHING and want.is_collection:
                return x.Const(want, expr.span, t.empty_value(want))
            return replace(expr, type=want) if isinstance(expr, x.Const) and have.member == t.NOTHING else expr
        if want.is_collection and fits(have.member, want.member) and have.form is not Form.MAP:
            builtin = {Form.SET: Builtin.IN_ORDER, Form.LIST: Builtin.AS_SET}.get(have.form, BUILTINS[want.form])
            return self.operation(builtin, replace(want, item=have.member), expr.span, expr)
        help = ""
        if have.form is Form.PIECE and want.is_place:
            help = f"Write {node.text}.hex for where it is."
        elif have.is_collection and fits(have.member, want):
            help = "It may hold several. Write `first of` before it, or test them with `any` or `every`."
        raise Problem(f"This is {article(have)}, but {article(want)} is needed here.", node.span, help)

    def operation(self, builtin: Builtin, type_: Type, span: Span, *args: x.Expr) -> x.Expr:
        """A collection of plain values becomes a constant. Pieces do not, since naming one may tell a secret."""
        values = [arg.value for arg in args if isinstance(arg, x.Const) and arg.type.form is not Form.PIECE]
        if builtin in (Builtin.SET, Builtin.LIST) and len(values) == len(args):
            return x.Const(type_, span, frozenset(values) - {None} if builtin is Builtin.SET else tuple(values))
        return x.Op(type_, span, builtin, args)

    def collection(self, node: Node, scope: Scope, want: Type | None = None) -> x.Expr:
        expr = self.check(node, scope, want)
        if not expr.type.is_collection:
            raise Problem(f"This is {article(expr.type)}, but a set or list is needed here.", node.span)
        return expr

    def everything(self, type_: Type, span: Span) -> x.Expr | None:
        values = self.names.everything(type_)
        form = t.list_of if isinstance(values, tuple) else t.set_of
        return None if values is None else x.Const(form(type_), span, values, plural(str(type_)))

    def _number(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        """A numeral is a hex where a hex is wanted, or where nothing says and the board has such a label."""
        text, board = node[0].text, self.names.board
        wants_hex = want is not None and want.member.is_place
        if wants_hex or (text in board.index and len(text) > 2 and (want is None or want.member != t.NUMBER)):
            if text not in board.index:
                extent = f"Its hexes run from {board.labels[0]} to {board.labels[-1]}." if board.labels else ""
                raise Problem(
                    f"There is no hex {text} on the board.", node.span, suggestion(text, board.labels) or extent
                )
            return x.Const(t.HEX, node.span, board.index[text])
        number = number_of(text)
        if number is None:
            raise Problem(
                f"{text} is not a number.", node.span, "A number has at most twelve digits on each side of its point."
            )
        return x.Const(t.NUMBER, node.span, number)

    def _text(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        text, member = node[0].text, want.member if want else t.TEXT
        if member.form not in (Form.CELL, Form.COLUMN):
            return x.Const(t.TEXT, node.span, text)
        table = self.names.tables[member.name]
        known = (
            table.columns.headings
            if member.form is Form.COLUMN
            else sorted({c for row in table.cells for c in row if c})
        )
        if text not in known:
            raise Problem(
                f'The table {table.name} has no {member.form} "{text}".', node.span, f"It has {listed(known)}."
            )
        return x.Const(member, node.span, known.index(text) if member.form is Form.COLUMN else text)

    def variable(self, name: str, span: Span, scope: Scope) -> x.Expr | None:
        """What a name means before any word or piece is considered."""
        names = self.names
        if name in scope.bound:
            return replace(scope.bound[name], span=span)
        for owner in reversed(scope.occasions):
            if name in names.occasions[owner].fields:
                return x.Field(names.occasions[owner].fields[name](), span, owner, name)
        if name in names.attributes:
            return x.Read(names.attributes[name].type, span, name, None)
        if name in names.formulas and not names.formulas[name].parameters():
            return self.call(name, (), span, scope)
        if name in names.board.boxes:
            return x.Const(t.BOX, span, len(names.board.labels) + names.board.boxes.index(name))
        if name == "owed":
            return x.Field(t.NUMBER, span, "", name)
        if scope.loose and not names.kinds_of(name):
            # An action's parameters come last: questions are mostly about what play has fixed.
            holders = sorted(names.occasions.items(), key=lambda pair: pair[1].kind == "action")
            types = {owner: occasion.fields[name]() for owner, occasion in holders if name in occasion.fields}
            for type_ in types.values():
                return x.Field(type_, span, "", name, frozenset(owner for owner in types if types[owner] == type_))
        return None

    def call(self, name: str, args: tuple[x.Expr, ...], span: Span, scope: Scope) -> x.Expr:
        signature = self.names.formulas[name]
        outside = [occasion for occasion in signature.occasions() if occasion not in scope.occasions]
        if outside and not scope.loose:
            raise Problem(f"{name} has a value only during {outside[-1]}.", span, f"Put this under `in {outside[-1]}`.")
        return x.Call(signature.type(), span, name, args)

    def _name(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        name, names = node[0].text, self.names
        wanted = want.member.name if want and want.member.form is Form.KIND else ""
        found = self.variable(name, node.span, scope)
        if name in names.kinds.get(wanted, ()) and (found is None or found.type.member != Type(Form.KIND, wanted)):
            return x.Const(Type(Form.KIND, wanted), node.span, name)
        if found:
            return found
        kinds = names.kinds_of(name)
        if len(kinds) > 1:
            raise Problem(
                f"{name} could be {listed((f'a {kind}' for kind in kinds), 'or')}.",
                node.span,
                "Compare it with something that settles which.",
            )
        if kinds:
            return x.Const(Type(Form.KIND, kinds[0]), node.span, name)
        for type_name in ("hex", *names.piece_types, *names.kinds):
            if name == plural(type_name) and (type_ := names.named_type(type_name)):
                return self.everything(type_, node.span) or x.Const(t.NOTHING, node.span, None)
        for index, piece in enumerate(names.pieces):
            if piece.name.casefold() == name.casefold():
                return x.Const(Type(Form.PIECE, piece.type), node.span, index)
        if name.casefold() in names.board.index:
            place = names.board.index[name.casefold()]
            return x.Const(t.HEX if names.board.is_hex(place) else t.BOX, node.span, place)
        if want == t.TEXT:
            raise Problem(f"Nothing is named {name}.", node.span, f'Text goes in quotes: "{name}".')
        raise self._unknown_name(node[0], scope, wanted)

    def _unknown_name(self, node: Node, scope: Scope, kind: str | None) -> Exception:
        name, names = node.text, self.names
        if name in names.formulas:
            wanted = ", ".join(parameter.name for parameter in names.formulas[name].parameters())
            return Problem(f"{name} needs to be told what it is about.", node.span, f"Write {name}({wanted}).")
        if name in names.tables:
            return Problem(f"{name} is a table.", node.span, f"Look in it with {name}[row, column].")
        if kind and name not in names.broken and name not in names.lapsed:
            help = suggestion(name, names.kinds[kind]) or f"It may be {listed(names.kinds[kind], 'or')}."
            return Problem(f"{name} is not a known {kind}.", node.span, help)
        if name in names.piece_types:
            help = f"In a `forbid`, add `with {name}` after the action. Elsewhere, write `any {name} in … where`."
            here = (
                field
                for owner in scope.occasions
                for field, type_ in names.occasions[owner].fields.items()
                if type_() == names.named_type(name)
            )
            help = f"Here there is {listed(found)}." if (found := list(here)) else help
            return Problem(f"It is not clear which {name} is meant.", node.span, help)
        owners = [owner for owner, occasion in names.occasions.items() if name in occasion.fields]
        if len(owners) == 1:
            return Problem(
                f"{name} has a value only during {owners[0]}.", node.span, f"Put this under `in {owners[0]}`."
            )
        if name in names.confined and not owners and not scope.loose:
            help = "Put this line there too, or keep the value in a `state`."
            return Problem(f"{name} is known only in the handler that gives it its value.", node.span, help)
        fields = (
            field
            for owner in (names.occasions if scope.loose else scope.occasions)
            for field in names.occasions[owner].fields
        )
        states = (key for key in names.attributes if "." not in key)
        words = (word for members in names.kinds.values() for word in members)
        among = (
            *scope.bound,
            *fields,
            *states,
            *names.formulas,
            *names.board.boxes,
            *words,
            *(p.name for p in names.pieces),
        )
        parts = name.split("-")
        spacing = "To subtract, put spaces round the minus sign." * (len(parts) > 1 and parts[0] in among)
        return (
            Problem(f"Nothing is named {name}.", node.span, spacing) if spacing else names.missing("value", node, among)
        )

    def _dot(self, node: Node, scope: Scope, want: Type | None) -> x.Expr:
        subject = self.check(node[0], scope, t.HEX if node[0].kind == "number" else None)
        if not subject.type.is_collection:
            return self.attribute(subject, node[1], node.span)
        body = self.attribute(x.Local(subject.type.member, node.span, "#"), node[1], node.span)
        return x.Over(t.set_of(body.type.member), node.span, x.Gather.SET, "#", subject, None, body)

    def attributes_of(self, type_: Type) -> dict[str, str]:
        owner = "hex" if type_.is_place else type_.name if type_.form is Form.PIECE or type_ == t.SIDE else None
        return {a.name: key for key, a in self.names.attributes.items() if a.owner == owner}

    def attribute(self, subject: x.Expr, node: Node, span: Span) -> x.Expr:
        name, type_, names = node.text, subject.type, self.names
        own = self.attributes_of(type_)
        if name in own:
            return x.Read(names.attributes[own[name]].type, span, own[name], subject)
        occupants = {plural(piece): piece for piece in names.piece_types} if type_.is_place else {}
        if name in occupants:
            return x.Occupants(t.set_of(Type(Form.PIECE, occupants[name])), span, subject)
        cargo = {plural(a.owner): a for a in names.attributes.values() if a.name == CARRIER and a.type == type_}
        if name in cargo and (every := self.everything(item := Type(Form.PIECE, cargo[name].owner), span)):
            holder = x.Read(type_, span, f"{item.name}.{CARRIER}", x.Local(item, span, x.CARGO))
            held = x.Op(t.TRUTH, span, Builtin.IS, (holder, subject))
            return x.Over(t.set_of(item), span, x.Gather.EACH, x.CARGO, every, held, None)
        if type_ == t.PATH and name in PATH_ATTRIBUTES:
            return x.Op(PATH_ATTRIBUTES[name], span, BUILTINS[name], (subject,))
        parts = names.tables[type_.name].parts if type_.form is Form.CELL else {}
        if name in parts:
            item = t.TRUTH if isinstance(parts[name][0][1], bool) else t.NUMBER
            return x.Op(
                item, span, Builtin.PART, (x.Const(Type(Form.MAP, item=item), span, parts[name], name), subject)
            )
        if name in names.broken:
            raise AlreadyReported
        known = (*own, *occupants, *cargo, *parts, *(PATH_ATTRIBUTES if type_ == t.PATH else ()))
        help = f"Write {name}(…) instead." if name in names.formulas else suggestion(name, known)
        raise Problem(
            f"{article(type_).capitalize()} has no {name}.", node.span, help or f"It has {listed(known)}." * bool(known)
        )

    def quality(self, subject: x.Expr, node: Node, span: Span, scope: Scope) -> x.Expr | None:
        """`unit is supplied`, `hex is coastal`, `unit is a division`: a piece or hex said to be a word."""
        names, word = self.names, node.text
        own = {key: names.attributes[key] for key in self.attributes_of(subject.type).values()}
        if subject.type == t.SIDE or not own:
            return None
        if word in scope.bound or any(word in names.occasions[o].fields for o in scope.occasions):
            return None
        if word in names.formulas and len(parameters := names.formulas[word].parameters()) == 1:
            if fits(subject.type, parameters[0].type) and names.formulas[word].type() == t.TRUTH:
                return self.call(word, (subject,), span, scope)
        found: list[x.Expr] = []
        for key, attribute in own.items():
            read = x.Read(attribute.type, span, key, subject)
            if attribute.name == word and attribute.type == t.TRUTH:
                return read
            if attribute.type.member.form is Form.KIND and word in names.kinds[attribute.type.member.name]:
                const = x.Const(attribute.type.member, node.span, word)
                args = (const, read) if attribute.type.is_collection else (read, const)
                found.append(x.Op(t.TRUTH, span, Builtin.IN if attribute.type.is_collection else Builtin.IS, args))
        if len(found) > 1:
            keys = [a.name for a in own.values() if word in names.kinds.get(a.type.member.name, ())]
            raise Problem(
                f"{word} could be its {listed(keys, 'or')}.", node.span, f"Say which, as in `….{keys[0]} is {word}`."
            )
        if found:
            return found[0]
        is_thing = self.variable(word, span, scope) or any(p.name.casefold() == word.casefold() for p in names.pieces)
        if not is_thing and word.casefold() not in names.board.index:
            words = (word for a in own.values() for word in names.kinds.get(a.type.member.name, ()))
            raise names.missing(
                f"sort of {subject.type}", node, (*words, *(a.name for a in own.values()), *names.formulas)
            )
        return None
