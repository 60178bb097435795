"""Builds the typed syntax tree from a raw parse. No other module knows the grammar's rules or their order of children.

Each rule of grammar/kw.lark has an entry in `BUILDERS`, which is called with the span, the text and the children that
have already been built. A child that is left out comes as None. Where a class has one field for each child, in the same
order, the class is its own builder. Lark's trees have no types, so mypy cannot check the entries:
tests/compiler/test_syntax.py holds them to the grammar, and each field that they fill to its annotation.
"""

from collections.abc import Callable
from enum import Enum
from typing import Any

from kwdsl_interpreter.errors import Span
from kwdsl_interpreter.ir.formulas import Change, StageKind

from . import ast

RawTree = list[Any]
"""`[rule or terminal, text, line, column, end column, *children]`: plain data, which the cache can hold as JSON."""
_Builder = Callable[..., object]


def build(raw: RawTree, file: str) -> Any:
    """What `BUILDERS` makes of a raw tree: a node, or for some rules a tuple, an enum or a truth."""
    rule, text, line, column, end, *children = raw
    span = tuple.__new__(Span, (file, line, column, end, ()))  # This is twice as fast as calling the named tuple.
    if not children:
        return BUILDERS[rule](span, text)
    return BUILDERS[rule](span, text, *[None if child is None else build(child, file) for child in children])


def _all(span: Span, text: str, *children: object) -> tuple[object, ...]:
    return children


def _only(span: Span, text: str, child: object) -> object:
    return child


def _present(span: Span, text: str) -> bool:
    return True


def _tagged(cls: type[ast.Node], tag: object) -> _Builder:
    """For a class that several rules share, and whose first field tells them apart."""
    make: _Builder = cls
    return lambda span, text, *children: make(span, text, tag, *children)


def _listed(cls: type[ast.Node], after: int = 0) -> _Builder:
    """For a class whose last field is a tuple of all the children that come after so many."""
    make: _Builder = cls
    return lambda span, text, *children: make(span, text, *children[:after], children[after:])


def _optional_list(cls: type[ast.Node], index: int) -> _Builder:
    """For a class with one tuple that may be left out, and is then empty."""
    make: _Builder = cls
    return lambda span, text, *children: make(
        span, text, *children[:index], children[index] or (), *children[index + 1 :]
    )


_SHARED_STAGES = {"subtract": "add", "divide": "multiply"}
"""A value may call a stage after either of the two changes that it collects."""


def _one_of(cls: type[Enum]) -> _Builder:
    """For a choice of keywords, which are the values of an enum."""
    return lambda span, text, keyword: cls(keyword.text)


def _is(word: str) -> _Builder:
    """For a choice of two keywords."""
    return lambda span, text, keyword: keyword.text == word


def _rule(*, is_doctrine: bool, is_replacement: bool = False) -> _Builder:
    return lambda span, text, reference, statement, clauses: ast.RuleDef(
        span, text, is_doctrine, reference, statement, clauses or (), is_replacement
    )


def _amount_first(adjustment: Change) -> _Builder:
    return lambda span, text, amount, target: ast.ValueChange(span, text, adjustment, target, amount)


def _gaps(concern: ast.Concern) -> _Builder:
    return lambda span, text, features, condition: ast.Warn(span, text, concern, features, None, None, condition)


def _relation(span: Span, text: str, keyword: ast.Keyword) -> ast.Relation:
    return ast.Relation(keyword.text.removesuffix(" a").removesuffix(" an"))


def _whenever(span: Span, text: str, test: ast.Expression, body: ast.Body) -> ast.Handler:
    return ast.Handler(span, text, ast.Moment.WHENEVER, (), ast.Condition(test.span, test.text, False, test), (), body)


_TOKENS: dict[str, _Builder] = {
    "NAME": ast.Identifier,
    "QUOTED_ID": ast.Identifier,
    "NUMBER": ast.Number,
    "STRING": ast.String,
    "DICE": ast.Dice,
    "ROW": ast.Row,
    "KEYWORD": ast.Keyword,
}

_ITEMS: dict[str, _Builder] = {
    "file": _all,
    "question": _only,
    "game": ast.GameHeading,
    "variant": ast.VariantHeading,
    "language": ast.LanguageVersion,
    "sides": ast.SidesDef,
    "option": _optional_list(ast.OptionDef, 1),
    "scenario": lambda span, text, name, default, description, items: ast.ScenarioDef(
        span, text, name, bool(default), description, items or ()
    ),
    "default": _present,
    "repeal": ast.Repeal,
    "added": ast.AddedNames,
    "rule": _rule(is_doctrine=False),
    "doctrine": _rule(is_doctrine=True),
    "replace_rule": _rule(is_doctrine=False, is_replacement=True),
    "group": ast.WhileGroup,
    "items": _all,
    "clauses": _all,
    "references": _all,
    "reference": ast.Reference,
    "members": _all,
    "member": ast.Member,
    "names": _all,
    "choice": _all,
    "also": ast.Also,
    "note": _listed(ast.Note, after=1),
    "source": _one_of(ast.Provenance),
    "telling": ast.Telling,
    "inside": _listed(ast.Inside, after=1),
    "replace": ast.Replace,
    "mechanic": ast.MechanicDef,
    "description": _all,
    "given": _optional_list(ast.Given, 1),
    "needs": _listed(ast.Needs),
    "need": ast.Need,
    "use": _optional_list(ast.Use, 2),
    "terms": _all,
    "figure_term": ast.FigureTerm,
    "name_term": ast.NameTerm,
}

_DECLARATIONS: dict[str, _Builder] = {
    "kind": ast.KindDef,
    "board": _optional_list(ast.BoardDef, 2),
    "joins": _all,
    "join": ast.SheetJoin,
    "size": ast.BoardSize,
    "traits": _listed(ast.TraitList),
    "trait": _listed(ast.Trait),
    "hexsides": ast.HexsidesDef,
    "piece": ast.PieceDef,
    "sheet": ast.Sheet,
    "listing": lambda span, text, *entries: ast.Listing(span, text, None, entries),
    "drawing": _optional_list(ast.Drawing, 3),
    "drawn_lines": _all,
    "legend": _all,
    "legend_entry": ast.LegendEntry,
    "attribute": ast.AttributeDef,
    "box": ast.BoxDef,
    "state": lambda span, text, owner, name, type_, initial, until, seats: ast.StateDef(
        span, text, owner, name, type_, initial, until, bool(seats)
    ),
    "seats": _present,
    "table": lambda span, text, name, keys, reads, rounding, rows: ast.TableDef(
        span, text, name, keys or (), reads, bool(rounding), rows
    ),
    "keys": _all,
    "rounding": _present,
    "grid": _listed(ast.Listing, after=1),
    "define": _optional_list(ast.Definition, 1),
    "value": _optional_list(ast.ValueDef, 1),
    "stages": lambda span, text, *stages: ast.StageList(span, text, stages) if stages else None,
    "stage": ast.StageDef,
    "operation": lambda span, text, keyword: StageKind(_SHARED_STAGES.get(keyword.text, keyword.text)),
    "route": _optional_list(ast.RouteDef, 1),
    "action": _optional_list(ast.ActionDef, 1),
    "procedure": _optional_list(ast.ProcedureDef, 1),
    "event": _optional_list(ast.EventDef, 1),
    "sequence": ast.SequenceDef,
    "empty": _all,
    "reads": _only,
    "parameters": _all,
    "parameter": ast.ParameterDef,
    "path_parameter": _listed(ast.PathParameter, after=1),
    "type": ast.NamedType,
    "set_type": _tagged(ast.CollectionType, True),
    "list_type": _tagged(ast.CollectionType, False),
    "extend_kind": ast.KindExtension,
    "extend_piece": ast.PieceExtension,
    "extend_board": ast.BoardExtension,
    "extend_hexsides": ast.HexsidesExtension,
    "extend_table": ast.TableExtension,
}

_ATTACHMENTS: dict[str, _Builder] = {
    "forbid": _optional_list(ast.Forbid, 4),
    "allow": ast.Allow,
    "stop": _optional_list(ast.Stop, 2),
    "prefer": _optional_list(ast.Prefer, 3),
    "prefer_when": _tagged(ast.Ranking, ast.Ordering.WHEN),
    "prefer_greatest": _tagged(ast.Ranking, ast.Ordering.GREATEST),
    "prefer_least": _tagged(ast.Ranking, ast.Ordering.LEAST),
    "waive": _optional_list(ast.Waive, 2),
    "offer": _optional_list(ast.OfferClause, 5),
    "manner": _only,
    "modifier": _optional_list(ast.ModifierClause, 3),
    "add": _amount_first(Change.ADD),
    "subtract": _amount_first(Change.SUBTRACT),
    "multiply": _tagged(ast.ValueChange, Change.MULTIPLY),
    "divide": _tagged(ast.ValueChange, Change.DIVIDE),
    "set": _tagged(ast.ValueChange, Change.SET),
    "at_most": _tagged(ast.ValueChange, Change.AT_MOST),
    "at_least": _tagged(ast.ValueChange, Change.AT_LEAST),
    "handler": _optional_list(ast.Handler, 3),
    "whenever": _whenever,
    "moment": _one_of(ast.Moment),
    "triggers": _all,
    "trigger": _tagged(ast.Trigger, ast.TriggerForm.NAMED),
    "any_trigger": _tagged(ast.Trigger, ast.TriggerForm.ANY),
    "enter_trigger": _tagged(ast.Trigger, ast.TriggerForm.ENTERS),
    "change_trigger": _tagged(ast.Trigger, ast.TriggerForm.CHANGES),
    "skip": _optional_list(ast.Skip, 2),
    "put": ast.Put,
    "link": ast.Link,
    "carry": ast.Carry,
    "hide": lambda span, text, all_but, *others: ast.HideClause(span, text, bool(all_but), *others),
    "all_but": _present,
    "label": ast.Label,
    "describe": ast.Describe,
    "describing": _is("replace describe"),
    "topics": _all,
    "topic": ast.Topic,
    "chapter": _tagged(ast.Topic, None),
    "remark_only": _all,
    "remarks": _all,
    "remark": ast.RemarkLine,
    "templates": _all,
    "template": _listed(ast.Template, 1),
    "repetition": ast.Repetition,
    "shorthand": ast.Shorthand,
    "show": ast.Show,
    "looks": _all,
    "look": ast.LookTrait,
    "always": _optional_list(ast.Always, 1),
    "begin": ast.Begin,
    "score": ast.ScoreClause,
    "avoid": ast.Avoid,
    "warn_along": _gaps(ast.Concern.ALONG),
    "warn_through": _gaps(ast.Concern.THROUGH),
    "warn_border": lambda span, text, features, attribute, condition: ast.Warn(
        span, text, ast.Concern.BORDER, features, attribute, None, condition
    ),
    "warn_islands": lambda span, text, hexes, features: ast.Warn(
        span, text, ast.Concern.ISLANDS, features or (), None, hexes, None
    ),
    "warn_nothing": lambda span, text, hexes: ast.Warn(span, text, ast.Concern.NOTHING, (), None, hexes, None),
    "when": _tagged(ast.Condition, False),
    "unless": _tagged(ast.Condition, True),
    "despite": _only,
}

_STATEMENTS: dict[str, _Builder] = {
    "block": _all,
    "phase": ast.PhaseStatement,
    "step": ast.StepStatement,
    "for": ast.ForLoop,
    "repeat": ast.RepeatLoop,
    "if": ast.IfStatement,
    "otherwise": ast.Otherwise,
    "decide": lambda span, text, side, must, actions, repeatedly: ast.DecideStatement(
        span, text, side, must, actions, bool(repeatedly)
    ),
    "mood": _is("must"),
    "calls": _all,
    "repeatedly": _present,
    "pay": ast.PayStatement,
    "account_mood": _one_of(ast.Payment),
    "roll": ast.RollStatement,
    "draw": ast.DrawStatement,
    "end": ast.EndStatement,
    "cancel": ast.CancelStatement,
    "wins": ast.WinStatement,
    "do": ast.DoStatement,
    "fix": ast.FixStatement,
    "assign": ast.SetStatement,
    "place": _tagged(ast.PlaceStatement, ast.Placing.PLACE_IN),
    "load": _tagged(ast.PlaceStatement, ast.Placing.PLACE_ON),
    "move": _tagged(ast.PlaceStatement, ast.Placing.MOVE_TO),
    "walk": _tagged(ast.PlaceStatement, ast.Placing.MOVE_ALONG),
    "exchange": _optional_list(ast.ExchangeStatement, 2),
    "reveal": ast.RevealStatement,
    "recall": ast.NoteStatement,
    "several": _listed(ast.PieceList),
    "call": _optional_list(ast.Invocation, 1),
}

_EXAMPLES: dict[str, _Builder] = {
    "example": ast.ExampleDef,
    "setting": ast.SettingDef,
    "script": _all,
    "blank": ast.BlankBoard,
    "using": ast.Using,
    "map": ast.MapHexes,
    "map_hexside": ast.MapHexside,
    "start": ast.StartLine,
    "play": _listed(ast.PlayLine),
    "play_until": ast.PlayUntil,
    "play_result": ast.PlayResult,
    "expect": ast.Expect,
    "expect_action": _optional_list(ast.ExpectAction, 2),
    "verdict": _is("legal"),
    "expect_choices": _listed(ast.ExpectChoices, after=1),
    "expect_win": _optional_list(ast.ExpectWin, 1),
    "expect_sight": ast.ExpectSight,
    "sight": _is("sees"),
    "case": ast.Case,
}

_EXPRESSIONS: dict[str, _Builder] = {
    "or": _tagged(ast.Logical, ast.Connective.OR),
    "and": _tagged(ast.Logical, ast.Connective.AND),
    "not": ast.Negation,
    "conditional": ast.Conditional,
    "any": _tagged(ast.Quantified, ast.Quantifier.ANY),
    "none": _tagged(ast.Quantified, ast.Quantifier.NONE),
    "every": _tagged(ast.Quantified, ast.Quantifier.EVERY),
    "each": ast.Selection,
    "gather": ast.Aggregate,
    "binder": lambda span, text, name, source, keys: ast.Binder(span, text, name, source, keys or ()),
    "grouping": _all,
    "total": _one_of(ast.Total),
    "earlier": ast.AtStart,
    "throughout": ast.ThroughoutExpr,
    "compare": ast.Comparison,
    "relation": _relation,
    "between": ast.Between,
    "lies": ast.Bearing,
    "bearing": lambda span, text, keyword: ast.CompassPoint(keyword.text.split()[1]),
    "how_far": ast.HowFar,
    "extent": lambda span, text, keyword: ast.CompassPoint(keyword.text.split()[-1]),
    "reaches": ast.ReachesExpr,
    "did": _tagged(ast.Did, False),
    "failed": _tagged(ast.Did, True),
    "happened": _tagged(ast.Happened, False),
    "tally": _tagged(ast.Happened, True),
    "within": ast.WithinExpr,
    "can": ast.CanExpr,
    "span": ast.RangeExpr,
    "round": ast.Rounded,
    "rounded": _is("rounded up"),
    "survey": lambda span, text, route, goal=None: ast.SurveyExpr(span, text, route, goal),
    "column": ast.ColumnExpr,
    "plus": _tagged(ast.Arithmetic, ast.Operator.PLUS),
    "minus": _tagged(ast.Arithmetic, ast.Operator.MINUS),
    "times": _tagged(ast.Arithmetic, ast.Operator.TIMES),
    "over": _tagged(ast.Arithmetic, ast.Operator.OVER),
    "negative": _tagged(ast.Prefixed, ast.Prefix.NEGATIVE),
    "count": _tagged(ast.Prefixed, ast.Prefix.COUNT),
    "first": _tagged(ast.Prefixed, ast.Prefix.FIRST),
    "expected": _tagged(ast.Prefixed, ast.Prefix.EXPECTED),
    "dot": ast.Dot,
    "index": ast.Index,
    "name": ast.NameExpr,
    "number": ast.NumberLiteral,
    "text": ast.TextLiteral,
    "apply": ast.Apply,
    "yes": _tagged(ast.Constant, True),
    "no": _tagged(ast.Constant, False),
    "nothing": _tagged(ast.Constant, None),
    "set_of": _optional_list(ast.SetLiteral, 0),
    "arguments": _all,
}

BUILDERS = _TOKENS | _ITEMS | _DECLARATIONS | _ATTACHMENTS | _STATEMENTS | _EXAMPLES | _EXPRESSIONS
"""By the name of a rule, an alias or a terminal. `KEYWORD` stands for any keyword that a `!rule` keeps."""
