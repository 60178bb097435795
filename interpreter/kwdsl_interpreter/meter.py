"""Shares out the time of play among a program's clauses. An evaluator that has a meter reports each one to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TypeVar

from .ir.actions import Action
from .ir.expressions import Guard
from .ir.formulas import Formula
from .ir.program import Block, Route
from .ir.types import Value

Clause = Guard | Formula | Route | Action | Block
"""A condition, a definition, the searches along a route, the search for an action, or an occasion's statements."""
_T = TypeVar("_T")


class Account:
    __slots__ = ("inner_uses", "seconds", "uses")

    def __init__(self) -> None:
        self.seconds = 0.0
        """Without the time of the clauses that it uses."""
        self.uses = self.inner_uses = 0


class Meter:
    """For one thread. What is spent outside every clause goes to the account of None."""

    def __init__(self, clock: Callable[[], float] = perf_counter) -> None:
        self._clock = clock
        self.reset()

    def reset(self) -> None:
        self.accounts: defaultdict[Clause | None, Account] = defaultdict(Account)
        self._open, self._since = [self.accounts[None]], self._clock()

    def enter(self, clause: Clause | None) -> int:
        """Gives what `leave` needs."""
        now, outer, account = self._clock(), self._open[-1], self.accounts[clause]
        outer.seconds += now - self._since
        outer.inner_uses += 1
        account.uses += 1
        self._open.append(account)
        self._since = now
        return len(self._open) - 1

    def leave(self, depth: int, result: _T) -> _T:
        """Any inner clause that an exception cut short is left too."""
        now = self._clock()
        self._open[-1].seconds += now - self._since
        del self._open[depth:]
        self._since = now
        return result

    def timed(self, clause: Clause | None, function: Callable[..., Value]) -> Callable[..., Value]:
        def call(*args: Value) -> Value:
            depth = self.enter(clause)
            try:
                return function(*args)
            finally:
                self.leave(depth, None)

        return call

    def iterated(self, clause: Clause, items: Iterator[int]) -> Iterator[int]:
        return iter(self.timed(clause, lambda: next(items, None)), None)

    def net_seconds(self) -> dict[Clause | None, float]:
        """Each account, less what the metering itself is found to take."""
        trial, rounds = Meter(self._clock), 200
        costs = []
        for _ in range(15):
            trial.reset()
            for _ in range(rounds):
                trial.leave(trial.enter(None), None)
            costs.append(trial.accounts[None].seconds / rounds / 2)
        half = min(costs)
        return {key: max(0, one.seconds - half * (one.uses + one.inner_uses)) for key, one in self.accounts.items()}
