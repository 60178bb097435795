"""Seeded matches between bots, with 95% Wilson intervals. Those against OpenSpiel need the `bench` extra.

python benchmarks/matches.py [MATCH ...] [--games N] [--seed N]

With no name it plays them all, in one process. The bot that is named first takes each side in turn.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

import kwdsl
from kwdsl.balance.intervals import wilson
from kwdsl.bots import BOTS, Bot, search_action
from kwdsl.doctrine.strengths import NORMAL

EXAMPLES = Path(__file__).parent.parent / "examples"
SEED = 7000
"""The bots were developed on seeds below 100."""
SIMULATIONS = 50
"""For each decision of both bots, against OpenSpiel."""


def start_of(game: str) -> kwdsl.State:
    found = (path for path in (EXAMPLES / game, EXAMPLES / "classics" / f"{game}.kw") if path.exists())
    return kwdsl.load(next(found, game)).start()


def rate(wins: int, games: int) -> str:
    low, high = wilson(wins, games)
    return f"{wins} of {games} ({low:.0%} to {high:.0%})"


class Timed:
    """A bot that notes the processor time of its decisions."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.seconds = bot, list[float]()

    def __call__(self, state: kwdsl.State, random: Random) -> kwdsl.Action:
        began = process_time()
        action = self.bot(state, random)
        self.seconds.append(process_time() - began)
        return action

    def __str__(self) -> str:
        return f"a decision takes {sum(self.seconds) / len(self.seconds):.3f} s, and at most {max(self.seconds):.2f} s"


def winners(state: kwdsl.State, bot_for: Callable[[str], Bot], seed: int) -> tuple[str, ...]:
    random = Random(seed)
    while actor := state.actor:
        state = state.apply(state.sample(random) if actor == "chance" else bot_for(actor)(state, random))
    assert state.outcome
    return state.outcome.winners


def tally(results: list[tuple[str, tuple[str, ...]]]) -> str:
    """Each result is the side that the first bot played, and the winners."""
    won = Counter(side for side, found in results if side in found)
    played, drawn = Counter(side for side, _ in results), sum(not found for _, found in results)
    by_side = ", ".join(f"{won[side]} of {played[side]} as {side}" for side in played)
    return f"won {rate(won.total(), len(results))}, drew {drawn}; {by_side}"


def versus(game: str, first: str, second: str, games: int, seed: int) -> str:
    start, bot, results = start_of(game), Timed(BOTS[first]), []
    sides = list(start.seats)
    for number in range(games):
        bots = dict.fromkeys(sides, BOTS[second]) | {(side := sides[number % len(sides)]): bot}
        results.append((side, winners(start, bots.__getitem__, seed + number)))
    return f"{first} against {second} {tally(results)}; {bot}"


def itself(game: str, games: int, seed: int) -> str:
    start, bot = start_of(game), Timed(BOTS["normal"])
    won = Counter(side for number in range(games) for side in winners(start, lambda _: bot, seed + number))
    return "against itself " + ", ".join(f"{side} won {rate(won[side], games)}" for side in start.seats) + f"; {bot}"


def endings(state: kwdsl.State, side: str, seed: int, known: dict[kwdsl.State, kwdsl.State]) -> Iterator[str | None]:
    """The winner of every line of play against the bot. `known` holds its replies."""
    if state.outcome:
        yield state.outcome.winner
    elif state.actor == side:
        if state not in known:
            known[state] = state.apply(BOTS["normal"](state, Random(seed)))
        yield from endings(known[state], side, seed, known)
    else:
        for action in state.actions():
            yield from endings(state.apply(action), side, seed, known)


def every_line(game: str, seeds: int, seed: int) -> str:
    start, lines = start_of(game), Counter[str]()
    for number in range(seed, seed + seeds):
        for side in start.seats:
            lines.update({side: "won", None: "drew"}.get(one, "lost") for one in endings(start, side, number, {}))
    counts = ", ".join(f"{result} {lines[result]:,}" for result in ("won", "drew", "lost"))
    return f"against every line of play, as each side, with {seeds} seeds: {counts}"


def _in_open_spiel(game: str, text: str) -> str:
    """OpenSpiel's name for a move, less its marks of player and capture. Its first player starts on the far rows."""
    if game == "connect-four":
        return str(int(text.split()[1]) - 1)
    return "".join(f"{square[0]}{9 - int(square[1])}" for square in text.split()[1::2])


def open_spiel(game: str, games: int, seed: int) -> str:
    """Its Python bot, with the settings of its own example: UCT constant 2, one random rollout, and the solver."""
    mcts, numpy = import_module("open_spiel.python.algorithms.mcts"), import_module("numpy")
    theirs = import_module("pyspiel").load_game(game.replace("-", "_"))
    ours = partial(search_action, effort=NORMAL._replace(simulations=SIMULATIONS, work=10**9))
    start, results = start_of(game), []
    for number in range(games):
        generator, random = numpy.random.RandomState(seed + number), Random(seed + number)
        rival = mcts.MCTSBot(theirs, 2, SIMULATIONS, mcts.RandomRolloutEvaluator(1, generator), random_state=generator)
        state, twin, side = start, theirs.new_initial_state(), list(start.seats)[number % 2]
        while state.actor:
            moves: dict[str, Any] = {twin.action_to_string(one).strip("xo*"): one for one in twin.legal_actions()}
            actions = {moves[_in_open_spiel(game, action.text)]: action for action in state.actions()}
            assert len(actions) == len(moves)
            action = ours(state, random) if state.actor == side else actions[rival.step(twin)]
            twin.apply_action(moves[_in_open_spiel(game, action.text)])
            state = state.apply(action)
        assert state.outcome and twin.is_terminal()
        results.append((side, state.outcome.winners))
    return f"search against OpenSpiel's, at {SIMULATIONS} simulations each, {tally(results)}"


def slowest(game: str, decisions: int, seed: int) -> str:
    """The strong bot plays the opening of a game."""
    state, bot, random = start_of(game), Timed(BOTS["strong"]), Random(seed)
    while state.actor and len(bot.seconds) < decisions:
        state = state.apply(state.sample(random) if state.actor == "chance" else bot(state, random))
    return f"strong, over {len(bot.seconds)} decisions: {bot}"


MATCHES: dict[str, tuple[Callable[[int, int], str], int]] = {
    "three-bridges": (partial(versus, "three-bridges", "normal", "random"), 40),
    "three-bridges/itself": (partial(itself, "three-bridges"), 20),
    "tic-tac-toe": (partial(every_line, "tic-tac-toe"), 3),
    "connect-four/open-spiel": (partial(open_spiel, "connect-four"), 40),
    "connect-four": (partial(versus, "connect-four", "normal", "random"), 30),
    "breakthrough": (partial(versus, "breakthrough", "normal", "random"), 20),
    "breakthrough/open-spiel": (partial(open_spiel, "breakthrough"), 8),
    "crown-and-commons": (partial(versus, "crown-and-commons", "normal", "random"), 20),
    "border-forts": (partial(versus, "border-forts", "normal", "random"), 12),
    "three-bridges/quick": (partial(versus, "three-bridges", "normal", "quick"), 16),
    "three-bridges/strong": (partial(versus, "three-bridges", "strong", "normal"), 16),
    **{f"{game}/slowest": (partial(slowest, game), 3) for game in ("connect-four", "breakthrough", "hex")},
    "connect-four/quick": (partial(versus, "connect-four", "normal", "quick"), 8),
    **{
        f"{game}/slowest": (partial(slowest, game), 100)
        for game in ("border-forts", "ebb-and-flow", "drive-on-pyongyang", "korean-war", "fire-and-ice")
    },
}
"""Each with its usual number of games; or of seeds for `every_line`, and of decisions for `slowest`."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The matches are {', '.join(MATCHES)}.")
    parser.add_argument("matches", nargs="*", metavar="MATCH")
    parser.add_argument("--games", type=int)
    parser.add_argument("--seed", type=int, default=SEED)
    given = parser.parse_args()
    if unknown := [name for name in given.matches if name not in MATCHES]:
        parser.error(f"There is no match {unknown[0]}. {parser.epilog}")
    for name in given.matches or MATCHES:
        (match, games), began = MATCHES[name], process_time()
        print(f"{name}: {match(given.games or games, given.seed)} [{process_time() - began:.0f} s]", flush=True)


if __name__ == "__main__":
    main()
