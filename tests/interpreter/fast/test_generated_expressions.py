"""The two evaluators are held equal on generated expressions: the same value, or the same fault."""

from collections import Counter
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import NamedTuple, get_args

import pytest
from hypothesis import given, note, settings

import kwdsl
from kwdsl.api.state import turn_of
from kwdsl_interpreter.errors import FAST_PATH_ERRORS, Fault
from kwdsl_interpreter.fast.evaluator import FastEvaluator
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.formulas import Change
from kwdsl_interpreter.reference import ReferenceEvaluator

from .expression_generator import samples

ARENA = Path(__file__).with_name("arena.kw").read_text(encoding="utf-8")

# The first four lines are read from the IR, so that a new construct fails the test until the generator writes it.
FEATURES = {
    *get_args(x.Expr),
    *Builtin,
    *(f"{mode} loop" for mode in x.Gather),
    *(f"{change} modifier" for change in Change),
    "inner loop that reads the outer variable",
    "part of a loop that can be hoisted",
    "earlier fact that has since changed",
    "tally above zero",
    "nothing",
    "fraction",
}


class Failure(NamedTuple):
    message: str
    span: tuple


def internals(state):
    return turn_of(state).rules.program, turn_of(state).position


def outcome(function, *args):
    try:
        return function(*args)
    except Fault as fault:
        return Failure(fault.message, fault.span)


def same(one, other):
    """The types must match too, since Python holds that 1, True and Fraction(1) are equal."""
    return one == other and type(one) is type(other)


def random_positions(book, random):
    """Ten positions of a random game, in the order of play, so that the caches see the facts change."""
    state, positions = book.start(), []
    for _ in range(30):
        positions.append(internals(state)[1])
        state = state.apply(state.sample(random))
    return [positions[index] for index in sorted(random.sample(range(len(positions)), 10))]


class CoverageEvaluator(ReferenceEvaluator):
    """Adds to `covered` each of the `FEATURES` that it evaluates without a fault."""

    def __init__(self, program, covered):
        super().__init__(program)
        self.covered, self.classified = covered, set()

    def value(self, expr, position, env):
        found = super().value(expr, position, env)
        if expr not in self.classified:
            self.classified.add(expr)
            self.covered.update(self.features_of(expr))
        if found is None and not isinstance(expr, x.Const):
            self.covered.add("nothing")
        elif isinstance(found, Fraction):
            self.covered.add("fraction")
        elif isinstance(expr, x.Tally) and found:
            self.covered.add("tally above zero")
        elif isinstance(expr, x.Earlier) and found != outcome(self.value, expr.part, position, env):
            self.covered.add("earlier fact that has since changed")
        return found

    def features_of(self, expr):
        yield type(expr)
        match expr:
            case x.Op():
                yield expr.builtin
            case x.Reaches() | x.Survey():
                yield type(expr.trip)
            case x.Call():
                formula = self.program.formulas[expr.formula]
                for modifier in (*formula.sets, *(one for stage in formula.stages for one in stage.modifiers)):
                    if modifier.amount in self.classified:
                        yield f"{modifier.change} modifier"
            case x.Over():
                yield f"{expr.mode} loop"
                for top in filter(None, (expr.where, expr.body)):
                    for part in self.classified.intersection(within(self.program, top, enter=False)):
                        if isinstance(part, x.Over) and expr.name in x.free_names(part):
                            yield "inner loop that reads the outer variable"
                        if isinstance(part, x.Op) and not x.free_names(part) and not self.reads.of(part).static:
                            yield "part of a loop that can be hoisted"


class OrderProbe(ReferenceEvaluator):
    """Finds out whether an evaluation meets an `any` that one member satisfies and another makes fault."""

    order_matters = False

    def value(self, expr, position, env):
        if isinstance(expr, x.Over) and expr.mode is x.Gather.ANY:
            members = self.value(expr.source, position, env) or ()
            outcomes = [outcome(self.value, expr.where, position, {**env, expr.name: one}) for one in members]
            if True in outcomes and any(isinstance(one, Failure) for one in outcomes):
                self.order_matters = True
        return super().value(expr, position, env)


def is_known_disagreement(program, expr, position, expected, generated):
    """Whether a difference is of a sort that `test_known_disagreements` pins down.

    The order of an `any` also explains the only fallback that may happen where the reference evaluator gives a
    value: generated code tries a member that the reference evaluator never comes to.
    """
    probe = OrderProbe(program)
    outcome(probe.value, expr, position, {})
    if probe.order_matters:
        return True
    if not (isinstance(expected, Failure) and isinstance(generated, Failure)):
        return False
    return any(
        (isinstance(part, x.Call) and program.formulas[part.formula].is_value)
        or (isinstance(part, x.Over) and part.source.type.member.is_place)
        for part in within(program, expr)
    )


def test_the_evaluators_agree_on_every_kind_of_expression(write):
    covered, counts = set(), Counter()

    @settings(max_examples=50)
    @given(sample=samples)
    def compare(sample):
        note(sample.text)
        book = kwdsl.load(write("arena.kw", ARENA + sample.text))
        program, _ = internals(book.start())
        reference, fast = CoverageEvaluator(program, covered), FastEvaluator(program)
        positions = random_positions(book, Random(sample.text))
        for name, source in sample.questions.items():
            expr = program.formulas[name].base
            function = fast.function(expr)
            for position in positions:
                expected = outcome(reference.value, expr, position, {})
                found = outcome(fast.value, expr, position, {})
                # `fast.value` falls back on the reference evaluator, which would hide code that always raises.
                try:
                    generated = outcome(function, position, {})
                except FAST_PATH_ERRORS as error:
                    generated = expected if isinstance(expected, Failure) else error
                if same(found, expected) and same(generated, expected):
                    counts["faults" if isinstance(expected, Failure) else "values"] += 1
                else:
                    assert is_known_disagreement(program, expr, position, expected, generated), (
                        f"{source}\nreference: {expected!r}\nfast: {found!r}\ngenerated code: {generated!r}"
                    )
                    counts["known disagreements"] += 1

    compare()

    assert x.Const in FEATURES
    assert FEATURES - covered == set()
    assert counts["values"] > counts.total() / 2 and counts["faults"] > counts.total() / 20
    assert counts["known disagreements"] < counts.total() / 200


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="The fast evaluator differs from the reference here.")
@pytest.mark.parametrize(
    "clauses",
    [
        # The reference evaluator goes through a set in sorted order, and generated code in the order of its hash table.
        pytest.param(["define question = any h in {a4, b4} where 1 / (h.column - 1) is 1"], id="any misses a fault"),
        pytest.param(["define question = any h in {a4, b4} where bonus[open, 1 - h.column] is 0"], id="any faults"),
        # Generated code uses Python's `and` and `or`, which hand on None. No generated truth is ever nothing.
        pytest.param(["define question = (yes and (if turn is 0 then yes else nothing)) is no"], id="yes and nothing"),
        # The reference evaluator tests all the conditions of a stage before it works out any amount.
        pytest.param(
            ["value v = bonus[woods, 2]", "add bonus[open, 10] to v", "define question = v"],
            id="which of two faults is reported",
        ),
    ],
)
def test_known_disagreements(write, clauses):
    check_agreement(write, clauses)


def test_a_search_from_a_field_is_not_cached_by_the_facts_alone(write):
    check_agreement(write, ["in raid: define near = reach of march(scout)", "in raid: define question = near"])


def check_agreement(write, clauses):
    rule = 'rule K "A known disagreement."\n' + "".join(f"    {clause}\n" for clause in clauses)
    state = kwdsl.load(write("arena.kw", ARENA + rule)).start().apply("done")
    program, _ = internals(state)
    reference, fast, expr = ReferenceEvaluator(program), FastEvaluator(program), program.formulas["question"].base
    for raid in ("raid Able to a1 with Able into a2", "raid Cast to a2 with Able into a3"):
        _, position = internals(state.apply(raid))
        assert same(outcome(fast.value, expr, position, {}), outcome(reference.value, expr, position, {}))
