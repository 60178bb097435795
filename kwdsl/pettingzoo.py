"""Any rulebook as a PettingZoo environment, in which each staged choice is one masked action."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from random import Random
from typing import Any

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f'{error}. In a clone of kwdsl, run: pip install ".[pettingzoo]"') from None

from kwdsl import Choice, Game, UsageError, View, load
from kwdsl.api.rulebook import choice_words

__all__ = ["env"]

SUBMIT = 0
_NUMBERS = 100
_SPARES = 512
"""Actions for choices that have no word of their own: handles, other numbers, and a word's second meaning."""
_DRAFT = 16
_LARGEST = 1e6

Observation = dict[str, Any]


class Environment(AECEnv):  # type: ignore[misc]
    """An agent keeps the turn until its action is whole. `game` is the record so far."""

    metadata = {"name": "kwdsl_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(
        self,
        game: str | os.PathLike[str],
        variants: Iterable[str | os.PathLike[str]],
        scenario: str | None,
        options: Mapping[str, str | bool] | None,
        max_steps: int | None,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, "ansi"):
            raise UsageError('`render_mode` is "ansi" or None.')
        self._book, self._scenario, self._options = load(game, variants), scenario, options
        self._max_steps, self.render_mode, self._random = max_steps, render_mode, Random()
        self.words = tuple(dict.fromkeys(("", *choice_words(self._book), *map(str, range(_NUMBERS)))))
        """The word that each action chooses. Action 0 submits a draft that could also go on."""
        self._index = {word: index for index, word in enumerate(self.words)}
        start = self._book.start(scenario, options)
        view = start.view("referee")
        self._tracks = list(view.tracks)
        self._attributes = {piece.type: list(piece.attributes) for piece in view.pieces}
        self._width = 2 + max(map(len, self._attributes.values()), default=0)
        self._pieces = {piece.name: row for row, piece in enumerate(view.pieces)}
        self._of_hexes = list(view.hexes[0].attributes) if view.hexes else []
        self._hexes: dict[int, tuple[object, list[float]]] = {}
        self.possible_agents = list(self._book.sides)
        count, size = len(self.words) + _SPARES, _DRAFT + 1 + len(self._encoded(view))
        self.action_spaces = {side: spaces.Discrete(count) for side in self.possible_agents}
        self.observation_spaces = {
            side: spaces.Dict(
                observation=spaces.Box(-_LARGEST, _LARGEST, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for side in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """The game's own options are given to the constructor, since they may change the spaces."""
        if seed is not None:
            self._random = Random(int(seed))
        self.game = Game.new(self._book, self._scenario, self._random.getrandbits(60), options=self._options)
        self.agents, self._steps = list(self.possible_agents), 0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._begin()

    def _begin(self) -> None:
        state = self.game.state
        self._draft: list[int] = []
        self._seen: dict[str, Any] = {}
        self._offer(state.choices(), None)
        self.agent_selection = state.actor or self.agent_selection
        if outcome := state.outcome:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards = {
                a: 0.0 if not outcome.winners else 1.0 if a in outcome.winners else -1.0 for a in self.agents
            }

    def _offer(self, choices: list[Choice], whole: Choice | None) -> None:
        self.choices: dict[int, Choice] = {SUBMIT: whole} if whole else {}
        """What each unmasked action means now."""
        spares = iter(range(len(self.words), len(self.words) + _SPARES))
        for choice in choices:
            index = self._index.get(choice.word)
            if index is None or index in self.choices:
                index = next(spares, None) or self._free()
            self.choices[index] = choice

    def _free(self) -> int:
        """Once the spares run out, the last action that is not in use serves."""
        return next(index for index in range(len(self.words) - 1, 0, -1) if index not in self.choices)

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None or int(action) not in self.choices:
            raise UsageError(f"Action {action} is masked out. The legal ones are the keys of `choices`.")
        choice, self._cumulative_rewards[agent] = self.choices[int(action)], 0.0
        following = [] if action == SUBMIT else self.game.state.choices(choice.text)
        if following:
            self._draft.append(int(action))
            self._offer(following, choice if choice.complete else None)
        else:
            # A choice that could not be proven may lead nowhere; then the draft starts again.
            self.game = self.game.do(choice.text) if choice.complete else self.game
            self._begin()
        self._steps += 1
        if self._max_steps is not None and self._steps >= self._max_steps and self.game.state.actor:
            self.truncations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()

    def observe(self, agent: str) -> Observation:
        """The draft's last choices, whether it is the agent's turn, and then its view as numbers."""
        if agent not in self._seen:
            self._seen[agent] = np.clip(np.array(self._encoded(self.game.state.view(agent))), -_LARGEST, _LARGEST)
        is_acting, mask = agent == self.game.state.actor, np.zeros(len(self.words) + _SPARES, np.int8)
        draft = self._draft[-_DRAFT:] if is_acting else []
        mask[list(self.choices) if is_acting else []] = 1
        head = [*draft, *[0] * (_DRAFT - len(draft)), is_acting]
        return {"observation": np.concatenate((head, self._seen[agent]), dtype=np.float32), "action_mask": mask}

    def _number(self, value: object) -> float:
        if isinstance(value, int | Fraction):
            return float(value)
        return float(len(value) if isinstance(value, list) else self._index.get(str(value or ""), 0))

    def _encoded(self, view: View) -> list[float]:
        numbers = [self._number(view.decision and view.decision.owed), *(float(p.open) for p in view.sequence)]
        numbers += (self._number(view.tracks.get(name)) for name in self._tracks)
        rows = [[0.0] * self._width for _ in self._pieces]
        # A piece that goes by a handle takes the first row that no named piece has.
        named = {piece.name for piece in view.pieces}
        unused = (row for name, row in self._pieces.items() if name not in named)
        for piece in view.pieces:
            values = [piece.place, piece.name in self._pieces, *map(piece.attributes.get, self._attributes[piece.type])]
            row = self._pieces[piece.name] if piece.name in self._pieces else next(unused)
            rows[row][: len(values)] = map(self._number, values)
        numbers += (number for row in rows for number in row)
        for index, hex_ in enumerate(view.hexes):
            if self._hexes.get(index, (None,))[0] is not hex_:
                self._hexes[index] = hex_, [self._number(hex_.attributes[name]) for name in self._of_hexes]
            numbers += self._hexes[index][1]
        return numbers

    def render(self) -> str | None:
        state = self.game.state
        return f"{' > '.join(state.phase)}: {state.outcome or state.decision}" if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""


def env(
    game: str | os.PathLike[str],
    *,
    variants: Iterable[str | os.PathLike[str]] = (),
    scenario: str | None = None,
    options: Mapping[str, str | bool] | None = None,
    max_steps: int | None = None,
    render_mode: str | None = None,
) -> Any:
    """An `Environment` that checks the order of calls, as PettingZoo's own do."""
    return OrderEnforcingWrapper(Environment(game, variants, scenario, options, max_steps, render_mode))
