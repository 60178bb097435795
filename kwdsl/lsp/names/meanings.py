"""What may stand in a place, and so what the name that does stand there means.

Types here are rough: a name such as `hex`, the same for a set as for its members, and empty if it is not known.
"""

from kwdsl.compiler.components.sheets import folded
from kwdsl.lsp.next_tokens import FILLER

from . import builtin
from .index import Book
from .roles import TYPES, VALUES, sorts_for
from .scopes import Scope
from .sites import Site, label_of
from .symbols import Symbol

_PLACES = ("hex", "box", "place")
_LIKE_A_PART = {"first": 0, "earlier": 0, "span": 0, "plus": 0, "minus": 0, "conditional": 1, "gather": 1}
_PLACE_PARTS = {("place", 1), ("move", 1), ("link", 0), ("link", 1), ("reaches", 1), ("survey", 1)}
_NOT_VALUES = ("table", "route")


class Meanings:
    def __init__(self, book: Book) -> None:
        self.book = book
        self._types: dict[Symbol, str] = {}

    def of(self, token: Site) -> list[Symbol]:
        """The declarations of what a token names. A rule's number may name several rules."""
        book, parent = self.book, token.up
        if declared := book.declared_at(parent if parent.kind == "reference" else token):
            return [declared]
        if parent.kind == "reference":
            return book.rules_named(label_of(parent))
        if token.kind == "NUMBER":
            return book.hexes_labelled(token.text) if parent.kind == "number" and len(token.text) > 2 else []
        if token.kind != "NAME":
            return []
        for symbol in self.candidates(token):
            if symbol.name == token.text or (symbol.sort == "id" and folded(symbol.name) == folded(token.text)):
                return [symbol]
        if parent.kind == "name":
            return book.named(token.text, "field")[:1] or book.hexes_labelled(token.text)
        # A rule that changes a definition or a state is at fault, but it is clear what it means.
        return book.named(token.text, "define", "state")[:1] if sorts_for(token) == ("value",) else []

    def candidates(self, name: Site) -> list[Symbol]:
        """What a name could be in this place. Of two with the same name, the first is meant."""
        book, parent = self.book, name.up
        match parent.kind, parent.up.kind:
            case "reference", "references":
                return book.of("rule")
            case "dot", _:
                type_ = self.type_of(parent[0])
                return self._attributes(type_) if type_ else book.of("attribute")
            case "names", "hide":
                owner = parent.up.find("NAME")
                return [*self._attributes(owner.text), builtin.identity(owner.text)] if owner else book.of("state")
            case "names", "using":
                options = [option for option in book.of("option") if option.site]
                kinds = {"scenario", *(option.name for option in options)}
                return [*book.of("setting"), *(word for word in book.of("word") if word.owner in kinds), *options]
            case "show", _:
                return [*book.named("hex", "type"), builtin.HEXSIDE, *book.of("piece")]
            case "look", _:
                return [builtin.look(trait, "show") for trait in builtin.traits(parent.up.up[0].text)]
            case "name", "look" if words := builtin.traits(parent.up.up.up[0].text).get(parent.up[0].text):
                return [builtin.look(word, parent.up[0].text) for word in words]
            case "map", _:
                return self._qualities("hex")
            case "map_hexside", _:
                return self._words(self._hexside_kind())
            case "modifier", _:
                changed = [part.text for part in parent[0] if part.kind == "NAME"]
                return [stage for stage in book.of("stage") if stage.owner in changed]
            case "parameter", _ if name.index:
                return list(Scope(book).at(name))
            case _, "replace" if name.index == (parent.kind == "state"):
                return [old for old in book.of(parent.kind) if old.site and old.site.up.up.kind != "replace"]
            case "name", _ if not sorts_for(name):
                return self._values(parent)
        found = book.of(*sorts_for(name))
        if parent.kind in ("forbid", "allow", "score", "avoid", "state", "enter_trigger"):
            allowed = ("hex", "side") if parent.kind == "state" else ("hex",)
            return [symbol for symbol in found if symbol.sort not in ("type", "kind") or symbol.name in allowed]
        return found

    def _values(self, expr: Site) -> list[Symbol]:
        book, holder, wanted = self.book, expr.up, self.wanted(expr)
        seen = [*Scope(book).at(expr), *book.of(*VALUES)]
        if holder.kind == "index" and expr.index == 0:
            return [*book.of("table"), *seen]
        if holder.kind == "column" or (holder.kind, holder.up.kind) == ("arguments", "index"):
            table = (holder if holder.kind == "column" else holder.up)[0].text
            own = {word.name for word in book.of("word")} | {s.name for s in seen if s.sort in ("local", "field")}
            seen = [*(heading for heading in book.headings(table) if heading.name not in own), *seen]
        if (total := expr.within("gather")) and total[2].text == FILLER:
            seen = [*map(builtin.subject, (*(piece.name for piece in book.of("piece")), "hex")), *seen]
        if holder.kind in ("wins", "expect_win", "hide"):
            seen.append(builtin.EVERYONE if holder.kind == "hide" else builtin.NOBODY)
        seen.sort(key=lambda symbol: symbol.sort in _NOT_VALUES)
        if self._is_quality(expr) and wanted != "side" and self._attributes(wanted):
            near = [symbol for symbol in seen if symbol.sort in ("local", "field") and not expr.within("example")]
            return [*near, *self._qualities(wanted), *seen]
        words = {word.name: word for word in self._words(wanted)}
        return [s if s.name not in words or self.type_of_symbol(s) == wanted else words[s.name] for s in seen]

    def _is_quality(self, expr: Site) -> bool:
        """Whether it is the word in `unit is supplied`."""
        return expr.up.kind == "compare" and expr.index == 2 and expr.up[1].text.startswith("is")

    def fitting(self, symbols: list[Symbol], name: Site) -> list[Symbol]:
        """Those that are of the type that the name's place asks for, its words first."""
        wanted = self.wanted(name.up) if name.up.kind == "name" else ""
        if wanted and self._is_quality(name.up) and wanted != "side" and (qualities := self._qualities(wanted)):
            return [symbol for symbol in symbols if symbol in qualities]
        found = (symbol for symbol in symbols if wanted and self.type_of_symbol(symbol) == wanted)
        return sorted(found, key=lambda symbol: symbol.sort != "word")

    def _attributes(self, type_: str) -> list[Symbol]:
        return [symbol for symbol in self.book.of("attribute") if symbol.owner == type_]

    def _words(self, kind: str) -> list[Symbol]:
        return [word for word in self.book.of("word") if word.owner == kind]

    def _qualities(self, type_: str) -> list[Symbol]:
        """The definitions about one such thing, its truths, and the words that its attributes hold."""
        found = []
        for formula in self.book.of("define", "value"):
            parameters = self._parameters(formula)
            if len(parameters) == 1 and self._declared_type(parameters[0]) == type_:
                found += [formula] * (self.type_of_symbol(formula) == "truth")
        for attribute in self._attributes(type_):
            held = self.type_of_symbol(attribute)
            found += [attribute] if held == "truth" else self._words(held)
        return found

    def _hexside_kind(self) -> str:
        return next((sheet.up[0].text for sheet in self.book.sheets if sheet.up.kind == "hexsides"), "")

    def _parameters(self, symbol: Symbol) -> list[Site]:
        declarations = (one.site.up for one in self.book.all_of(symbol) if one.site)
        return next(filter(None, (declaration.under("parameters") for declaration in declarations)), [])

    def wanted(self, expr: Site) -> str:
        """The type that an expression's place asks for."""
        holder = expr.up
        match holder.kind:
            case "compare" if expr.index == 2:
                return self.type_of(holder[0])
            case "assign" if expr.index == 1:
                return self.type_of(holder[0])
            case "set":
                return self.type_of(holder)
            case "attribute" | "state":
                return self._declared_type(holder)
            case "between":
                return "hex" if expr.index else self._hexside_kind()
            case "decide" | "pay" | "wins" | "expect_win" | "expect_sight" | "hide" if expr.index in (0, 3):
                return "side"
            case "conditional" if expr.index:
                return self.wanted(holder)
            case "arguments" if holder.up.kind == "set_of":
                return self.wanted(holder.up)
            case "arguments" if holder.up.kind in ("apply", "call"):
                parameters = [p for callee in self.of(holder.up[0]) for p in self._parameters(callee)]
                return self._declared_type(parameters[expr.index]) if expr.index < len(parameters) else ""
        return "hex" if (holder.kind, expr.index) in _PLACE_PARTS else ""

    def type_of(self, expr: Site) -> str:
        match expr.kind:
            case "apply" if expr[0].text == "following":
                return self.type_of(expr[1][0])
            case "name":
                unbound = expr.text if self.book.named(expr.text, *TYPES) else ""
                return next(map(self.type_of_symbol, self.of(expr[0])), unbound)
            case "apply" | "dot" | "set":
                return next(map(self.type_of_symbol, self.of(expr[expr.kind == "dot"])), "")
            case "number":
                return "hex" if len(expr.text) > 3 and expr.text.isdecimal() else "number"
            case "index":
                tables = self.book.named(expr[0].text, "table")
                return f"cell of {expr[0].text}" if tables else self.type_of(expr[0])
            case "each":
                return self._declared_type(expr[0])
            case "set_of":
                return next(map(self.type_of, expr.under("arguments")), "")
            case "survey":
                return "hex" if len(expr.node.parts) == 1 else "number"
            case "conditional":
                return self.type_of(expr[1]) or self.type_of(expr[2])
            case kind if kind in _LIKE_A_PART:
                return self.type_of(expr[_LIKE_A_PART[kind]])
            case "times" | "over" | "negative" | "count" | "tally" | "round":
                return "number"
            case "text" | "nothing" | "column":
                return ""
        return "truth"

    def type_of_symbol(self, symbol: Symbol) -> str:
        if symbol.type or symbol.site is None or symbol.site.kind != "NAME":
            return symbol.type
        if symbol not in self._types:
            self._types[symbol] = ""  # In case it depends on itself.
            self._types[symbol] = self._declared_type(symbol.site.up)
        return self._types[symbol]

    def _declared_type(self, declaration: Site) -> str:
        if written := declaration.find("type", "set_type", "list_type"):
            return _rough(written.text.split()[-1])
        match declaration.kind:
            case "path_parameter":
                return "path"
            case "roll":
                return "number"
            case "box":
                return "hex"
            case "define" | "value":
                return self.type_of(declaration[3])
            case "fix":
                return self.type_of(declaration[1])
            case "parameter" | "binder" | "for" | "draw":
                name, source = declaration[0].text, declaration.part(2 if declaration.kind == "parameter" else 1)
                found = self.type_of(source) if source and declaration.kind != "parameter" else ""
                return found or (_rough(name) if self.book.named(name, *TYPES) else "")
        return ""


def _rough(type_: str) -> str:
    return "hex" if type_ in _PLACES else type_
