"""A plan in a player's words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from kwdsl.referee.forecast.results import Modifier
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.english import capitalised, listed, spaced
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.explain.phrases import negated
from kwdsl_interpreter.explain.questions import explainer_at
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.routes.search import places_of
from kwdsl_interpreter.routes.steps import explore, party_of

from .changes import WAIT, Change
from .leads import Purpose
from .results import Way
from .search import Plan, Search, ordered, suppositions

_HEXES, _LONGEST = 6, 80
"""The most hexes of a line that are shown, and the most characters of what a change is for."""


def worded(search: Search, plan: Plan, action: str = "", question: x.Expr | None = None) -> Way:
    """A way that needs more than edits can do has nothing to suppose, and no action."""
    text = f"{capitalised(clauses(search, plan, search.after(plan), question))}."
    text = f"{text} {_line(search, plan)}".strip()
    if not all(change.suppose for change in plan):
        return Way(text=text)
    return Way(text=text, suppose=suppositions(plan), action=action)


def modifier_changes(before: Sequence[Modifier], after: Sequence[Modifier]) -> Iterator[str]:
    """A sentence for each modifier that an attack has gained, and then for each that it has lost."""
    for verb, own, others in (("brings", after, before), ("removes", before, after)):
        told = {(one.change, one.rule) for one in others}
        for one in own:
            if (one.change, one.rule) not in told:
                told.add((one.change, one.rule))
                change, cause = one.change.removeprefix("It is "), "; ".join(one.causes) or one.rule.statement
                yield f"This {verb} the modifier {change} of rule {spaced(one.rule.label)} ({cause.rstrip('.')})."


def _line(search: Search, plan: Plan) -> str:
    """How a line that the plan opens would then run. If a named piece has moved, it is no longer the same line."""
    turn, lines = search.after(plan), [change.line for change in plan if change.line]
    if turn is None or not lines or any(change.aim == ("put", one) for change in plan for one in search.scene.pieces):
        return ""
    (trip, arguments, goal), fast = lines[-1], turn.rules.engine.fast
    with suppress(Fault):
        if arrival := explore(party_of(fast, turn.position, trip.route, arguments, trip.party)).nearest(goal):
            hexes = [turn.rules.program.board.places[place] for place in places_of(arrival)]
            hexes = hexes if len(hexes) <= _HEXES else [*hexes[: _HEXES - 2], "…", hexes[-1]]
            return f"The line then runs {' → '.join(hexes)}."
    return ""


def clauses(search: Search, plan: Sequence[Change], after: Turn | None, question: x.Expr | None = None) -> str:
    """Actions that follow one another share a clause. With the turn `after` them, each says what it is for."""
    parts: list[str] = []
    told = {""}
    for is_action, group in groupby(ordered(plan), lambda change: not change.text):
        for changes in [list(group)] if is_action else ([change] for change in group):
            parts.append(_played(changes, is_first=not parts) if is_action else changes[0].text)
            purpose = changes[-1].purpose
            if after and purpose and purpose.call is not question and not _is_obvious(search, changes[-1], purpose):
                effect = _effect(after, search.viewer, purpose)
                parts[-1] += "" if effect in told or len(effect) > _LONGEST else f" (so that {effect})"
                told.add(effect)
    return ", and ".join(parts) if len(parts) < 3 else f"{'; '.join(parts[:-1])}; and {parts[-1]}"


def _played(changes: Sequence[Change], *, is_first: bool) -> str:
    runs = ((text, len(list(run))) for text, run in groupby(text for one in changes for text in one.suppose))
    actions = listed(f"`{text}`" if times == 1 else f"`{text}` ({times} times)" for text, times in runs)
    if any(change.topic == WAIT for change in changes):  # Some of them may be the other side's, or dice.
        return f"play goes on with {actions}"
    return f"you {'first' if is_first else 'then'} play {actions}"


def _is_obvious(search: Search, change: Change, purpose: Purpose) -> bool:
    """It goes without saying why pieces must be gone from the hex that is wanted."""
    return change.topic in (WAIT, *(("gone", place) for place in (purpose.member, *search.scene.hexes)))


def _effect(turn: Turn, viewer: str | None, purpose: Purpose) -> str:
    """Empty unless it has come about."""
    explainer, position = explainer_at(turn.rules.engine, turn.position, viewer), turn.position
    call, env, wanted, member = purpose.call, dict(purpose.env), purpose.wanted, purpose.member
    with suppress(Fault, Secret):
        value = turn.rules.engine.fast.value(call, position, env)
        if call.type.is_collection:
            return (
                explainer.phrases.membership(member, call, wanted, position, env) if (member in value) == wanted else ""
            )
        phrase = explainer.phrases.name(call, position, env)
        return "" if value != wanted else phrase if wanted else negated(phrase)
    return ""
