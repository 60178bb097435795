"""Sets that are kept up to date from what has changed, such as a side's units, the hexes that they hold, or its zone.

This suits `each …` and `set of …` where a member's share depends on that member's own facts, and otherwise only on
facts that seldom change. After a move, only the movers' shares are worked out again.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import chain, takewhile
from typing import NamedTuple

from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.evaluator import Evaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.dependencies import DependencyAnalysis, expressions_of, within
from kwdsl_interpreter.ir.formulas import Formula
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import Env, Form, Value
from kwdsl_interpreter.memo import changed, stamp_of, traced
from kwdsl_interpreter.position import Facts, Position

from .fusion import fused
from .writer import Function

_FEW = 12
"""A fixed collection with fewer members than this is quicker to go through afresh."""
_SPARSE = 32
"""In a column with this many entries for each member, it is quicker to compare the members' own."""
_VERSIONS = 3
_NOBODY = frozenset[Value]()
_NOTHING = frozenset((None,))
_Shares = dict[Value, Collection[Value]]


class Footprint(NamedTuple):
    """The columns of the facts that one member's share reads."""

    own: tuple[int, ...]
    """Only in that member's entry."""
    shared: tuple[int, ...]


def kept_form(reads: DependencyAnalysis, loop: x.Over) -> tuple[x.Over, Footprint | None]:
    """An equal loop that is the cheapest to keep, with its footprint; or the loop and None, if it is not to be kept."""
    if (own := _footprint(reads, loop)) and (whole := _footprint(reads, single := fused(reads.program, loop))):
        return single, whole
    return loop, own


def _footprint(reads: DependencyAnalysis, expr: x.Over) -> Footprint | None:
    """None unless the set is worth keeping. One is kept for each value of its locals, so those must be few."""
    inner = [part for part in (expr.where, expr.body) if part]
    if expr.mode not in (x.Gather.EACH, x.Gather.SET) or expr.source.type.form is not Form.SET:
        return None
    source = reads.of(expr.source)
    if reads.of_all(inner).stack or source.stack or not (source.costly or isinstance(expr.source, x.Const)):
        return None
    if expr.name in (outer := x.free_names(expr)):
        return None
    used = (part for part in within(reads.program, expr, enter=False) if isinstance(part, x.Local))
    if any(part.name in outer and part.type.form is not Form.KIND for part in used):
        return None
    own, shared = set[int](), set[int]()
    seen: set[tuple[str, frozenset[str]]] = set()

    def note(part: x.Expr, member: frozenset[str]) -> None:
        match part:
            case x.Read(subject=x.Local(name=name)) if name in member and expr.source.type.member.form is not Form.KIND:
                own.update(reads.own(part).columns)
                return
            case x.Call():
                formula = reads.program.formulas[part.formula]
                pairs = zip(formula.parameters, part.args, strict=True)
                inside = frozenset(one.name for one, arg in pairs if isinstance(arg, x.Local) and arg.name in member)
                if not inside:
                    shared.update(reads.own(part).columns)
                elif (part.formula, inside) not in seen:
                    seen.add((part.formula, inside))
                    for top in expressions_of(formula):
                        note(top, inside)
            case x.Survey() | x.Reaches() | x.Can():
                shared.update(reads.of(part).columns)
                return
            case x.Over():
                member -= {part.name}
            case _:
                shared.update(reads.own(part).columns)
        for one in x.parts_of(part):
            note(one, member)

    for part in inner:
        note(part, frozenset((expr.name,)))
    is_small = isinstance(expr.source, x.Const) and len(expr.source.value or ()) < _FEW
    if PLACES in shared or is_small or not (own or source.columns):
        return None
    return Footprint(tuple(sorted(own - shared)), tuple(sorted(shared)))


class _Kept:
    __slots__ = ("counts", "facts", "members", "result", "shares")

    def __init__(self, facts: Facts, members: frozenset[Value], shares: _Shares) -> None:
        self.facts, self.members, self.shares = facts, members, shares
        self.counts: dict[Value, int] | None = None
        """How many shares hold each thing. It waits until some share changes."""
        self.result = frozenset(chain.from_iterable(shares.values())) - _NOTHING


class KeptSet:
    def __init__(self, reads: Footprint) -> None:
        self._own, self._shared = reads.own, reads.shared
        self._kept: dict[tuple[Value, ...], _Kept] = {}

    def value(self, position: Position, shares: Function, members: frozenset[Value], *key: Value) -> frozenset[Value]:
        """`shares(position, members, *key)` gives what each member that counts adds to the set.

        The result is the very same object for as long as it is equal, so that other caches know it at a glance.
        """
        facts = position.facts
        kept = self._kept.pop(key, None)  # While it is out, no other thread can see it half done.
        if kept is None or (stale := self._stale(kept, facts, members)) is None:
            kept = _Kept(facts, members, shares(position, members, *key))
        else:
            if stale:
                _update(kept, stale, shares(position, stale & members, *key))
            kept.facts, kept.members = facts, members
        result = kept.result
        self._kept[key] = kept
        return result

    def _stale(self, kept: _Kept, facts: Facts, members: frozenset[Value]) -> frozenset[Value] | None:
        """Those whose shares may have changed, or None if it is better to start again."""
        old = kept.facts
        for column in self._shared:
            if old[column] is not facts[column] and old[column] != facts[column]:
                return None
        stale = _NOBODY if members is kept.members else members ^ kept.members
        for column in self._own:
            if (before := old[column]) is not (after := facts[column]):
                if len(after) > _SPARSE * len(members):
                    stale = stale.union(member for member in members if before[member] != after[member])
                else:
                    stale |= members.intersection(changed(before, after))
        return stale if 3 * len(stale) <= len(members) else None


def _update(kept: _Kept, stale: Iterable[Value], fresh: _Shares) -> None:
    shares, flipped = kept.shares, set[Value]()
    for member in stale:
        old, new = shares.get(member, ()), fresh.get(member, ())
        if old != new:
            if (counts := kept.counts) is None:
                counts = kept.counts = dict(Counter(chain.from_iterable(shares.values())))
            shares[member] = new
            for one in new:
                if count := counts.get(one, 0):
                    counts[one] = count + 1
                else:
                    counts[one] = 1
                    flipped ^= {one}
            for one in old:
                counts[one] = count = counts[one] - 1
                if not count:
                    flipped ^= {one}
    flipped.discard(None)
    if flipped:
        kept.result = frozenset(flipped) ^ kept.result


class Supported:
    """A definition's results, each kept while the pieces that it can look at stay where they are.

    So a move by one side leaves the other's zone as it was. `support` gives those pieces for some arguments.
    """

    def __init__(self, columns: frozenset[int], support: Callable[[tuple[Value, ...]], Collection[int]]) -> None:
        self._others, self._support = stamp_of(columns - {PLACES}), support
        self._pieces: dict[tuple[Value, ...], tuple[frozenset[int], Callable[[Value], object]]] = {}
        self._results: dict[tuple[Value, ...], list[list[Value]]] = {}
        """By arguments, the last few of: the places, the other columns, the result, and perhaps its pieces' places."""

    def value(self, position: Position, work_out: Function, *key: Value) -> Value:
        facts = position.facts
        places, others, known = facts[PLACES], self._others(facts), self._results.get(key, ())
        for entry in known:
            if entry[0] is places and entry[1] == others:
                return entry[2]
        stamp = None
        for entry in known:
            if entry[1] == others:
                if key not in self._pieces:
                    self._pieces[key] = (found := frozenset(self._support(key))), stamp_of(found)
                (pieces, pick), moved = self._pieces[key], traced(entry[0], places)
                if moved is None:
                    stamp, entry[3] = stamp or pick(places), entry[3] or pick(entry[0])
                if entry[3] == stamp if moved is None else pieces.isdisjoint(moved):
                    entry[0] = places  # Any column with those pieces in the same places will do, so threads may race.
                    return entry[2]
                if moved is not None:
                    break
        result = work_out(position, *key)
        self._results[key] = [[places, others, result, stamp], *known[: _VERSIONS - 1]]
        return result


def has_support(reads: DependencyAnalysis, formula: Formula) -> bool:
    """Whether a definition has few arguments, and finds the pieces that it looks at only by listing them."""
    own = reads.of_declaration(formula)
    if own.stack or PLACES not in own.columns or any(one.type.form is not Form.KIND for one in formula.parameters):
        return False
    if isinstance(formula.base, x.Over) and not formula.is_modified:
        loop, is_kept = kept_form(reads, formula.base)
        if is_kept and isinstance(loop.source, x.Const):
            return False  # A `KeptSet` finds out as quickly that none of its members has moved.
    parts = (part for top in expressions_of(formula) for part in within(reads.program, top))
    return not any(
        isinstance(part, x.Occupants | x.Trip | x.Can) or (_is_looked_up(part) and part.type.member.form is Form.PIECE)
        for part in parts
    )


def _is_looked_up(expr: x.Expr) -> bool:
    return isinstance(expr, x.Read | x.Cell) or (
        isinstance(expr, x.Op) and expr.builtin in (Builtin.LOOKUP, Builtin.PART)
    )


def support(evaluator: Evaluator, formula: Formula, args: tuple[Value, ...]) -> Collection[int]:
    """For a definition that `has_support`, every piece that it can come upon."""
    reads, program, found = evaluator.reads, evaluator.program, set[int]()
    nowhere, seen = Position(program.initial_facts), set[tuple[object, ...]]()

    def is_fixed(expr: x.Expr, names: Iterable[str]) -> bool:
        return reads.of(expr).static and x.free_names(expr).issubset(names)

    def enter(called: Formula, env: Env) -> None:
        if (call := (called, *env.items())) not in seen:
            seen.add(call)
            for top in expressions_of(called):
                visit(top, env)

    def visit(expr: x.Expr, env: Env) -> None:
        if is_fixed(expr, env):
            if expr.type.member.form is Form.PIECE and (value := evaluator.value(expr, nowhere, env)) is not None:
                found.update(value if expr.type.is_collection else (value,))
        elif isinstance(expr, x.Over):
            inner = {name: value for name, value in env.items() if name != expr.name}
            if expr.source.type.member.form is Form.PIECE and is_fixed(expr.source, env) and expr.where:
                tests = list(takewhile(lambda test: is_fixed(test, (*inner, expr.name)), x.conjuncts(expr.where)))
                for piece in evaluator.value(expr.source, nowhere, env) or ():
                    if all(evaluator.value(test, nowhere, {**inner, expr.name: piece}) for test in tests):
                        found.add(piece)
            else:
                visit(expr.source, env)
            for part in filter(None, (expr.where, expr.body)):
                visit(part, inner)
        else:
            for part in x.parts_of(expr):
                visit(part, env)
            if isinstance(expr, x.Call):
                pairs = zip(program.formulas[expr.formula].parameters, expr.args, strict=True)
                fixed = {one.name: evaluator.value(arg, nowhere, env) for one, arg in pairs if is_fixed(arg, env)}
                enter(program.formulas[expr.formula], fixed)

    try:
        enter(formula, {one.name: arg for one, arg in zip(formula.parameters, args, strict=True)})
    except Fault:  # A part that play may never come to cannot be evaluated.
        return range(len(program.pieces))
    return found - {None}
