"""Finding rules that let a secret shape a side's options without being marked `telling`."""

from itertools import islice

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.ir.expressions import Expr, Guard
from kwdsl_interpreter.ir.types import Env, Value
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.visibility import Visibility

_INSTANCES = 12
"""How many of each offer's legal instances are worked out. It is a sample: soaks make up for it in numbers."""


class _Watchful(ReferenceEvaluator):
    def __init__(self, engine: Engine, visibility: Visibility) -> None:
        super().__init__(engine.program, visibility, engine.fast)
        self.referee = engine.fast

    def value(self, expr: Expr, position: Position, env: Env) -> Value:
        if isinstance(expr, Guard) and self.program.rules[expr.rule].telling:
            return self.referee.value(expr, position, env)
        try:
            return super().value(expr, position, env)
        except Secret as secret:
            if not isinstance(expr, Guard):
                raise
            raise self.leak(expr.rule, secret, expr) from None

    def leak(self, rule: int, secret: Secret, where: Expr) -> Fault:
        reader, hider = (self.program.rules[index].label for index in (rule, secret.rule))
        message = f"Rule {reader} shapes a side's options by what rule {hider} hides from it."
        return Fault(f"{message} If that is meant, mark it `telling`.", where.span)


def check_leaks(engine: Engine, position: Position) -> None:
    """Raises `Fault` at the first rule that reads a secret while the side to act is being offered its actions."""
    pending = engine.pending(position)
    if (
        not isinstance(pending, Prompt)
        or not (visibility := Visibility.of(engine.fast, position, pending.actor)).hidden
    ):
        return
    watchful = _Watchful(
        engine, visibility if pending.position is position else visibility.without_unseen(pending.position)
    )
    prompt = Prompt(watchful, position, pending.decide)
    for offer in prompt.offers:
        action = engine.program.actions[offer.action]
        try:
            drafting = prompt.drafting(offer)
            list(islice(drafting.instances(drafting.root), _INSTANCES))
        except Secret as secret:
            if not engine.program.rules[action.rule].telling:
                raise watchful.leak(action.rule, secret, offer.guard) from None
