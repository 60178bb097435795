"""The four wargames in play.

python benchmarks/play.py [random] [latency] [memory] [doctrine]    The default is all four.
"""

import gc
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from timing import percentile

import kwdsl
from kwdsl.bots import doctrine_action, random_action

LARGEST = ("korean-war", "campaign"), ("fire-and-ice", "campaign")


def games(
    start: kwdsl.State, seed: int, bot: Callable[[kwdsl.State, Random], kwdsl.Action] = kwdsl.State.sample
) -> Iterator[kwdsl.State]:
    """The states of one game after another."""
    state, random = start, Random(seed)
    while True:
        state = state if state.actor else start
        yield (state := state.apply(bot(state, random)))


def random_play() -> None:
    for name in kwdsl.games():
        states, rates = games(kwdsl.load(name).start(), 1), []
        for _ in range(6):
            started = time.process_time()
            rates.append(sum(1 for _ in islice(states, 3000)) / (time.process_time() - started))
        print(f"{name:20} {statistics.median(rates[1:]):6,.0f} random actions a second")


def latency() -> None:
    """At each decision: every `choices` on the way to a random action, and `why` of it and of one played earlier.

    At every third, the cards of a piece and of its place: a piece that the action names, if there is one.
    """
    for name, scenario in LARGEST:
        times: dict[str, list[float]] = {"choices": [], "why": [], "card": []}
        random, chooser, played = Random(1), Random(2), list[str]()

        def timed(kind: str, state: kwdsl.State, text: str, times: dict[str, list[float]] = times) -> object:
            started = time.process_time()
            found = state.choices(text) if kind == "choices" else state.why(text)
            times[kind].append(1000 * (time.process_time() - started))
            return found

        for state in islice(games(kwdsl.load(name).start(scenario), 1, random_action), 0, 3000, 3):
            if state.actor not in (None, "chance"):
                choice = None
                while not (choice and choice.complete):
                    found = timed("choices", state, choice.text if choice else "")
                    assert isinstance(found, list)
                    choice = random.choice(found)
                played.append(choice.text)
                timed("why", state, choice.text)
                timed("why", state, random.choice(played[-20:]))
                if len(played) % 3 == 0:
                    pieces = [piece for piece in state.view().pieces if piece.place]
                    named = [piece for piece in pieces if piece.name in choice.text.replace(",", "").split()]
                    piece = chooser.choice(named or pieces)
                    timed("card", state, piece.name)
                    timed("card", state, str(piece.place))
        for kind, found in times.items():
            figures = f"median {statistics.median(found):.1f} ms, 95th percentile {percentile(found, 95):.1f} ms"
            print(f"{name} {scenario}, {len(found):,} of {kind}: {figures}")


def memory() -> None:
    """What is freed when 10,000 successive states are dropped."""
    for name in kwdsl.games():
        states = games(kwdsl.load(name).start(), 1)
        tracemalloc.start(1)
        kept = list(islice(states, 10_000))
        gc.collect()
        before, _ = tracemalloc.get_traced_memory()
        kept.clear()
        gc.collect()
        print(f"{name:20} {(before - tracemalloc.get_traced_memory()[0]) / 1e6:5.1f} MB for 10,000 states")
        tracemalloc.stop()


def doctrine() -> None:
    """Games that end by a sudden victory are listed, but only those that go the distance count."""
    start, found = kwdsl.load("ebb-and-flow").start(), []
    for seed in range(10):
        started = time.process_time()
        end = next(state for state in games(start, seed, doctrine_action) if state.outcome)
        found.append((end.ask("turn").value, time.process_time() - started))
    longest = max(turn for turn, _ in found)
    full = [seconds for turn, seconds in found if turn == longest]
    print("ebb-and-flow between doctrine bots:", ", ".join(f"{turn} turns {seconds:.1f} s" for turn, seconds in found))
    print(f"median of the {len(full)} games of {longest} turns: {statistics.median(full):.1f} s")


MEASURES = {"random": random_play, "latency": latency, "memory": memory, "doctrine": doctrine}

if __name__ == "__main__":
    for measure in sys.argv[1:] or MEASURES:
        MEASURES[measure]()
