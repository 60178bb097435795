"""Explaining an action that is not on offer: what is awaited, and when the action is allowed."""

from collections.abc import Iterator, Sequence

from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import form_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.ir.instructions import Chance, Decide, Open
from kwdsl_interpreter.ir.program import Action, Program
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.views.decision import decision
from kwdsl_interpreter.views.view import phases

from .derivation import Explainer
from .reasons import Reason


def awaited(explainer: Explainer, position: Position, pending: Prompt | Chance) -> Reason:
    asked = decision(explainer.engine, position, pending, explainer.side)
    step = pending if isinstance(pending, Chance) else pending.decide
    where = " > ".join(phases(explainer.program, position)[-2:])
    facts = [
        explainer.fact(f"{where}: {asked.prompt}" if where else asked.prompt),
        explainer.fact(f"type {listed((f'`{form}`' for form in asked.forms), 'or')}"),
    ]
    return explainer.fact("Something else is awaited, by", step.rule, facts, role="awaits", line=step.span.line)


def when_allowed(
    explainer: Explainer, position: Position, pending: Prompt | Chance, actions: Sequence[Action]
) -> list[Reason]:
    """When each of the actions that a text could be is on offer. Each is named by its form, if the forms differ."""
    forms_differ = len({form_of(action) for action in actions}) > 1
    reasons = [
        reason
        for action in actions
        for reason in _offers(explainer, position, pending, action, f"`{form_of(action)}`" if forms_differ else "It")
    ]
    return reasons or [explainer.fact("No rule ever offers it", actions[0].rule)]


def _offers(
    explainer: Explainer, position: Position, pending: Prompt | Chance, action: Action, subject: str
) -> list[Reason]:
    """The offers that stand here but for their conditions, or else the places in the sequence that make one."""
    offers = (
        [offer for offer in pending.all_offers if offer.action == action.name] if isinstance(pending, Prompt) else []
    )
    if offers:
        assert isinstance(pending, Prompt)
        env = {"actor": pending.actor}
        return [explainer.clause("Offered only as allowed by", "forbids", o.guard, position, env) for o in offers]
    found: dict[tuple[int, int], list[str]] = {}
    for index, block in enumerate(explainer.program.blocks):
        for step in block.code:
            for offer in step.offers if isinstance(step, Decide) else ():
                if offer.action == action.name:
                    found.setdefault((offer.guard.rule, offer.guard.span.line), []).extend(
                        _homes(explainer.program, index)
                    )
    for offer in explainer.program.free_offers:
        if offer.action == action.name:
            found[offer.guard.rule, offer.guard.span.line] = ["a side's own decisions"]
    return [
        explainer.fact(f"{subject} is offered in {listed(dict.fromkeys(homes))}, by", rule, role="offers", line=line)
        for (rule, line), homes in found.items()
    ]


def _homes(program: Program, index: int, seen: frozenset[int] = frozenset()) -> Iterator[str]:
    """How to tell a player where a block runs."""
    block = program.blocks[index]
    opens = (
        at
        for at, other in enumerate(program.blocks)
        if at not in seen and any(isinstance(step, Open) and step.block == index for step in other.code)
    )
    if "step" in block.names:
        yield from (f"the {block.title} step of {program.blocks[at].title}" for at in opens)
    elif "procedure" in block.names and (callers := list(opens)):
        yield from (home for at in callers for home in _homes(program, at, seen | {index}))
    elif block.names[0] in program.actions:
        yield f"the {block.title} action"
    else:
        yield f"the {block.title}"
