"""`odds` and `why`, which also answer for the time when an action will be on offer, and say so."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee import questions
from kwdsl.referee.errors import UsageError, refusal
from kwdsl.referee.forecast.results import Odds
from kwdsl.referee.guessing.veiling import veiled
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.battles import battle_of, sequel_of
from kwdsl_interpreter.actions.decisions import Prompt
from kwdsl_interpreter.actions.notation import Malformed, Reader, Reading, written
from kwdsl_interpreter.english import capitalised, listed
from kwdsl_interpreter.errors import Fault, Secret
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.questions import explainer_at
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.explain.timing import Timing, homes_of, owner_of
from kwdsl_interpreter.ir.types import SIDE

from .preparing import prepared
from .walk import Stop, Walk, pieces_named, taking


class Then(NamedTuple):
    """The decision at which an action is on offer."""

    turn: Turn
    action: str
    clause: str
    """Such as "if it were the Combat Phase now, after `move C-35 to 2115`"."""
    viewer: str | None
    """Whom to answer as. It knows just what the asker does."""
    is_named: bool
    """Whether a verdict must say which action it is of."""

    @property
    def caption(self) -> str:
        """For odds that are worked out here."""
        return f"These are the odds {self.clause}." if self.clause else ""

    def verdict(self) -> Explanation:
        found = self.turn.verdict(self.action, self.viewer)
        if found.verdict not in ("legal", "illegal") or not self.clause:
            return found
        subject = f"`{self.action}`" if self.is_named else "it"
        summary = f"{capitalised(self.clause)}, {subject} would be {found.verdict}."
        return found.model_copy(update={"summary": summary, "alternatives": ()})


def why(turn: Turn, text: str, viewer: str | None, history: History | None = None) -> Explanation:
    """As `questions.why`. An action that is still to come in this turn has its verdict for then as `ahead`."""
    *earlier, last = text.split(";")
    found = questions.why(turn, last if earlier else text, viewer, history)
    action = found.reading or found.question
    if not earlier and (found.verdict != "illegal" or not _may_come(turn, action, viewer)):
        return found
    then = _then(turn, [*earlier, action], viewer)
    return _with_ahead(found, then) if then else found


def odds(turn: Turn, action: str, of: str | None, assuming: Sequence[str], viewer: str | None) -> Odds:
    """As `odds.odds`. The action is read as by `why`, and semicolons may part it from some that lead up to it."""
    from kwdsl.referee import odds as present_odds  # It is slow to import, and `why` does without it.

    parts = [" ".join(part.split()) for part in action.split(";")]
    parts[-1] = _meant(turn, parts[-1], viewer)
    action = "; ".join(parts)
    if not of and (sequel := _sequel(turn, parts[-1], viewer)):
        parts.append(sequel)
    if len(parts) == 1 and (_is_told(turn, viewer) and turn.legal_answer(action, viewer)):
        return present_odds.odds(turn, action, of, assuming, viewer)
    if not (then := _then(turn, parts, viewer)):
        if len(parts) == 1:
            return present_odds.odds(turn, action, of, assuming, viewer)
        for verdict in (turn.verdict(part, viewer) for part in parts):
            if verdict.verdict in ("malformed", "ambiguous"):
                raise refusal(verdict)
        raise UsageError(f"Play does not come to `{parts[-1]}` in this turn by way of `{'; '.join(parts[:-1])}`.")
    if not then.turn.legal_answer(then.action, then.viewer):
        raise refusal(then._replace(is_named=True).verdict())
    found = present_odds.odds(then.turn, then.action, of, assuming, then.viewer)
    return found.model_copy(update={"ahead": then.caption})


def _meant(turn: Turn, text: str, viewer: str | None) -> str:
    """The whole action that `why` would read a text as, or else the text."""
    if _reading(turn, text, viewer) or turn.legal_answer(text, viewer):
        return text
    with suppress(UsageError):
        found = questions.why(turn, text, viewer)
        if found.verdict == "ambiguous":
            raise refusal(found)
        if found.reading and _reading(turn, found.reading, viewer):
            return found.reading
    return text


def _is_told(turn: Turn, viewer: str | None) -> bool:
    """Whether the viewer may know what is legal now."""
    return viewer in (None, turn.actor)


def _with_ahead(now: Explanation, then: Then) -> Explanation:
    """A forecast among the reasons for now is then of less use, and may have left out a move."""

    def quieted(reason: Reason) -> Reason:
        facts = (
            one.model_copy(update={"secondary": True}) if one.text.startswith("as things stand, it would") else one
            for one in reason.reasons
        )
        return reason.model_copy(update={"reasons": tuple(facts)})

    return now.model_copy(update={"ahead": then.verdict(), "reasons": tuple(map(quieted, now.reasons))})


def _reading(turn: Turn, text: str, viewer: str | None) -> Reading | None:
    engine, pending = turn.rules.engine, turn.pending
    offered = [offer.action for offer in pending.all_offers] if isinstance(pending, Prompt) else []
    with turn.rules.running, suppress(Malformed, Secret):
        return Reader(engine.words_in(turn.position, viewer, text), turn.position.facts).read(text, offered)
    return None


def _may_come(turn: Turn, text: str, viewer: str | None) -> bool:
    """A quick test, which spares most questions the cost of playing on."""
    said, pending = _reading(turn, text, viewer), turn.pending
    if said is None or pending is None:
        return False
    with turn.rules.running:
        explainer, readings = explainer_at(turn.rules.engine, turn.position, viewer), (said, *said.alike)
        owner, actor = owner_of(explainer, turn.position, said), pending.actor if isinstance(pending, Prompt) else None
        if isinstance(pending, Prompt) and any(offer.action == said.action.name for offer in pending.all_offers):
            if owner is None or owner.side == actor:
                return False
        return not Timing(explainer, turn.position, readings).is_over(owner.side if owner else None, actor)


def _sequel(turn: Turn, text: str, viewer: str | None) -> str:
    """The action that fights the battle which this one only declares, if there is one."""
    program, said = turn.rules.program, _reading(turn, text, viewer)
    if said is None or battle_of(program, turn.position, None) or not (action := sequel_of(program, said.action)):
        return ""
    env = {one.name: value for one, value in zip(said.action.parameters, said.values, strict=True)}
    return written(turn.words(viewer), action, env)


def declared(turn: Turn, text: str, viewer: str | None) -> Then | None:
    """The decision at which the battle that an action declares would be fought."""
    sequel = _sequel(turn, text, viewer)
    then = _then(turn, [text, sequel], viewer) if sequel else None
    return then if then and then.turn.legal_answer(then.action, then.viewer) else None


def _then(turn: Turn, texts: Sequence[str], viewer: str | None) -> Then | None:
    """Takes each action but the last as soon as it can be. It stops early at one that would be illegal."""
    if turn.pending is None:
        return None
    with suppress(RulebookError), turn.rules.running, suppress(Fault):
        start = veiled(turn, viewer)
        stop = Stop(start)
        for number, text in enumerate((text.strip() for text in texts), 1):
            if (found := _arrival(stop, texts[number - 1 :], viewer)) is None:
                return None
            stop, chooser = found, found.turn.viewer() if start.position.veil else None
            if number == len(texts) or (answer := stop.turn.legal_answer(text, chooser)) is None:
                clause = _clause(turn, stop)
                return Then(stop.turn, text, clause, chooser, len(texts) > 1) if clause or len(texts) > 1 else None
            stop = taking(stop, answer)
    return None


def _arrival(start: Stop, texts: Sequence[str], viewer: str | None) -> Stop | None:
    """The first decision at which the first action can be made legal, or else the first at which it is on offer."""
    turn, text, first = start.turn, texts[0], None
    knower = turn.viewer() if turn.position.veil else None
    if turn.legal_answer(text, knower) and (viewer in (None, turn.actor) or turn.actor == "chance"):
        return start
    if (said := _reading(turn, text, knower)) is None:
        return None
    readings = filter(None, (_reading(turn, one, knower) for one in texts))
    company = [piece for one in readings for piece in pieces_named(one)]
    for one in (said, *said.alike):
        owner = owner_of(explainer_at(turn.rules.engine, turn.position, knower), turn.position, one)
        walk = Walk(turn.rules.program, one, owner.side if owner else None, company)
        for way in walk.ways(start):
            last = way[-1] if way[-1].turn.legal_answer(text, knower) else prepared(walk, way)[-1]
            if last.turn.legal_answer(text, knower):
                return last
            first = first or last
    return first


def _clause(now: Turn, stop: Stop) -> str:
    program, position = now.rules.program, stop.turn.position
    parts = []
    if [(f.block, f.pc) for f in position.frames()] != [(f.block, f.pc) for f in now.position.frames()]:
        home = next(homes_of(program, position.top.block), "that time")
        if not (stop.played and "`" in home):  # The course of an action goes without saying once that is named.
            parts.append(f"if it were {home} now")
        if parts and now.actor not in ("chance", stop.turn.actor):
            parts.append(f"with {now.rules.engine.open_words.shown(stop.turn.actor, SIDE)} to act")
    if stop.played:
        parts.append(f"after {listed(f'`{text}`' for text in stop.played)}")
    if parts and (veil := position.veil) and any("place" in names for names in veil.hidden.values()):
        parts.append("leaving out the pieces that you cannot see")
    return ", ".join(parts)
