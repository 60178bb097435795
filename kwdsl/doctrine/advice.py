"""The bot's choice as a legal action, and its reasons."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from kwdsl.referee.errors import UsageError
from kwdsl.referee.guessing.guess import Guess
from kwdsl.referee.guessing.sightings import NO_MEMORIES, NOTHING_SEEN, Memories
from kwdsl.referee.guessing.stand_ins import engine_for
from kwdsl.referee.rules import one_of
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, Done, LegalAction, Prompt
from kwdsl_interpreter.actions.notation import Malformed
from kwdsl_interpreter.english import listed
from kwdsl_interpreter.errors import Secret
from kwdsl_interpreter.explain.reasons import Explanation, Reason
from kwdsl_interpreter.ir.arithmetic import Number
from kwdsl_interpreter.ir.expressions import Guard
from kwdsl_interpreter.naming import Words
from kwdsl_interpreter.results import Rule

from .mcts.advice import Searcher
from .prospects import VICTORY, Outlook
from .search import Plan, Search, plans
from .strengths import EFFORTS, NORMAL, Effort


def _figure(number: Number, sign: str = "") -> str:
    return f"{float(number):{sign}.2f}".rstrip("0").rstrip(".")


def _by_doctrine(shares: list[tuple[Number, Reason]]) -> Iterator[Reason]:
    """One reason for each doctrine, which lists all its scores."""
    grouped: dict[Rule | None, list[Reason]] = {}
    for _, reason in shares:
        grouped.setdefault(reason.rule, []).append(reason)
    for first, *others in grouped.values():
        scores = listed(one.text.removesuffix(" by") for one in (first, *others))
        yield first.model_copy(update={"text": f"{scores} by"}) if others else first


class Adviser:
    """Chooses for the side to act. Use it within `turn.rules.running`.

    It searches only a guess at the position, so that no secret can sway it. The real position is asked just whether the
    result is legal.
    """

    def __init__(self, turn: Turn, random: Random, effort: Effort = NORMAL, memories: Memories = NO_MEMORIES) -> None:
        engine, prompt = turn.rules.engine, turn.pending
        if not isinstance(prompt, Prompt):
            raise UsageError("No side has a decision to make here.")
        self.turn, self.engine, self.prompt, self.random = turn, engine, prompt, random
        self.words = self.guessed_words = turn.words(prompt.actor)
        self.guessed, self.effort = prompt, effort
        self.guessed_engine = engine_for(engine, self.words.visibility)
        if not (visibility := self.words.visibility).hideable:
            return
        guess = Guess(engine.program, turn.position, visibility, seen=memories.get(prompt.actor, NOTHING_SEEN))
        if visibility.hidden or guess.position != turn.position:
            self.guessed = Prompt(self.guessed_engine.fast, guess.position, prompt.decide)
            self.guessed_words = Words(engine.program, guess.visibility)

    def _admitted(self, text: str, words: Words, prompt: Prompt) -> Answer | None:
        with suppress(Malformed, Secret):
            return self.engine.admit(prompt.position, prompt, self.engine.read(words, prompt.position, text))
        return None

    def _text(self, plan: Plan) -> str:
        return self.engine.text(self.guessed_words, self.guessed.position, plan.deed)

    def _pick(self, found: list[Plan]) -> Answer:
        must = self.prompt.decide.must
        for plan in (plan for plan in found if must or plan.worth > 0):
            if self.guessed is self.prompt:
                return plan.deed
            if answer := self._admitted(self._text(plan), self.words, self.prompt):
                return answer
        while must:
            answer = self.prompt.sample(self.random)
            if isinstance(answer, LegalAction) and not answer.offer.is_free:
                return answer
        return Done()

    def choice(self) -> Answer:
        return self._pick(plans(self.guessed_engine, self.guessed, self.random, self.effort))

    def explanation(self, action: str | None) -> Explanation:
        """Explains its own choice, or its score for a given action. Raises `IllegalAction`."""
        if action is not None:
            self.turn.admit(action)
        found = plans(self.guessed_engine, self.guessed, self.random, self.effort)
        text = action or self.turn.text(self._pick(found), self.words)
        answer = self._admitted(text, self.guessed_words, self.guessed)
        shares = list(self._shares(answer)) if isinstance(answer, LegalAction) else []
        worth = _figure(sum(amount for amount, _ in shares))
        summary = f"Doctrine scores `{text}` at {worth}." if action else f"The bot would play `{text}`, worth {worth}."
        notes = [
            f"`{self._text(plan)}` would be worth {_figure(plan.worth)}" for plan in found if self._text(plan) != text
        ]
        if isinstance(answer, Done):
            notes.insert(0, "`done` is always worth 0, and the bot takes it when it finds nothing worth more")
        elif not shares:
            notes.insert(0, "No doctrine scores this")
        if not isinstance(answer, Done):
            notes.append("Worth is in the doctrine's own points, measured against doing nothing, which is worth 0")
        if self.guessed is not self.prompt:
            notes.append("What this side cannot see is guessed")
        reasons = (*_by_doctrine(shares), *(Reason(text=f"{note}.") for note in notes))
        return Explanation(question=action or "advice", verdict="value", summary=summary, value=text, reasons=reasons)

    def _shares(self, deed: LegalAction) -> Iterator[tuple[Number, Reason]]:
        engine, search = self.guessed_engine, Search(self.guessed_engine, self.guessed, deed.offer, self.random)

        def by(text: str, guard: Guard) -> Reason:
            return Reason(text=f"{text} by", role="modifies", rule=engine.rules[guard.rule], line=guard.span.line)

        for ban in engine.program.actions[deed.offer.action].avoids:
            if any(search.drafting.violations(ban, deed.env)):
                yield 0, by("Avoided", ban.guard)
        for share in search.shares(deed, search.scores):
            odds = "exact" if share.is_exact else "sampled"
            means = f" (expecting {listed(map(_figure, share.means))}, on {odds} odds)" if share.means else ""
            yield share.amount, by(_figure(share.amount, "+") + means, share.score.guard)
        if search.by_position:
            change = Outlook(engine, search.position, deed, engine.program.standing).change()
            if not -VICTORY // 100 < change < VICTORY // 100:
                yield change, Reason(text=f"It may {'win' if change > 0 else 'lose'} the game.")
                return
            for score in engine.program.standing:
                if part := Outlook(engine, search.position, deed, (score,)).change():
                    yield part, by(f"{_figure(part, '+')} to the position", score.guard)


def adviser_for(turn: Turn, random: Random, effort: Effort, memories: Memories = NO_MEMORIES) -> Adviser | Searcher:
    """The bot follows the rulebook's doctrine, and searches if there is none."""
    return (
        Adviser(turn, random, effort, memories) if turn.rules.program.has_doctrine else Searcher(turn, random, effort)
    )


def advice(
    turn: Turn, action: object, random: Random | None, strength: str, memories: Memories = NO_MEMORIES
) -> Explanation:
    """What `State.advice` and `Game.advice` answer."""
    effort = EFFORTS[one_of("strength", strength, list(EFFORTS))]
    with turn.rules.running:
        adviser = adviser_for(turn, random or Random(0), effort, memories)
        return adviser.explanation(None if action is None else str(action))
