"""What a name's place in the grammar says about it: which categories it may have, and whether it is being changed."""

from kwdsl.compiler.syntax import ast

from .ancestry import Ancestry
from .symbols import OCCASIONS, Category

TYPES = (Category.KIND, Category.PIECE_TYPE, Category.BUILT_IN_TYPE)
VALUES = (
    *(Category.STATE, Category.OPTION, Category.DEFINITION, Category.VALUE, Category.BOX, Category.WORD),
    *(Category.ALL, Category.PIECE, Category.TABLE, Category.FUNCTION, Category.ROUTE),
)
"""The global names that an expression can start with. Of two that are spelt alike, the earlier category is meant."""
_ANY_OCCASION = (*OCCASIONS, Category.GENERAL_OCCASION)


def categories_for(name: ast.Node, ancestry: Ancestry) -> tuple[Category, ...]:
    """Empty where a name is being declared, and where its scope or a type decides, as for a value or an attribute."""
    parent = ancestry.parents[name]
    holder = ancestry.parent(parent)
    match parent:
        # Expressions and calls
        case ast.NameExpr() | ast.Apply() if _is_route_of(parent, holder):
            return (Category.ROUTE,)
        case ast.Apply():
            return Category.DEFINITION, Category.VALUE, Category.FUNCTION, Category.ROUTE
        case ast.Invocation() if isinstance(holder, ast.PathParameter):
            return (Category.ROUTE,)
        case ast.Invocation() if isinstance(holder, ast.DoStatement):
            return Category.PROCEDURE, Category.EVENT
        case ast.Invocation():
            return (Category.ACTION,)
        case ast.Did() if name is parent.deed:
            return *_ANY_OCCASION, Category.DEED
        case ast.Did() | ast.Happened() | ast.WithinExpr() | ast.AtStart() | ast.ThroughoutExpr():
            return _ANY_OCCASION
        case ast.ColumnExpr() | ast.TableExtension() | ast.PlayResult():
            return (Category.TABLE,)

        # Declarations. A parameter or a binder may be named after its type.
        case ast.NamedType() | ast.ParameterDef() | ast.Binder():
            return TYPES
        case ast.StateDef() if name is parent.owner:
            return Category.PIECE_TYPE, Category.BUILT_IN_TYPE
        case ast.StateDef() if name is parent.until:
            return _ANY_OCCASION
        case ast.AttributeDef() if name is parent.marked_on:
            return (Category.ATTRIBUTE,)
        case ast.TableDef() if name in parent.keys:
            return (Category.KIND,)
        case ast.HexsidesDef() | ast.KindExtension():
            return (Category.KIND,)
        case ast.PieceExtension():
            return (Category.PIECE_TYPE,)
        case ast.RouteDef() | ast.ActionDef() if name is parent.like:
            return (Category.ROUTE if isinstance(parent, ast.RouteDef) else Category.ACTION,)
        case ast.ActionDef() if name is parent.odds:
            return (Category.FIELD,)

        # Attachments
        case ast.Forbid() | ast.Allow() | ast.ScoreClause() | ast.Avoid() if name is parent.subject:
            return TYPES
        case ast.Forbid() | ast.Allow() | ast.ScoreClause() | ast.Avoid() if name is parent.parameter:
            return ()
        case ast.Forbid() | ast.Allow():
            return Category.ACTION, Category.ROUTE
        case ast.Prefer() | ast.ScoreClause() | ast.Avoid():
            return (Category.ACTION,)
        case ast.Stop() | ast.Link():
            return (Category.ROUTE,)
        case ast.ValueChange():
            return (Category.VALUE,)
        case ast.OfferClause() | ast.PayStatement() if name is parent.account:
            return (Category.ACCOUNT,)
        case ast.Inside() | ast.OfferClause() | ast.Skip() | ast.Put() | ast.Always() | ast.Begin():
            return _ANY_OCCASION
        case ast.HideClause() if name is parent.owner:
            is_count = [one.text for one in parent.names] == ["count"]
            return Category.PIECE_TYPE, Category.ACTION if is_count else Category.BUILT_IN_TYPE
        case ast.Carry() | ast.Label():
            return (Category.PIECE_TYPE,)
        case ast.Trigger():
            return _trigger_categories(name, parent)

        # Statements
        case ast.EndStatement() | ast.CancelStatement() | ast.RevealStatement() | ast.StartLine() | ast.PlayUntil():
            return _ANY_OCCASION
        case ast.ForLoop():
            return (Category.STATE,)
    return ()


def _is_route_of(expression: ast.Node, holder: ast.Node | None) -> bool:
    return isinstance(holder, ast.ReachesExpr | ast.SurveyExpr) and expression is holder.route


def _trigger_categories(name: ast.Node, trigger: ast.Trigger) -> tuple[Category, ...]:
    match trigger.form:
        case ast.TriggerForm.NAMED:
            # While it is being typed, this may also be the start of `unit enters` or `turn changes`.
            return *OCCASIONS, Category.PIECE_TYPE, Category.STATE
        case ast.TriggerForm.ANY:
            return (Category.GENERAL_OCCASION,)
        case ast.TriggerForm.CHANGES:
            return (Category.STATE,)
        case ast.TriggerForm.ENTERS:
            return (Category.BOX, Category.BUILT_IN_TYPE) if name is trigger.place else (Category.PIECE_TYPE,)


def is_changed(token: ast.Node, ancestry: Ancestry) -> bool:
    """Whether a token's clause changes the thing that it names, or attaches to it, and does not only read it."""
    parent = ancestry.parents[token]
    holder = ancestry.parent(parent)
    match parent:
        case ast.Reference():
            return not isinstance(holder, ast.RuleDef | ast.Also | ast.ExpectAction | ast.ExpectWin)
        case ast.NameExpr() | ast.Dot():
            return isinstance(holder, ast.SetStatement) and parent is holder.target
        case ast.ValueChange() | ast.Put() | ast.EndStatement() | ast.CancelStatement() | ast.ForLoop():
            return True
        case ast.KindExtension() | ast.PieceExtension() | ast.TableExtension():
            return True
        case ast.Forbid() | ast.Allow() | ast.ScoreClause() | ast.Avoid():
            return token in parent.targets
        case ast.Stop() | ast.Prefer() | ast.Skip() | ast.Link():
            return True
        case ast.Trigger():
            return parent.form is ast.TriggerForm.NAMED
        case ast.Invocation():
            return isinstance(holder, ast.OfferClause)
        case ast.HideClause():
            return token in parent.names
    return isinstance(holder, ast.Replace)
