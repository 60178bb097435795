"""The modifiers that changed the figures in a line."""

import re
from collections.abc import Iterable, Iterator

from kwdsl_interpreter.english import listed
from kwdsl_interpreter.explain.derivation import Explainer
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Reason
from kwdsl_interpreter.secrecy import ScreeningEvaluator
from kwdsl_interpreter.views.wording import Narrator

from .branches import Taken
from .results import Modifier

_BARE = re.compile(r" is (not )?among |, which is |, not | gives .* at .*column ")
"""How the explainer words a membership, a comparison and a look-up in a table."""


class ScreeningExplainer(Explainer):
    evaluator_class = ScreeningEvaluator


def modifiers_of(narrator: Narrator, side: str | None, taken: Taken) -> list[Modifier]:
    return list(dict.fromkeys(one for found in modifiers_by_hole(narrator, side, taken) for one in found))


def modifiers_by_hole(
    narrator: Narrator, side: str | None, taken: Taken, history: History | None = None
) -> Iterator[list[Modifier]]:
    """Each is explained at the moment when its figure was fixed.

    Without a `history`, that moment is known only if it came after the odds were asked for.
    """
    explainer = ScreeningExplainer(
        narrator.engine, side, narrator.words.visibility, history or History(lambda _: taken.past, 0)
    )
    for hole in taken.told.holes:
        yield list(_within(explainer.facts(hole.expr, taken.position, taken.told.env), ""))


def _cause(modifier: Reason) -> tuple[str, ...]:
    """The first fact that the rulebook words, or that names a piece or place. Failing that, the rule says it best.

    If that fact is one term of a sum, the other terms come with it. If it holds of other pieces too, they are named.
    """
    facts = [one for one in modifier.reasons if one.applied and not one.minor and one.role == "fact"]
    telling = [
        fact
        for fact in facts
        if (fact.rule or fact.pieces or fact.hexes)
        and not any(other.text.startswith(f"{fact.text},") for other in facts)
        and not _BARE.search(fact.text)
    ]
    if not telling:
        return ()
    first, *rest = telling
    if first.figure and modifier.text.startswith("It is "):  # A figure that is set has no one cause among its operands.
        return ()
    if first.figure and first.rule:
        return tuple(one.text for one in telling if one.figure and one.line == first.line and one.rule == first.rule)
    others = [one.pieces[0] for one in rest if _is_same_of_another(first, one)]
    return (first.text, f"likewise {listed(others)}") if others else (first.text,)


def _is_same_of_another(fact: Reason, other: Reason) -> bool:
    return bool(fact.pieces and other.pieces) and other.text == fact.text.replace(fact.pieces[0], other.pieces[0])


def _within(reasons: Iterable[Reason], figure: str) -> Iterator[Modifier]:
    """Only the arithmetic is followed, and not the conditions under which it applies."""
    for reason in reasons:
        if not (reason.applied and reason.figure) or reason.minor:
            continue
        if reason.role == "modifies" and reason.rule:
            causes = _cause(reason)
            yield Modifier(figure=figure, change=reason.text.removesuffix(" by"), causes=causes, rule=reason.rule)
        else:
            yield from _within(reason.reasons, reason.text)
