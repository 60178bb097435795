"""The tree search's choice as a legal action, and its reasons."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import sqrt
from random import Random

from kwdsl.doctrine.strengths import NORMAL, Effort
from kwdsl.referee.errors import UsageError
from kwdsl.referee.turn import Turn
from kwdsl_interpreter.actions.decisions import Answer, Done, Prompt
from kwdsl_interpreter.errors import Fault
from kwdsl_interpreter.explain.reasons import Explanation, Reason

from .tree import Node, TreeSearch

STOPPING = 1 / 16
"""The chance that it says `done` where that seems no better and no worse than going on."""
_SAMPLES = 20
_PICKED_FROM = 1000
_RIVALS_TOLD = 3


class Searcher:
    """Chooses for the side to act. Use it within `turn.rules.running`.

    The real position is asked only whether the result is legal, so no secret can sway it.
    """

    def __init__(self, turn: Turn, random: Random, effort: Effort = NORMAL) -> None:
        if not isinstance(prompt := turn.pending, Prompt):
            raise UsageError("No side has a decision to make here.")
        self.turn, self.prompt, self.random, self.effort = turn, prompt, random, effort

    def _search(self, first: str | None = None) -> TreeSearch:
        search = TreeSearch(self.turn, self.random, self.effort, first)
        search.run()
        return search

    def choice(self) -> Answer:
        if len(answers := list(islice(self.prompt.answers(), 2))) == 1:
            return answers[0]
        return self._pick(self._search())[0]

    def _pick(self, search: TreeSearch) -> tuple[Answer, Node | None]:
        for answer, node in self._preferred(search):
            if not search.is_guessing:
                return answer, node
            if legal := self.turn.legal_answer(_text(answer, node), search.side):
                return legal, node
        return self._any(search), None

    def _preferred(self, search: TreeSearch) -> list[tuple[Answer, Node]]:
        """One move seldom shows in the result of a long game. Left to chance, a side would stop after a move or two."""
        ranked = list(search.ranked())
        stop = next((pair for pair in ranked if isinstance(pair[0], Done)), None)
        others = [pair for pair in ranked if pair is not stop]
        if stop is None or not others or search.worth(ranked[0][1]) == 1 and ranked[0][1].point.exact:
            return ranked
        nodes = stop[1], others[0][1]
        doubt = sqrt(sum(1 / node.visits for node in nodes if not (search.is_solving and node.point.exact))) / 2
        lead = search.worth(nodes[0]) - search.worth(nodes[1])
        stops = lead > doubt or (lead >= -doubt and self.random.random() < STOPPING)
        return [stop, *others] if stops else [*others, stop]

    def _any(self, search: TreeSearch) -> Answer:
        """For when nothing that was tried is legal. The true position's own order of actions could tell a secret."""
        world = search.world
        with suppress(Fault):
            for _ in range(_SAMPLES if isinstance(prompt := world.root.pending, Prompt) else 0):
                assert isinstance(prompt, Prompt)
                text = world.engine.text(world.words, world.root.position, prompt.sample(self.random))
                if legal := self.turn.legal_answer(text, search.side):
                    return legal
        answers = sorted(islice(self.prompt.answers(), _PICKED_FROM), key=self.turn.text)
        return self.random.choice(answers) if answers else self.prompt.sample(self.random)

    def explanation(self, action: str | None) -> Explanation:
        """Explains its own choice, or what it expects of a given action. Raises `IllegalAction`."""
        if action is None:
            answer, node = self._pick(search := self._search())
            text = self.turn.text(answer)
            summary = f"The bot would play `{text}`, {_prospects(search, node)}."
        else:
            self.turn.admit(action)
            text, node = action, (search := self._search(action)).root.children.get(action)
            summary = f"The bot finds `{text}` {_prospects(search, node)}."
        reasons = tuple(Reason(text=f"{note}.") for note in _notes(search, node))
        return Explanation(question=action or "advice", verdict="value", summary=summary, value=text, reasons=reasons)


def _text(answer: Answer, node: Node) -> str:
    return node.world.engine.text(node.world.words, node.world.root.position, answer)


def _prospects(search: TreeSearch, node: Node | None) -> str:
    if node is None or not search.finished:
        return "as good as any other action, for all that it can see"
    worth = search.worth(node)
    if search.is_solving and node.point.exact is not None:
        if worth in (0, 1):
            return "sure to win with best play" if worth else "sure to lose against best play"
        return f"worth exactly {worth:.0%} with best play"
    return f"worth {worth:.0%} over {node.visits:,} simulated game{'s' if node.visits > 1 else ''}"


def _notes(search: TreeSearch, chosen: Node | None) -> Iterator[str]:
    if search.finished:
        rivals = (pair for pair in search.ranked() if pair[1] is not chosen)
        for answer, node in islice(rivals, _RIVALS_TOLD):
            yield f"`{_text(answer, node)}` would be {_prospects(search, node)}"
        yield f"A win is worth 100%, and a draw {search.world.drawn[0]:.0%}"
    yield "This rulebook has no doctrine, so its bot searches by playing games out at random"
    if not search.finished:
        yield "The end of the game is too far off for that. Doctrine would tell it what to play for"
    if search.is_guessing:
        yield "What this side cannot see is guessed"
