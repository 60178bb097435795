"""Resolves a name by listing the symbols that may stand in its place, and taking the first that is spelt like it.

Attributes and words need types, so this module also infers those. They are coarser than the compiler's: a type is a
name such as `hex`, a collection has the type of its members, and a type that is not known is the empty string.
"""

from collections.abc import Callable
from typing import assert_never

from kwdsl.compiler.check.ids import unquoted
from kwdsl.compiler.components.sheets import folded
from kwdsl.compiler.lower.looks import trait_words
from kwdsl.compiler.syntax import ast
from kwdsl.lsp.next_tokens import PLACEHOLDER
from kwdsl_interpreter.ir.builtins import FUNCTIONS, Builtin
from kwdsl_interpreter.ir.formulas import Change

from . import builtin
from .index import SymbolIndex
from .mechanics import term_candidates
from .roles import TYPES, VALUES, categories_for
from .scopes import in_scope
from .symbols import CATEGORIES, Category, Symbol, coarse, type_name
from .wording import line_words, topic_candidates

_VARIABLES = (Category.LOCAL, Category.FIELD)


class SymbolResolver:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._ancestry = index.ancestry
        self._inferred: dict[Symbol | ast.Node, str] = {}

    # Names

    def resolve(self, token: ast.Token) -> list[Symbol]:
        """What a token declares or names. There is at most one, except for a rule's number and a hex's rows."""
        index, parent = self._index, self._ancestry.parent(token)
        if declared := index.declared_at(token):
            return [declared]
        if isinstance(parent, ast.Reference):
            return index.rules_named(parent.label)
        if isinstance(parent, ast.NumberLiteral) and len(token.text) > 2:
            return index.hexes_labelled(token.text)
        if not isinstance(token, ast.Identifier):
            return []
        for symbol in self.candidates(token):
            if symbol.name == token.text:
                return [symbol]
            if symbol.category is Category.PIECE and folded(symbol.name) == folded(unquoted(token.text)):
                return [symbol]
        if isinstance(parent, ast.NameExpr):
            return index.named(token.text, Category.FIELD)[:1] or index.hexes_labelled(unquoted(token.text))
        if isinstance(parent, ast.ValueChange):
            # A rule that changes a definition or a state is at fault, but it is clear what it means.
            return index.named(token.text, Category.DEFINITION, Category.STATE)[:1]
        return []

    def candidates(self, name: ast.Identifier) -> list[Symbol]:
        """The symbols that may stand where this name does. Of two that are spelt alike, the first is meant."""
        index, parent = self._index, self._ancestry.parents[name]
        holder = self._ancestry.parent(parent)
        categories = categories_for(name, self._ancestry)
        match parent:
            case ast.NameExpr() if not categories:
                return self._look_words(parent) or self._values(parent)
            case ast.Dot():
                type_ = self.type_of(parent.subject)
                return self._attributes(type_) if type_ else index.of(Category.ATTRIBUTE)
            case ast.Binder() if name in parent.keys:
                return [*index.of(Category.DEFINITION, Category.VALUE), *self._attributes(self._declared_type(parent))]
            case ast.ExchangeStatement():
                return self._attributes(self.type_of(parent.old))
            case ast.HideClause(owner=owner) if name in parent.names:
                if owner is None:
                    return index.of(Category.STATE)
                return [*self._attributes(owner.text), builtin.identity(owner.text)]
            case ast.Use() | ast.FigureTerm() | ast.NameTerm() | ast.Need():
                return term_candidates(name, index.of, self._ancestry)
            case ast.HideClause():
                return self._of_types_with_attributes(categories, "side")
            case ast.Topic():
                return topic_candidates(index, parent, name)
            case ast.RemarkLine() if isinstance(holder, ast.Describe):
                return line_words(index, holder)
            case ast.Using():
                options = [option for option in index.of(Category.OPTION) if option.node]
                kinds = {"scenario", *(option.name for option in options)}
                words = (word for word in index.of(Category.WORD) if word.owner in kinds)
                return [*index.of(Category.SETTING), *words, *options]
            case ast.Show():
                hexes = index.named("hex", Category.BUILT_IN_TYPE)
                return [*hexes, builtin.HEXSIDE, *index.of(Category.PIECE_TYPE), builtin.LINK]
            case ast.Drawing():
                return self._attributes("hex")
            case ast.Warn():
                return self._attributes("hex") if name is parent.attribute else self._words(index.hexside_kind)
            case ast.LegendEntry() if isinstance(holder, ast.Drawing):
                drawn = (one for one in self._attributes("hex") if one.name == holder.attribute.text)
                return [word for attribute in drawn for word in self._words(self.type_of_symbol(attribute))]
            case ast.LookTrait() if isinstance(holder, ast.Show):
                return [builtin.look(trait, "show") for trait in trait_words(holder.subject.text)]
            case ast.MapHexes():
                return self._qualities("hex")
            case ast.MapHexside():
                return self._words(index.hexside_kind)
            case ast.ModifierClause():
                return [stage for stage in index.of(Category.STAGE) if stage.owner == parent.change.target.text]
            case ast.ParameterDef() if name is parent.for_each:
                return in_scope(index, name)
            case ast.Forbid() | ast.Allow() | ast.ScoreClause() | ast.Avoid() if name is parent.parameter:
                return [symbol for symbol in in_scope(index, name) if symbol.category is Category.FIELD]
            case ast.Forbid() | ast.Allow() | ast.ScoreClause() | ast.Avoid():
                return self._of_types_with_attributes(categories, "hex")
            case ast.Trigger():
                return self._of_types_with_attributes(categories, "hex")
            case ast.StateDef() if categories:
                return self._of_types_with_attributes(categories, "hex", "side")
            case _ if isinstance(holder, ast.Replace) and not categories:
                known = index.of(CATEGORIES[type(parent)])
                return [old for old in known if not isinstance(self._ancestry.parent(old.declaration), ast.Replace)]
        return index.of(*categories)

    def _of_types_with_attributes(self, categories: tuple[Category, ...], *allowed: str) -> list[Symbol]:
        """The symbols of these categories, without the kinds and built-in types that are not `allowed`."""
        limited = Category.KIND, Category.BUILT_IN_TYPE
        return [one for one in self._index.of(*categories) if one.category not in limited or one.name in allowed]

    def _look_words(self, value: ast.NameExpr) -> list[Symbol]:
        """If this is the value of a trait that takes a word, as in `show … with stroke thin`, those words."""
        trait = self._ancestry.parent(value)
        show = self._ancestry.parent(trait)
        if not (isinstance(trait, ast.LookTrait) and isinstance(show, ast.Show)):
            return []
        return [builtin.look(word, trait.name.text) for word in trait_words(show.subject.text).get(trait.name.text, ())]

    def _values(self, expression: ast.NameExpr) -> list[Symbol]:
        index, holder, wanted = self._index, self._ancestry.parent(expression), self._wanted_type(expression)
        found = [*in_scope(index, expression), *index.of(*VALUES)]
        match holder:
            case ast.Index() if expression is holder.subject:
                return [*index.of(Category.TABLE), *found]
            case ast.Index(subject=table) | ast.ColumnExpr(table=table):
                found = [*self._headings(table.text, found), *found]
            case ast.WinStatement() | ast.ExpectWin():
                found.append(builtin.NOBODY)
            case ast.HideClause():
                found.append(builtin.EVERYONE)
        total = self._ancestry.enclosing(expression, ast.Aggregate)
        if total and total.binder.text == PLACEHOLDER:
            # In `sum of unit.` the binder has yet to be typed, and is likely to be named after a type.
            types = [*(piece.name for piece in index.of(Category.PIECE_TYPE)), "hex"]
            found = [*map(builtin.subject, types), *found]
        # Tables and routes are not values, so they come last.
        found.sort(key=lambda symbol: symbol.category in (Category.TABLE, Category.ROUTE))
        if self._may_be_quality(expression, wanted):
            in_example = self._ancestry.enclosing(expression, ast.ExampleDef)
            variables = [symbol for symbol in found if symbol.category in _VARIABLES and not in_example]
            return [*variables, *self._qualities(wanted), *found]
        # Where a word of some kind is wanted, it hides anything of another type that is spelt like it.
        words = {word.name: word for word in self._words(wanted)}
        return [words[one.name] if one.name in words and self.type_of_symbol(one) != wanted else one for one in found]

    def _headings(self, table: str, values: list[Symbol]) -> list[Symbol]:
        """A table's headings, but for those that are spelt like a value that could itself be a key."""
        headings = {heading.name: heading for heading in self._index.headings(table)}
        for value in values:
            if value.name in headings and (
                value.category in (Category.WORD, *_VARIABLES) or self._index.has_global(value.name)
            ):
                type_ = self.type_of_symbol(value)
                # A key is a word or a column, and a column's type is never known here.
                if not type_ or self._words(type_):
                    del headings[value.name]
        return list(headings.values())

    def fitting(self, symbols: list[Symbol], name: ast.Identifier) -> list[Symbol]:
        """Those of the symbols that have the type that is wanted where the name stands, words first."""
        expression = self._ancestry.parent(name)
        if not (isinstance(expression, ast.NameExpr) and (wanted := self._wanted_type(expression))):
            return []
        if self._may_be_quality(expression, wanted) and (qualities := self._qualities(wanted)):
            return [symbol for symbol in symbols if symbol in qualities]
        found = (symbol for symbol in symbols if self.type_of_symbol(symbol) == wanted)
        return sorted(found, key=lambda symbol: symbol.category is not Category.WORD)

    def _may_be_quality(self, expression: ast.NameExpr, subject_type: str) -> bool:
        """Whether it stands where `supplied` does in `unit is supplied`."""
        match self._ancestry.parent(expression):
            case ast.Comparison(relation=ast.Relation.IS | ast.Relation.IS_NOT, right=right) if right is expression:
                return subject_type != "side" and bool(self._attributes(subject_type))
        return False

    def _qualities(self, type_: str) -> list[Symbol]:
        """What a thing of this type can be said to be: a truth about it, or a word that one of its attributes holds."""
        found = []
        for formula in self._index.of(Category.DEFINITION, Category.VALUE):
            parameters = self._index.parameters_of(formula)
            if len(parameters) == 1 and self._declared_type(parameters[0]) == type_:
                if self.type_of_symbol(formula) == "truth":
                    found.append(formula)
        for attribute in self._attributes(type_):
            held = self.type_of_symbol(attribute)
            found += [attribute] if held == "truth" else self._words(held)
        return found

    def _attributes(self, type_: str) -> list[Symbol]:
        return [symbol for symbol in self._index.of(Category.ATTRIBUTE) if symbol.owner == type_]

    def _words(self, kind: str) -> list[Symbol]:
        return [word for word in self._index.of(Category.WORD) if word.owner == kind]

    # Types

    def _wanted_type(self, expression: ast.Node) -> str:
        """The type that an expression's place asks for."""
        match holder := self._ancestry.parent(expression):
            case ast.Comparison():
                return self._type_of_partner(expression, holder.left, holder.right)
            case ast.SetStatement() if expression is holder.value:
                return self.type_of(holder.target)
            case ast.ValueChange(adjustment=Change.SET):
                return self._type_of_name(holder.target)
            case ast.FigureTerm():
                return self._type_of_name(holder.name)
            case ast.AttributeDef() | ast.StateDef() | ast.ParameterDef() | ast.Given():
                return self._declared_type(holder)
            case (
                ast.Binder(name=name, source=source)
                | ast.ForLoop(variable=name, items=source)
                | ast.Repetition(variable=name, items=source)
            ) if expression is source:
                return self._type_named(name)
            case ast.Between():
                return self._index.hexside_kind if expression is holder.feature else "hex"
            case ast.DecideStatement() | ast.WinStatement() | ast.ExpectWin() | ast.HideClause():
                return "side"
            case ast.PayStatement() | ast.OfferClause() | ast.ExpectSight() if expression is holder.side:
                return "side"
            case ast.Conditional() if expression is not holder.condition:
                return self._wanted_type(holder) or self._type_of_partner(expression, holder.then, holder.otherwise)
            case ast.SetLiteral():
                return self._wanted_type(holder)
            case ast.Apply() | ast.Invocation():
                types = [one for callee in self.resolve(holder.name) for one in self._parameter_types(callee)]
                position = holder.arguments.index(expression)
                return types[position] if position < len(types) else ""
            case ast.PlaceStatement(placing=ast.Placing.PLACE_IN | ast.Placing.MOVE_TO) | ast.Link():
                return "hex"
            case ast.Bearing() | ast.HowFar():
                return "hex"
            case ast.ReachesExpr() | ast.SurveyExpr() if expression is holder.goal:
                return "hex"
        return ""

    def _type_of_partner(self, expression: ast.Node, left: ast.Expression, right: ast.Expression) -> str:
        """Of two that must agree, the left one decides the type, unless it is a word of several kinds."""
        deciding = right if self._is_ambiguous_word(left) else left
        return "" if expression is deciding else self.type_of(deciding)

    def _is_ambiguous_word(self, expression: ast.Expression) -> bool:
        index, name = self._index, expression.text
        if len(index.named(name, Category.WORD)) < 2 or index.has_global(name):
            return False
        return all(symbol.name != name for symbol in in_scope(index, expression))

    def _parameter_types(self, callee: Symbol) -> list[str]:
        if callee.category is Category.FUNCTION:
            return [builtin.coarse_type(parameter.type) for parameter in FUNCTIONS[callee.name].parameters]
        return [self._declared_type(parameter) for parameter in self._index.parameters_of(callee)]

    def type_of(self, expression: ast.Expression) -> str:
        return self._infer_once(expression, lambda: self._expression_type(expression))

    def type_of_symbol(self, symbol: Symbol) -> str:
        if symbol.type or (declaration := symbol.declaration) is None:
            return symbol.type
        return self._infer_once(symbol, lambda: self._declared_type(declaration))

    def _infer_once(self, key: Symbol | ast.Node, infer: Callable[[], str]) -> str:
        """Without this a long chain of `else if` would take exponential time, and a circular definition never end."""
        if key not in self._inferred:
            self._inferred[key] = ""
            self._inferred[key] = infer()
        return self._inferred[key]

    def _expression_type(self, expression: ast.Expression) -> str:
        match expression:
            case ast.NameExpr(name=name):
                for symbol in self.resolve(name):
                    return self.type_of_symbol(symbol)
                # A name that is bound nowhere yet, but is that of a type, is likely to become a value of that type.
                return name.text if self._index.named(name.text, *TYPES) else ""
            case ast.Apply() if expression.name.text == str(Builtin.FOLLOWING):
                return self.type_of(expression.arguments[0])
            case ast.Apply(name=name) | ast.Dot(attribute=name):
                return self._type_of_name(name)
            case ast.NumberLiteral(text=text):
                return "hex" if len(text) > 3 and text.isdecimal() else "number"
            case ast.Index(subject=subject):
                is_table = self._index.named(subject.text, Category.TABLE)
                return f"cell of {subject.text}" if is_table else self.type_of(subject)
            case ast.Selection():
                return self._declared_type(expression.binder)
            case ast.SetLiteral():
                return next(map(self.type_of, expression.members), "")
            case ast.SurveyExpr():
                return "number" if expression.goal else "hex"
            case ast.Conditional():
                return self.type_of(expression.then) or self.type_of(expression.otherwise)
            case ast.Arithmetic(operator=ast.Operator.PLUS | ast.Operator.MINUS, left=part):
                return self.type_of(part)
            case ast.Prefixed(prefix=ast.Prefix.FIRST, operand=part):
                return self.type_of(part)
            case ast.AtStart(operand=part) | ast.RangeExpr(low=part) | ast.Aggregate(body=part):
                return self.type_of(part)
            case ast.Arithmetic() | ast.Prefixed() | ast.Rounded() | ast.HowFar():
                return "number"
            case ast.Happened():
                return "number" if expression.is_count else "truth"
            case ast.Constant():
                return "" if expression.value is None else "truth"
            case ast.TextLiteral() | ast.ColumnExpr():
                return ""
            case ast.Logical() | ast.Negation() | ast.Quantified() | ast.Comparison() | ast.Between() | ast.Bearing():
                return "truth"
            case ast.ReachesExpr() | ast.CanExpr() | ast.WithinExpr() | ast.ThroughoutExpr() | ast.Did():
                return "truth"
            case _:
                assert_never(expression)

    def _type_of_name(self, name: ast.Identifier) -> str:
        return next(map(self.type_of_symbol, self.resolve(name)), "")

    def _declared_type(self, declaration: ast.Node) -> str:
        match declaration:
            case ast.AttributeDef() | ast.StateDef() | ast.ParameterDef() | ast.Given() if declaration.type:
                return coarse(type_name(declaration.type))
            case ast.ParameterDef():
                return self._type_named(declaration.name)
            case ast.PathParameter():
                return "path"
            case ast.RollStatement():
                return "number"
            case ast.BoxDef():
                return "hex"
            case ast.Definition() | ast.ValueDef() | ast.FixStatement() | ast.Shorthand():
                return self.type_of(declaration.value)
            case (
                ast.Binder(name=name, source=source)
                | ast.ForLoop(variable=name, items=source)
                | ast.DrawStatement(variable=name, pool=source)
                | ast.Repetition(variable=name, items=source)
            ):
                member = self.type_of(source) if source else ""
                return member or self._type_named(name)
        return ""

    def _type_named(self, name: ast.Identifier) -> str:
        return coarse(name.text) if self._index.named(name.text, *TYPES) else ""
