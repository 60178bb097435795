"""What the explanations of expressions, paths and actions have in common: wording a fact or a clause for one side."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.types import SIDE, Env, Form, Type, Value
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.secrecy import Past, SideEvaluator
from kwdsl_interpreter.visibility import Visibility

from .phrases import Phrases
from .reasons import Reason, Role


def minor(reasons: Iterable[Reason]) -> list[Reason]:
    return [reason.model_copy(update={"minor": True}) for reason in reasons]


def secondary(reasons: Iterable[Reason]) -> list[Reason]:
    return [reason.model_copy(update={"secondary": True}) for reason in reasons]


def led(reasons: Sequence[Reason]) -> list[Reason]:
    """The first reason decides, and the rest are secondary."""
    return [*reasons[:1], *secondary(reasons[1:])]


def pruned(reason: Reason, levels: int) -> Reason:
    """With all that is more than so many levels beneath it made secondary."""
    inner = [pruned(one, levels - 1) for one in reason.reasons] if levels else secondary(reason.reasons)
    return reason.model_copy(update={"reasons": tuple(inner)})


def merged(reasons: Iterable[Reason]) -> list[Reason]:
    """One entry for each clause, with the facts of every piece that it applies to."""
    found: dict[object, Reason] = {}
    for reason in reasons:
        known = found.setdefault(key := (reason.text, reason.rule, reason.line), reason)
        found[key] = known.model_copy(update={"reasons": distinct([*known.reasons, *reason.reasons])})
    return list(found.values())


def is_figure(type_: Type) -> bool:
    return type_.form in (Form.NUMBER, Form.COLUMN, Form.CELL, Form.KIND) and type_ != SIDE


def distinct(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    """Each reason once; one that is both major and minor stays major."""
    found: dict[Hashable, Reason] = {}
    for reason in reasons:
        key = (reason.text, reason.rule and reason.rule.label, reason.line, tuple(r.text for r in reason.reasons))
        if key not in found or (found[key].minor and not reason.minor):
            found[key] = reason
    return tuple(found.values())


class BaseExplainer(ABC):
    """Makes reasons that `side` may be shown. Its evaluator raises `Secret` rather than read what is hidden."""

    evaluator_class = SideEvaluator

    def __init__(self, engine: Engine, side: str | None, visibility: Visibility, past: Past | None = None) -> None:
        self.engine, self.program, self.side = engine, engine.program, side
        self.evaluator = self.evaluator_class(engine.fast, visibility, past)
        self.words = Words(engine.program, visibility)
        self.phrases = Phrases(self.evaluator, self.words)
        self.value = self.evaluator.value
        self.is_thorough = True
        """Whether a clause whose condition fails is given with its facts, which are often the slowest to find."""

    @abstractmethod
    def facts(self, expr: x.Expr, position: Position, env: Env) -> list[Reason]:
        """The facts that give an expression its value. A secret stands in for those that are hidden."""

    def facts_of_all(self, exprs: Iterable[x.Expr], position: Position, env: Env) -> list[Reason]:
        return [reason for expr in exprs for reason in self.facts(expr, position, env)]

    @contextmanager
    def sparingly(self) -> Iterator[None]:
        """For facts that are too many to read with every rule that did not apply."""
        was, self.is_thorough = self.is_thorough, False
        try:
            yield
        finally:
            self.is_thorough = was

    def fact(self, text: str, rule: int = x.NO_RULE, reasons: Iterable[Reason] = (), **more: Any) -> Reason:
        return Reason(text=text, rule=self.engine.rules[rule] if rule >= 0 else None, reasons=distinct(reasons), **more)

    def occasion_title(self, occasion: str) -> str:
        return self.program.titles.get(occasion, self.program.occasions[occasion].title).removeprefix("the ")

    def mentions(self, *pairs: tuple[Value, Type]) -> dict[str, Any]:
        """The fields of a `Reason` that let a front end point at these pieces and places."""
        known = [(self.words.token(value, type_), type_) for value, type_ in pairs if isinstance(value, int)]
        return {
            "pieces": tuple(token for token, type_ in known if type_.form is Form.PIECE),
            "hexes": tuple(token for token, type_ in known if type_.is_place),
        }

    def secret(self, secret: Secret) -> Reason:
        return self.fact(f"Hidden from {self.words.shown(self.side, SIDE)} by", secret.rule, role="secret")

    def clause(self, text: str, role: Role, guard: x.Guard, position: Position, env: Env, *more: Reason) -> Reason:
        """A clause whose guard applies, or (as "defeated") whose condition holds but has an exception."""
        reasons = [*self.facts(guard.condition, position, env), *self._exceptions(guard, position, env), *more]
        return self.fact(text, guard.rule, reasons, role=role, line=guard.span.line)

    def unapplied(self, text: str, role: Role, guard: x.Guard, position: Position, env: Env) -> Reason:
        if not (self.is_thorough or guard.exceptions):
            return self.fact(text, guard.rule, role=role, line=guard.span.line, applied=False)
        reason = self.clause(text, role, guard, position, env)
        waived = any(inner.role == "excepts" and inner.applied for inner in reason.reasons)
        return reason.model_copy(update={"role": "defeated"} if waived else {"applied": False})

    def _exceptions(self, guard: x.Guard, position: Position, env: Env) -> Iterable[Reason]:
        try:
            for exception in guard.exceptions if self.value(guard.condition, position, env) else ():
                if self.value(exception, position, env):
                    yield self.clause("Overruled by", "excepts", exception, position, env)
                else:
                    yield self.unapplied("Not overruled by", "excepts", exception, position, env)
        except Secret as secret:
            yield self.secret(secret)

    def holds(self, guard: x.Expr, position: Position, env: Env) -> bool:
        """The referee's answer, for a rule that is looked at although play would never come to it."""
        try:
            return bool(self.engine.fast.value(guard, position, env))
        except Fault:
            return False
