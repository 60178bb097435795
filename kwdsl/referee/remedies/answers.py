"""Reads a question as `why` does, chooses the goal, and words the ways that are found."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from kwdsl.referee import questions
from kwdsl.referee.errors import UsageError
from kwdsl.referee.reading import whole_actions
from kwdsl.referee.supposing import supposed
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.notation import Reading
from kwdsl_interpreter.actions.sites import sites_of
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.explain.questions import question_env
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.ir import expressions as x
from kwdsl_interpreter.ir.actions import Mode
from kwdsl_interpreter.ir.builtins import Builtin
from kwdsl_interpreter.ir.dependencies import within
from kwdsl_interpreter.ir.instructions import Store
from kwdsl_interpreter.ir.program import PLACES
from kwdsl_interpreter.ir.types import TRUTH, Form
from kwdsl_interpreter.reference import ReferenceEvaluator
from kwdsl_interpreter.secrecy import pieces_in

from .attacks import Attack
from .changes import WAIT, Cost
from .goals import Holds, Legal, reading_of
from .leads import Scene
from .results import Remedies, Way
from .search import FAILURES, Search
from .strength import strength
from .wording import clauses, worded

_OPENING = re.compile(r"\s*(what would it take( for| to)?|how (can|could|do|to)( i| we)?)\s+", re.IGNORECASE)
_WHAT_TO_ASK = "Ask about an action, or about something that is true or false, such as whether a unit is in supply."
_NOW = " now"
_NONE_FOUND = "No small change was found that would alter that."


def how(turn: Turn, question: str, viewer: str | None) -> Remedies:
    """Past the verdict, which is that of `why`, everything is worked out on stand-ins for the viewer's secrets."""
    question = " ".join(question.split())
    opening = _OPENING.match(question)
    verdict = questions.why(turn, question[opening.end() if opening else 0 :], viewer)
    if verdict.verdict in ("malformed", "ambiguous", "unknown"):
        return Remedies(question=question, summary=verdict.text(1))
    known = supposed(turn, [""], viewer, force=True).turn
    with known.rules.running:
        found = _answer(known, verdict.reading or verdict.question, verdict, viewer)
    reading = f"Read as `{verdict.reading}`.\n" if verdict.reading else ""
    return found.model_copy(update={"question": question, "summary": reading + found.summary})


def _plain(summary: str) -> Remedies:
    return Remedies(question="", summary=summary)


def _answer(turn: Turn, text: str, verdict: Explanation, viewer: str | None) -> Remedies:
    if said := reading_of(turn, text, viewer):
        return _of_action(turn, text, said, verdict, viewer)
    for whole in whole_actions(turn, text, viewer):
        if said := reading_of(turn, whole, viewer):
            found = _of_action(turn, whole, said, turn.verdict(whole, viewer), viewer)
            return found.model_copy(update={"summary": f"{verdict.summary} Take the nearest.\n{found.summary}"})
    if verdict.verdict == "value" and isinstance(verdict.value, bool):
        with suppress(UsageError):
            return _of_condition(turn, turn.rules.question(text), verdict, viewer)
    if verdict.verdict == "value":
        return _plain(f"{verdict.summary}\n{_WHAT_TO_ASK}")
    return _plain(verdict.model_copy(update={"reading": ""}).text(2))


def scene_of(turn: Turn, said: Reading, viewer: str | None) -> Scene:
    words, pieces, hexes = turn.words(viewer), list[int](), list[int]()
    own: list[tuple[bool, int]] = []
    for parameter, value in zip(said.action.parameters, said.values, strict=True):
        if value is None or parameter.mode is Mode.EACH:
            continue
        if parameter.mode is Mode.PATH or parameter.type.is_place:
            hexes.append(value.end if parameter.mode is Mode.PATH else value)
        elif parameter.type.member.form is Form.PIECE:
            named = words.visibility.ordered(frozenset(pieces_in(value, parameter.type)), parameter.type)
            pieces += named
            parts = list(within(words.program, parameter.domain, enter=False)) if parameter.domain else []
            if named and not any(isinstance(part, x.Op) and part.builtin is Builtin.ENEMY for part in parts):
                own.append((any(isinstance(part, x.Local) and part.name == "actor" for part in parts), named[0]))
    scene = Scene(turn.rules.engine, words, None, pieces, hexes)
    # The action is taken to be that of the side whose piece it names, unless it picks that from the enemy's.
    owner = scene.side_of(max(own, key=lambda pair: pair[0])[1], turn.position) if own else None
    scene.side = _taker(turn, said, owner or viewer or turn.viewer())
    return scene


def _taker(turn: Turn, said: Reading, asker: str | None) -> str | None:
    """The asker, unless the action is only ever offered to some other side."""
    sites = sites_of(turn.rules.program)
    deciders = [sites.decide(site).side for one in (said, *said.alike) for site, _ in sites.offers(one.action.name)]
    sides = [decider.value if isinstance(decider, x.Const) else asker for decider in deciders]
    return asker if asker in sides or not sides else sides[0]


def _of_action(turn: Turn, text: str, said: Reading, verdict: Explanation, viewer: str | None) -> Remedies:
    scene = scene_of(turn, said, viewer)
    search = Search(turn, viewer, scene)
    if verdict.legal:
        scene.side = turn.actor
        if now := strength(turn, text, viewer):
            return Attack(search, text, said, (), now).remedies(f"`{text}` is legal.")
        return _plain(f"`{text}` is legal already.")
    goal = Legal(text, said, viewer, scene.side)
    if search.meets(goal, ()):
        return _plain(f"`{text}` is illegal because of something that is hidden, so no change can be tried.")
    plans = search.plans(goal)
    for plan in (plan for plan in plans[:1] if [(one.topic, one.cost) for one in plan] == [(WAIT, Cost.PLAY)]):
        if (later := search.after(plan)) and (now := strength(later, text, viewer)):
            scene.side, opening = later.actor, f"`{text}` will be legal once {clauses(search, plan, None)}."
            return Attack(search, text, said, plan, now).remedies(opening)
    ways = (*_other_actions(turn, said, verdict, viewer), *(worded(search, plan, text) for plan in plans))
    subject = "As far as you can see, it" if _reads_secrets(turn, said, viewer) else "It"
    summary = f"`{text}` is illegal{_cited(verdict)}. {subject} would be legal if:"
    if not ways:
        summary = (
            f"`{text}` is illegal. {_objection(verdict)}{_further_objection(search, text, verdict)}\n{_NONE_FOUND}"
        )
    return Remedies(question="", summary=summary, ways=ways, cut_short=search.is_cut_short)


def _cited(verdict: Explanation) -> str:
    rules = [one.rule for one in verdict.reasons if one.role == "forbids" and one.rule and not one.secondary]
    return f", by rule {listed(dict.fromkeys(rule.label for rule in rules))}" if rules else _NOW


def _objection(verdict: Explanation) -> str:
    """The reason that decides a refusal, with its first fact."""
    for reason in (one for one in verdict.reasons if one.rule and not one.secondary):
        assert reason.rule is not None
        facts = [f" ({one.text})" for one in reason.reasons if one.applied and not one.minor and one.role == "fact"]
        return f"{reason.text} rule {reason.rule.label}: {reason.rule.statement.removesuffix('.')}{''.join(facts[:1])}."
    return ""


def _further_objection(search: Search, text: str, verdict: Explanation) -> str:
    """A second rule, which came to light only once the first was met."""
    for plan in search.fell_short[:2]:
        if (turn := search.after(plan)) and turn.actor == search.scene.side:
            with suppress(*FAILURES):
                later = turn.verdict(text, search.viewer)
                if _cited(later) not in (_cited(verdict), _NOW):
                    return f"\nNor would it do if {clauses(search, plan, None)}. {_objection(later)}"
    return ""


def _reads_secrets(turn: Turn, said: Reading, viewer: str | None) -> bool:
    """Whether the action's rules read anything of a kind for which there are stand-ins."""
    engine, action = turn.rules.engine, said.action
    legality = x.Can(TRUTH, engine.program.rules[action.rule].span, action.name, (), None)
    hidden = {name for names in turn.words(viewer).visibility.hidden.values() for name in names}
    return bool(hidden) and ReferenceEvaluator(engine.program).reads_any(legality, hidden)


def _other_actions(turn: Turn, said: Reading, verdict: Explanation, viewer: str | None) -> Iterator[Way]:
    """The legal actions that do the same with the same pieces, such as flying where the way by road is shut."""
    asked = scene_of(turn, said, viewer)
    for text in verdict.alternatives:
        if (other := reading_of(turn, text, viewer)) and asked.pieces and asked.hexes:
            scene = scene_of(turn, other, viewer)
            if (scene.pieces, scene.hexes) == (asked.pieces, asked.hexes):
                yield Way(text=f"You play `{text}` instead.", action=text)


def _of_condition(turn: Turn, expr: x.Expr, verdict: Explanation, viewer: str | None) -> Remedies:
    engine, position, summary = turn.rules.engine, turn.position, verdict.summary
    wanted, env = not verdict.value, question_env(engine, position)
    if check := _next_check(turn, expr):
        expr = check
        if bool(engine.fast.value(expr, position, env)) == wanted:
            return _plain(f"{summary} That will change when it is next checked, if the position stays as it is.")
    constants = [part for part in within(engine.program, expr, enter=False) if isinstance(part, x.Const)]
    pieces = [one.value for one in constants if one.type.form is Form.PIECE]
    scene = Scene(engine, turn.words(viewer), None, pieces, (one.value for one in constants if one.type.is_place))
    sides = [
        *(scene.side_of(piece, position) for piece in pieces),
        *(one.value for one in constants if one.type.name == "side"),
    ]
    scene.side = next(filter(None, sides), None) or viewer or env["actor"]
    search = Search(turn, viewer, scene)
    ways = tuple(worded(search, plan, question=expr) for plan in search.plans(Holds(expr, wanted, viewer)))
    outcome = f"{'At the next check it' if check else 'It'} would {'' if wanted else 'not '}be so if:"
    summary += f" {outcome if ways else _NONE_FOUND}"
    return Remedies(question="", summary=summary, ways=ways, cut_short=search.is_cut_short)


def _next_check(turn: Turn, expr: x.Expr) -> x.Expr | None:
    """For a piece's state that a rule works out by tracing a route, what that rule would give now."""
    program = turn.rules.program
    if isinstance(expr, x.Not):
        inner = _next_check(turn, expr.part)
        return inner and x.Not(expr.type, expr.span, inner)
    if not (isinstance(expr, x.Read) and isinstance(expr.subject, x.Const) and expr.subject.type.form is Form.PIECE):
        return None
    if not program.board.is_hex(turn.position.facts[PLACES][expr.subject.value]):
        return None
    for step in (step for block in program.blocks for step in block.code if isinstance(step, Store)):
        if isinstance(step.into, x.Read) and step.into.attribute == expr.attribute and step.into.subject:
            check = x.substituted(step.value, step.into.subject, expr.subject)
            has_route = any(isinstance(part, x.Reaches) for part in within(program, check))
            if has_route and not turn.rules.engine.fast.reads.of(check).fields:
                return check
    return None
