"""Resolves the leaves of expressions: literals, names and attributes. It never checks a subexpression."""

from contextlib import suppress
from dataclasses import replace

from kwdsl.compiler.diagnostics import AlreadyReported, Problem
from kwdsl.compiler.syntax import ast
from kwdsl.compiler.syntax.numerals import number_of
from kwdsl_interpreter.english import listed, plural, suggestion
from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.builtins import BUILTINS, PATH_ATTRIBUTES, Builtin
from kwdsl_interpreter.ir.program import CARRIER
from kwdsl_interpreter.ir.types import Form, Type
from kwdsl_interpreter.routes.steps import STEP_NAMES

from .coercion import article, fits
from .ids import is_quoted, unquoted
from .names import Names, Scope

OWED = "owed"
"""The field that holds what is left to pay or spend."""


class Resolver:
    """Where a method takes `want`, that is the type which the context suggests, and it only settles ambiguity."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def everything(self, type_: Type, span: Span) -> x.Expr | None:
        """The collection of all values of a type, if they can be listed."""
        values = self.names.everything(type_)
        if values is None:
            return None
        whole = t.list_of(type_) if isinstance(values, tuple) else t.set_of(type_)
        return x.Const(whole, span, values, plural(str(type_)))

    def number(self, node: ast.NumberLiteral, want: Type | None) -> x.Expr:
        """A numeral is a hex where a hex is wanted, or where nothing says and the board has such a label."""
        text, board = node.number.text, self.names.board
        wants_hex = want is not None and want.member.is_place
        if wants_hex or (text in board.index and len(text) > 2 and (want is None or want.member != t.NUMBER)):
            if text not in board.index:
                extent = f"Its hexes run from {board.labels[0]} to {board.labels[-1]}." if board.labels else ""
                help = suggestion(text, board.labels) or extent
                raise Problem(f"There is no hex {text} on the board.", node.span, help)
            return x.Const(t.HEX, node.span, board.index[text])
        number = number_of(text)
        if number is None:
            help = "A number has at most twelve digits on each side of its point."
            raise Problem(f"{text} is not a number.", node.span, help)
        return x.Const(t.NUMBER, node.span, number)

    def text(self, node: ast.TextLiteral, want: Type | None) -> x.Expr:
        """Text in quotes is a table's cell or column where one of those is wanted."""
        text, member = node.string.text, want.member if want else t.TEXT
        if member.form not in (Form.CELL, Form.COLUMN):
            return x.Const(t.TEXT, node.span, text)
        table, is_column = self.names.tables[member.name], member.form is Form.COLUMN
        known = table.columns.headings if is_column else sorted({cell for row in table.cells for cell in row if cell})
        if text not in known:
            message = f'The table {table.name} has no {member.form} "{text}".'
            raise Problem(message, node.span, f"It has {listed(known)}.")
        return x.Const(member, node.span, known.index(text) if is_column else text)

    def name(self, name: ast.Identifier, scope: Scope, want: Type | None) -> x.Expr:
        """A bare name is the first that it can be of: a `variable`, a word, a plural, a piece and a place.

        A word of the kind that is wanted comes before a variable of any other type.
        """
        text, span, names = name.text, name.span, self.names
        if is_quoted(text):
            return self._quoted(name, want)
        wanted = want.member.name if want and want.member.form is Form.KIND else ""
        found = self.variable(text, span, scope)
        if text in names.kinds.get(wanted, ()) and (found is None or found.type.member != Type(Form.KIND, wanted)):
            return x.Const(Type(Form.KIND, wanted), span, text)
        if found:
            return found
        if place := self._wanted_place(text, span, want):
            return place
        kinds = names.kinds_of(text)
        if len(kinds) > 1:
            message = f"{text} could be {listed((f'a {kind}' for kind in kinds), 'or')}."
            raise Problem(message, span, "Compare it with something that settles which.")
        if kinds:
            return x.Const(Type(Form.KIND, kinds[0]), span, text)
        for type_name in ("hex", *names.piece_types, *names.kinds):
            if text == plural(type_name) and (type_ := names.named_type(type_name)):
                return self.everything(type_, span) or x.Const(t.NOTHING, span, None)
        if piece := self.piece(text, span):
            return piece
        if (index := names.board.index.get(text.casefold())) is not None:
            return x.Const(t.HEX if names.board.is_hex(index) else t.BOX, span, index)
        if want == t.TEXT:
            raise Problem(f"Nothing is named {text}.", span, f'Text goes in quotes: "{text}".')
        raise self._unknown_name(name, scope, wanted)

    def piece(self, id_: str, span: Span) -> x.Expr | None:
        """The piece with this id, whatever its case."""
        for index, piece in enumerate(self.names.pieces):
            if piece.name.casefold() == id_.casefold():
                return x.Const(Type(Form.PIECE, piece.type), span, index)
        return None

    def _wanted_place(self, text: str, span: Span, want: Type | None) -> x.Expr | None:
        """A town or a country may share its name with a card or a side."""
        board = self.names.board
        if (
            board.is_grid
            or want is None
            or want.member not in (t.HEX, t.PLACE)
            or not board.is_hex(place := board.find(text))
        ):
            return None
        return x.Const(t.HEX, span, place)

    def _quoted(self, name: ast.Identifier, want: Type | None) -> x.Expr:
        """A piece's id, or else a hex's label."""
        id_, board = unquoted(name.text), self.names.board
        if found := self._wanted_place(id_, name.span, want) or self.piece(id_, name.span):
            return found
        if board.is_hex(place := board.find(id_)):
            return x.Const(t.HEX, name.span, place)
        if not board.is_grid:
            help = suggestion(id_, (*board.labels, *(piece.name for piece in self.names.pieces)))
            raise Problem(f"No piece or place is named {id_}.", name.span, help)
        help = suggestion(id_, (piece.name for piece in self.names.pieces))
        help = help or "Single quotes are for a piece's id. Text goes in double quotes."
        raise Problem(f"No piece has the id {id_}.", name.span, help)

    def variable(self, name: str, span: Span, scope: Scope) -> x.Expr | None:
        """In order of precedence: a local, a field of an occasion, a state, a formula with no parameters, a box."""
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
        if name == OWED:
            return x.Field(t.NUMBER, span, "", name)
        if scope.loose and not names.kinds_of(name):
            return self._any_field(name, span)
        return None

    def _any_field(self, name: str, span: Span) -> x.Expr | None:
        """An action's parameters come last in settling its type: questions are mostly about what play has fixed."""
        holders = sorted(self.names.occasions.items(), key=lambda pair: pair[1].kind == "action")
        types = {owner: occasion.fields[name]() for owner, occasion in holders if name in occasion.fields}
        if not types:
            return None
        type_ = next(iter(types.values()))
        return x.Field(type_, span, "", name, frozenset(owner for owner in types if types[owner] == type_))

    def call(self, name: str, args: tuple[x.Expr, ...], span: Span, scope: Scope) -> x.Expr:
        """A formula applied to arguments that have been checked."""
        signature = self.names.formulas[name]
        outside = [occasion for occasion in signature.occasions() if occasion not in scope.occasions]
        if outside and not scope.loose:
            raise Problem(f"{name} has a value only during {outside[-1]}.", span, f"Put this under `in {outside[-1]}`.")
        return x.Call(signature.type(), span, name, args)

    def _unknown_name(self, name: ast.Identifier, scope: Scope, wanted_kind: str) -> Exception:
        """The error that best fits what the writer probably meant."""
        text, span, names = name.text, name.span, self.names
        if text in names.formulas:
            wanted = ", ".join(parameter.name for parameter in names.formulas[text].parameters())
            return Problem(f"{text} needs to be told what it is about.", span, f"Write {text}({wanted}).")
        if text in names.tables:
            return Problem(f"{text} is a table.", span, f"Look in it with {text}[row, column].")
        if wanted_kind and text not in names.broken and text not in names.lapsed:
            words = names.kinds[wanted_kind]
            help = suggestion(text, words) or f"It may be {listed(words, 'or')}."
            return Problem(f"{text} is not a known {wanted_kind}.", span, help)
        if text in names.piece_types:
            help = f"In a `forbid`, add `with {text}` after the action. Elsewhere, write `any {text} in … where`."
            fields = (pair for owner in scope.occasions for pair in names.occasions[owner].fields.items())
            if here := [field for field, type_ in fields if type_() == names.named_type(text)]:
                help = f"Here there is {listed(here)}."
            return Problem(f"It is not clear which {text} is meant.", span, help)
        owners = [owner for owner, occasion in names.occasions.items() if text in occasion.fields]
        is_sound = not scope.loose and text not in names.broken and text not in names.lapsed
        if is_sound and text in STEP_NAMES and (problem := self._outside_step(name, scope, is_field=bool(owners))):
            return problem
        dotted = listed(ways, "or") if is_sound and (ways := self._as_attribute(text, scope)) else ""
        if len(owners) == 1:
            help = f"Put this under `in {owners[0]}`{dotted and f', or write {dotted}'}."
            return Problem(f"{text} has a value only during {owners[0]}.", span, help)
        if dotted:
            return Problem(f"It is not clear whose {text} is meant.", span, f"Write {dotted}.")
        if text in names.confined and not owners and not scope.loose:
            help = "Put this line there too, or keep the value in a `state`."
            return Problem(f"{text} is known only in the handler that gives it its value.", span, help)
        visible = self._visible(scope)
        if "-" in text and text.partition("-")[0] in visible:
            return Problem(f"Nothing is named {text}.", span, "To subtract, put spaces round the minus sign.")
        holders = [a.owner for a in names.attributes.values() if a.name == text and a.owner]
        if is_sound and holders and not owners:
            help = f"Each {holders[0]} has one, so name the {holders[0]} and then write `.{text}`."
            return Problem(f"It is not clear whose {text} is meant.", span, help)
        return names.missing("value", name, visible)

    def _outside_step(self, name: ast.Identifier, scope: Scope, *, is_field: bool) -> Problem | None:
        """For `to` or the like, outside a route's rules. None if something else of that name is likelier meant."""
        names, text = self.names, name.text
        message = f"`{text}` belongs to one step of a route, and has no value here."
        action = next((one for one in (scope.action, *reversed(scope.occasions)) if one in names.paths), None)
        if action is None:
            routes = listed(names.routes, "or")
            help = f"Only the cost of a route, and a `forbid`, `allow` or `stop` on {routes}, can use it."
            return Problem(message, name.span, help) if names.routes and not is_field else None
        path = names.paths[action]
        bans = listed((f"`forbid {route.name.text} when …`" for route in path.routes), "or")
        end = "start" if text == "from" else "end"
        whole = f"For where the whole {action} {end}s, write `{path.name.text}.{end}`."
        step = f"To bar a step on the way, write {bans}."
        return Problem(message, name.span, f"{whole} {step}" if text in ("from", "to") else step)

    def _as_attribute(self, text: str, scope: Scope) -> list[str]:
        """The ways to write a name as an attribute of something in scope, or failing that of a piece's hex.

        The type of a variable may be the very thing that is being worked out, so it is taken from its name.
        """
        names, things = self.names, dict[str, Type]()
        for owner in scope.occasions:
            variables = names.occasions[owner].fields if owner == scope.occasions[-1] else ()
            things |= {field: type_ for field in variables if (type_ := names.named_type(field))}
            things |= dict(names.occasions[owner].parameters())
        things |= {local: expr.type for local, expr in scope.bound.items()}
        things |= {f"{thing}.end": t.HEX for thing, type_ in things.items() if type_ == t.PATH}
        found = [thing for thing, type_ in things.items() if text in self._attributes_of(type_)]
        if text in self._attributes_of(t.HEX) and all("." in thing for thing in found):
            found = [*(f"{thing}.hex" for thing, type_ in things.items() if type_.form is Form.PIECE), *found]
        return [f"`{thing}.{text}`" for thing in found]

    def _visible(self, scope: Scope) -> list[str]:
        names = self.names
        owners = names.occasions if scope.loose else scope.occasions
        return [
            *scope.bound,
            *(field for owner in owners for field in names.occasions[owner].fields),
            *names.game_states,
            *names.formulas,
            *names.board.boxes,
            *(() if names.board.is_grid else names.board.labels),
            *(word for members in names.kinds.values() for word in members),
            *(piece.name for piece in names.pieces),
        ]

    def _attributes_of(self, type_: Type) -> dict[str, str]:
        """The keys of a type's attributes, by their names."""
        owner = _owner(type_)
        return {a.name: key for key, a in self.names.attributes.items() if a.owner == owner} if owner else {}

    def attribute(self, subject: x.Expr, name: ast.Identifier, span: Span) -> x.Expr:
        """What follows a dot: an attribute, a place's pieces, a carrier's cargo, or a part of a path or a cell."""
        text, type_, names = name.text, subject.type, self.names
        key = f"{_owner(type_)}.{text}"
        if key in names.attributes and _owner(type_):
            return x.Read(names.attributes[key].type, span, key, subject)
        own = self._attributes_of(type_)
        occupants = {plural(piece): piece for piece in names.piece_types} if type_.is_place else {}
        if text in occupants:
            return x.Occupants(t.set_of(Type(Form.PIECE, occupants[text])), span, subject)
        cargo = {plural(a.owner): a for a in names.attributes.values() if a.name == CARRIER and a.type == type_}
        if text in cargo and (every := self.everything(item := Type(Form.PIECE, cargo[text].owner), span)):
            holder = x.Read(type_, span, f"{item.name}.{CARRIER}", x.Local(item, span, x.CARGO))
            held = x.Op(t.TRUTH, span, Builtin.IS, (holder, subject))
            return x.Over(t.set_of(item), span, x.Gather.EACH, x.CARGO, every, held, None)
        of_path = PATH_ATTRIBUTES if type_ == t.PATH else {}
        if text in of_path:
            return x.Op(of_path[text], span, BUILTINS[text], (subject,))
        parts = names.tables[type_.name].parts if type_.form is Form.CELL else {}
        if text in parts:
            _, sample = parts[text][0]
            item = t.TRUTH if isinstance(sample, bool) else t.NUMBER
            by_cell = x.Const(Type(Form.MAP, item=item), span, parts[text], text)
            return x.Op(item, span, Builtin.PART, (by_cell, subject))
        if text in names.broken:
            raise AlreadyReported
        known = (*own, *occupants, *cargo, *parts, *of_path)
        help = f"Write {text}(…) instead." if text in names.formulas else suggestion(text, known)
        if known and not help:
            help = f"It has {listed(known)}."
        raise Problem(f"{article(type_).capitalize()} has no {text}.", name.span, help)

    def quality(self, subject: x.Expr, name: ast.Identifier, span: Span, scope: Scope) -> x.Expr | None:
        """`unit is supplied`, `hex is coastal`, `unit is a division`: a piece or hex said to be a word.

        The word may be a formula about one such thing, an attribute that is a truth, or a value of an attribute.
        None means that this is an ordinary comparison.
        """
        names, word = self.names, name.text
        own = {key: names.attributes[key] for key in self._attributes_of(subject.type).values()}
        if subject.type == t.SIDE or not own or is_quoted(word):
            return None
        if word in scope.bound or any(word in names.occasions[owner].fields for owner in scope.occasions):
            return None
        if word in names.formulas and len(parameters := names.formulas[word].parameters()) == 1:
            if fits(subject.type, parameters[0].type) and names.formulas[word].type() == t.TRUTH:
                return self.call(word, (subject,), span, scope)
        found: list[x.Expr] = []
        for key, attribute in own.items():
            if attribute.name == word and attribute.type == t.TRUTH:
                return x.Read(attribute.type, span, key, subject)
            member = attribute.type.member
            if member.form is Form.KIND and word in names.kinds[member.name]:
                read, const = x.Read(attribute.type, span, key, subject), x.Const(member, name.span, word)
                if attribute.type.is_collection:
                    found.append(x.Op(t.TRUTH, span, Builtin.IN, (const, read)))
                else:
                    found.append(x.Op(t.TRUTH, span, Builtin.IS, (read, const)))
        if len(found) > 1:
            keys = [a.name for a in own.values() if word in names.kinds.get(a.type.member.name, ())]
            help = f"Say which, as in `….{keys[0]} is {word}`."
            raise Problem(f"{word} could be its {listed(keys, 'or')}.", name.span, help)
        if found:
            return found[0]
        if self.variable(word, span, scope) or self.piece(word, span) or word.casefold() in names.board.index:
            return None
        words = (word for a in own.values() for word in names.kinds.get(a.type.member.name, ()))
        raise names.missing(f"sort of {subject.type}", name, (*words, *(a.name for a in own.values()), *names.formulas))

    def is_quality(self, node: ast.Expression, type_: Type, scope: Scope) -> bool:
        """Whether this is a word that one piece or hex of a type can be said to be."""
        if isinstance(node, ast.NameExpr):
            with suppress(Problem):
                return self.quality(x.Local(type_, node.span, ""), node.name, node.span, scope) is not None
        return False


def _owner(type_: Type) -> str:
    """What the attributes of a type are filed under, if it can have any."""
    if type_.is_place:
        return "hex"
    return type_.name if type_.form is Form.PIECE or type_ == t.SIDE else ""
