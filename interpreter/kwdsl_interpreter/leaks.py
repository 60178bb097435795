"""Finding rules that let a secret shape a side's options without being marked `telling`."""

from itertools import islice

from .decisions import Prompt
from .engine import Engine
from .errors import Fault, Secret
from .expressions import Expr, Guard
from .plain import Plain
from .position import Position
from .secrets import Veil
from .types import Env, Value

_INSTANCES = 12
"""How many of each offer's legal instances are worked out. It is a sample: soaks make up for it in numbers."""


class _Watchful(Plain):
    def __init__(self, engine: Engine, veil: Veil) -> None:
        super().__init__(engine.program, veil, engine.fast)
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
    if not isinstance(pending, Prompt) or not (veil := Veil.of(engine.fast, position, pending.actor)).hidden:
        return
    watchful = _Watchful(engine, veil if pending.position is position else veil.without_unseen(pending.position))
    prompt = Prompt(watchful, position, pending.decide)
    for offer in prompt.offers:
        action = engine.program.actions[offer.action]
        try:
            drafting = prompt.drafting(offer)
            list(islice(drafting.instances(drafting.root), _INSTANCES))
        except Secret as secret:
            if not engine.program.rules[action.rule].telling:
                raise watchful.leak(action.rule, secret, offer.guard) from None
