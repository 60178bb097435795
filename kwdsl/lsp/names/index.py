"""An index of everything that a rulebook's files declare, whether or not they compile."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.recovery import recovered_items

from .ancestry import Ancestry
from .builtin import GLOBALS
from .mechanics import renamed_in
from .sheets import BoardClause, PieceClause, heading_symbols, row_symbols
from .symbols import Category, Symbol, VariableStatement, declared_in

_WithParameters = ast.FormulaDef | ast.Given | ast.RouteDef | ast.ActionDef | ast.ProcedureDef | ast.EventDef


class FileOutline(NamedTuple):
    """What the index needs of one file. It is shared between requests, and must not be changed."""

    items: Sequence[ast.Item]
    ancestry: Ancestry
    symbols: Sequence[Symbol]
    tokens: Sequence[ast.Token]
    """Its names, numbers and strings, which are all that a request can be about."""
    clauses: Sequence[ast.ClauseBase]
    uses: Sequence[ast.Use]


def _outline(items: Sequence[ast.Item]) -> FileOutline:
    ancestry, nodes = Ancestry.of(items), [node for item in items for node in item.walk()]
    return FileOutline(
        items,
        ancestry,
        symbols=[symbol for item in items for symbol in declared_in(item, ancestry)],
        tokens=[node for node in nodes if isinstance(node, ast.Identifier | ast.Number | ast.String)],
        clauses=[node for node in nodes if isinstance(node, ast.ClauseBase)],
        uses=[node for node in nodes if isinstance(node, ast.Use)],
    )


@lru_cache(maxsize=256)
def _outline_of_text(file: str, text: str) -> FileOutline:
    return _outline(recovered_items(file, text))


class SymbolIndex:
    """It is built for each request, which is quick because the outlines of unchanged files are cached."""

    def __init__(self, sources: Sources, edited: ast.Item | None = None) -> None:
        """`edited` is the item that is being typed. It takes the place of the item that starts on the same line."""
        self.sources = sources
        self.outlines = {
            f"{layer.name}/{name}": _outline_of_text(f"{layer.name}/{name}", text)
            for layer in (sources.common, *sources.layers)
            for name, text in sorted(layer.files.items())
            if name.endswith(".kw")
        }
        if edited:
            others = [item for item in self.outlines[edited.span.file].items if item.span.line != edited.span.line]
            self.outlines[edited.span.file] = _outline([*others, edited])
        self.ancestry = Ancestry.joined(outline.ancestry for outline in self.outlines.values())
        self._by_category = defaultdict[Category, list[Symbol]](list)
        self._by_name = defaultdict[tuple[Category, str], list[Symbol]](list)
        self._by_owner = defaultdict[str, list[Symbol]](list)
        self._by_node: dict[ast.Node, Symbol] = {}
        self._headings: dict[str, list[Symbol]] = {}
        declared = [symbol for outline in self.outlines.values() for symbol in outline.symbols]
        declared += renamed_in(
            (one for outline in self.outlines.values() for one in outline.uses), declared, self.ancestry
        )
        states = {symbol.name for symbol in declared if symbol.category is Category.STATE}
        for symbol in (*sorted(declared, key=lambda symbol: -self.layer(symbol.node)), *GLOBALS):
            # A loop over a state's name counts in that state, and declares no variable.
            if not (isinstance(symbol.declaration, ast.ForLoop) and symbol.name in states):
                self._add(symbol)

    def _add(self, symbol: Symbol) -> None:
        self._by_category[symbol.category].append(symbol)
        self._by_name[symbol.category, symbol.name].append(symbol)
        if symbol.category in (Category.FIELD, Category.LOCAL):
            self._by_owner[symbol.owner].append(symbol)
        if isinstance(symbol.node, ast.Identifier | ast.Reference) or (
            symbol.node and symbol.category is Category.PHASE
        ):
            self._by_node.setdefault(symbol.node, symbol)

    def layer(self, node: ast.Node | None) -> int:
        """0 for the game, the common files and what is built in, and one more for each variant."""
        name = node.span.layer if node else ""
        return next((index for index, layer in enumerate(self.sources.layers) if layer.name == name), 0)

    def of(self, *categories: Category) -> list[Symbol]:
        """In the order of the categories, and within each a variant's before its base's."""
        found: list[Symbol] = []
        for category in categories:
            found += self._pieces if category is Category.PIECE else self._by_category[category]
        return found

    def named(self, name: str, *categories: Category) -> list[Symbol]:
        """In the same order as `of`. It does not find pieces, hexes or headings, which come from rows."""
        return [symbol for category in categories for symbol in self._by_name.get((category, name), ())]

    def owned_by(self, owner: str) -> list[Symbol]:
        """The fields of an occasion, or the local names of a scope."""
        return self._by_owner[owner]

    def declared_at(self, token: ast.Node) -> Symbol | None:
        """The symbol that a token declares. Both the number and the short name of a rule declare it."""
        parent = self.ancestry.parent(token)
        return self._by_node.get(parent if isinstance(parent, ast.Reference) else token)

    def declarations_of(self, symbol: Symbol) -> list[Symbol]:
        """Each declaration of the same thing, the one in force first."""
        if isinstance(symbol.declaration, VariableStatement):
            return [symbol]
        others = self._pieces if symbol.category is Category.PIECE else self.named(symbol.name, symbol.category)
        return [other for other in others if other.key == symbol.key] or [symbol]

    def items(self) -> Iterator[ast.Item]:
        return (item for outline in self.outlines.values() for item in outline.items)

    def clauses(self) -> list[ast.ClauseBase]:
        return [clause for outline in self.outlines.values() for clause in outline.clauses]

    def tokens(self) -> Iterator[ast.Token]:
        return (token for outline in self.outlines.values() for token in outline.tokens)

    def token_at(self, file: str, line: int, column: int) -> ast.Token | None:
        """The token that holds a column, or else the one that ends just before it. Both numbers count from 1."""
        tokens = self.outlines[file].tokens if file in self.outlines else ()
        near = [one for one in tokens if one.span.line == line and one.span.column <= column <= one.span.end]
        return max(near, key=lambda token: token.span.column, default=None)

    def rules_named(self, label: str) -> list[Symbol]:
        """A number alone names every rule that bears it."""
        return [rule for rule in self.of(Category.RULE) if label in (rule.name, rule.name.split()[0])]

    def repeal_of(self, node: ast.Node | None) -> ast.Reference | None:
        """The reference by which a later layer repeals or replaces the rule around a node."""
        if not ((self._repeals or self._replacements) and (rule := self.ancestry.enclosing(node, ast.RuleDef))):
            return None
        for other in self._replacements:
            if other.label == rule.reference.label and self.layer(other) > self.layer(rule):
                return other
        labels = rule.reference.label, rule.reference.number.text
        later = (repeal for repeal in self._repeals if self.layer(repeal) > self.layer(rule))
        return next((repeal for repeal in later if repeal.label in labels), None)

    def headings(self, table: str) -> list[Symbol]:
        """The words that head the columns and rows of the table of this name, if there is one."""
        if table not in self._headings:
            declaration = next((symbol.declaration for symbol in self.named(table, Category.TABLE)), None)
            found = heading_symbols(declaration, self.sources) if isinstance(declaration, ast.TableDef) else ()
            self._headings[table] = list(found)
        return self._headings[table]

    def hexes_labelled(self, label: str) -> list[Symbol]:
        """The rows that describe one hex, the latest first. This reads the board's sheets, so it is slow."""
        boards = (clause for clause in reversed(self.clauses()) if isinstance(clause, BoardClause))
        return [row for board in boards for row in row_symbols(board, self.sources, only=label)]

    def has_global(self, name: str) -> bool:
        """Whether a name stands for a value by itself anywhere: a state, an option, a box or a formula."""
        for symbol in self.named(name, Category.DEFINITION, Category.VALUE):
            return not self.parameters_of(symbol)
        return bool(self.named(name, Category.STATE, Category.OPTION, Category.BOX))

    def parameters_of(self, symbol: Symbol) -> ast.Parameters:
        """A replacement that lists none keeps those of the declaration that it replaces."""
        for declaration in (one.declaration for one in self.declarations_of(symbol)):
            if isinstance(declaration, _WithParameters):
                if declaration.parameters:
                    return declaration.parameters
        return ()

    @cached_property
    def fields_in_examples(self) -> list[Symbol]:
        """An example sees each occasion's fields, an action's last, unless a global name or a word hides them."""
        fields = self.of(Category.FIELD)
        fields = [one for one in fields if not (self.has_global(one.name) or self.named(one.name, Category.WORD))]
        return sorted(fields, key=lambda field: bool(self.named(field.owner, Category.ACTION)))

    @cached_property
    def hexside_kind(self) -> str:
        """The kind whose words are the features of hexsides. Empty if there is none."""
        return next((clause.feature_kind.text for clause in self.clauses() if isinstance(clause, ast.HexsidesDef)), "")

    @cached_property
    def _replacements(self) -> list[ast.Reference]:
        rules = (symbol.declaration for symbol in self.of(Category.RULE))
        return [rule.reference for rule in rules if isinstance(rule, ast.RuleDef) and rule.is_replacement]

    @cached_property
    def _repeals(self) -> list[ast.Reference]:
        return [reference for item in self.items() if isinstance(item, ast.Repeal) for reference in item.rules]

    @cached_property
    def _pieces(self) -> list[Symbol]:
        clauses = (clause for clause in reversed(self.clauses()) if isinstance(clause, PieceClause))
        return [piece for clause in clauses for piece in row_symbols(clause, self.sources)]
