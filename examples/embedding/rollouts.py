"""A bot that knows no game. It tries a few actions, plays each out at random, and takes the one that wins most often.

Random play says little about a long game, so it suits short ones. From this folder:

    kwdsl simulate ../classics/tic-tac-toe.kw --bot crosses=rollouts:choose --bot noughts=random
"""

from random import Random

from kwdsl import Action, Seat, State

CANDIDATES, ROLLOUTS, LONGEST = 4, 4, 200


def choose(seat: Seat, random: Random) -> Action:
    candidates = list(dict.fromkeys(seat.sample(random) for _ in range(CANDIDATES)))
    if len(candidates) == 1:
        return candidates[0]
    guesses = [seat.guess(random) for _ in range(ROLLOUTS)]  # Each has the secrets dealt in another way.
    return max(candidates, key=lambda action: sum(wins(seat.side, guess, action, random) for guess in guesses))


def wins(side: str, state: State, action: Action, random: Random) -> bool:
    if not state.why(action).legal:  # A rule that reads a secret may forbid it in this guess.
        return False
    state = state.apply(action)
    for _ in range(LONGEST):
        if state.outcome:
            return side in state.outcome.winners
        state = state.apply(state.sample(random))
    return False
