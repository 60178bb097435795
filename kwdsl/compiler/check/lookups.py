"""Checks look-ups in tables: `results[die, odds]` and `results column for odds`."""

from typing import Literal

from kwdsl.compiler.diagnostics import Problem
from kwdsl.compiler.syntax import ast
from kwdsl_interpreter.english import listed, suggestion
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir import types as t
from kwdsl_interpreter.ir.tables import Axis, Table
from kwdsl_interpreter.ir.types import Form, Type

from .coercion import Subexpressions, article, coerced
from .names import Scope
from .resolve import Resolver


class TableLookups:
    def __init__(self, checker: Subexpressions, resolver: Resolver) -> None:
        self.checker, self.resolver, self.names = checker, resolver, resolver.names

    def cell(self, node: ast.Index, table: Table, scope: Scope) -> x.Expr:
        """There is a key for each row axis, and then one for the column, unless the table has only one column."""
        keys, count = node.keys, len(table.rows)
        if len(keys) != count + 1 and not (len(keys) == count and len(table.types) == 1):
            wanted = (*table.keys, "column") if count > 1 else ("row", "column")
            message = f"A cell of {table.name} is found by {listed(f'its {key}' for key in wanted)}."
            raise Problem(message, node.span, f"Write {table.name}[{', '.join(wanted)}].")
        rows = [self._key(key, table.name, axis, "row", scope) for key, axis in zip(keys, table.rows, strict=False)]
        column: x.Expr = x.Const(Type(Form.COLUMN, table.name), node.span, 0)
        if len(keys) > count:
            column = self._key(keys[count], table.name, table.columns, "column", scope)
        types = self._types(table, column)
        if len(types) > 1 and table.name in self.names.odd_cells:
            raise self.names.odd_cells[table.name]
        if len(types) > 1:
            raise Problem(f"These columns of {table.name} do not all hold the same sort of value.", node.span)
        return x.Cell(types.pop(), node.span, table.name, (*rows, column))

    def column(self, node: ast.ColumnExpr, scope: Scope) -> x.Expr:
        name = node.table.text
        if name not in self.names.tables:
            raise self.names.missing("table", node.table, self.names.tables)
        key = self._key(node.key, name, self.names.tables[name].columns, "column", scope)
        shift = self.checker.typed(node.shift, scope, t.NUMBER) if node.shift else None
        return x.Column(Type(Form.COLUMN, name), node.span, name, key, shift)

    def _types(self, table: Table, column: x.Expr) -> set[Type]:
        """Those of the columns that a key might select."""
        headings = table.columns.words
        if not headings or column.type.form is Form.COLUMN:
            return set(table.types)
        words = (column.value,) if isinstance(column, x.Const) else self.names.kinds.get(column.type.name, headings)
        return {table.types[headings.index(word)] for word in words}

    def _key(
        self, node: ast.Expression, table: str, axis: Axis, what: Literal["row", "column"], scope: Scope
    ) -> x.Expr:
        """An axis of words takes one of them, or a value of a kind whose words it all has. Any other takes a number."""
        if axis.words and isinstance(node, ast.NameExpr):
            word = node.name.text
            variable = self.resolver.variable(word, node.span, scope)
            if word in axis.words and not (variable and variable.type.form in (Form.KIND, Form.COLUMN)):
                return x.Const(t.TEXT, node.span, word)
            if not variable:
                raise Problem(f"The table {table} has no {what} {word}.", node.span, suggestion(word, axis.words))
        hint = Type(Form.COLUMN, table) if isinstance(node, ast.TextLiteral) else t.NUMBER
        key = self.checker.check(node, scope, None if axis.words else hint)
        if key.type.form is Form.COLUMN and what == "column":
            if self.names.tables[key.type.name].columns.headings != axis.headings:
                message = f"This is a column of {key.type.name}, whose headings differ from those of {table}."
                raise Problem(message, node.span)
            return key
        if not axis.words:
            return coerced(key, t.NUMBER, node)
        if key.type.form is not Form.KIND:
            message = f"This is {article(key.type)}, but the {what}s of {table} are {listed(axis.headings)}."
            raise Problem(message, node.span)
        if missing := [word for word in self.names.kinds[key.type.name] if word not in axis.words]:
            help = "Add it. A dash stands for no value."
            raise Problem(f"The table {table} has no {what} for {listed(missing)}.", node.span, help)
        return key
