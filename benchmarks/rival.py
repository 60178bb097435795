"""This checkout's bot against that of another revision, over both seats, with 95% Wilson intervals.

    python benchmarks/rival.py OTHER [GAME ...] [--games N] [--seed N]

OTHER is a folder or a git revision. Its bot runs in a process of its own, on its own code and rulebooks, and follows
the game by the text of each action. Each seed is played once from each seat. A game in which the two checkouts rule
differently is counted apart, and that seat plays one more.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

import kwdsl

SEED = 9000
"""The doctrines were developed and tuned on other seeds."""


class Disagreement(Exception):
    """The two checkouts rule differently, so the game cannot go on."""


class Player:
    """A game and its bot, in whichever checkout this process has imported."""

    def __init__(self) -> None:
        try:
            self.bots = import_module("kwdsl.bots")
        except ModuleNotFoundError:
            self.bots = import_module("kwdsl.analysis.bots")  # Where the first release has them.
        self.seconds = 0.0

    def start(self, game: str, seed: int) -> None:
        self.game, self.random = kwdsl.Game.new(kwdsl.load(game), dice="manual"), Random(f"{seed}/bot")

    @property
    def state(self) -> kwdsl.State:
        return self.game.state

    def follow(self, texts: list[str]) -> None:
        for text in texts:
            self.game = self.game.do(text)

    def choose(self) -> str:
        began = process_time()
        memories = {}
        if hasattr(self.game, "advice"):  # An older bot remembers nothing.
            memories["memories"] = import_module("kwdsl.record.game").memories_of(self.game)
        text: str = self.bots.doctrine_action(self.state, self.random, **memories).text
        self.seconds += process_time() - began
        return text


def serve() -> None:
    """Answers each line of JSON, which may start a game, with its action after those that it lists."""
    player = Player()
    for line in sys.stdin:
        start, texts = json.loads(line)
        try:
            if start:
                player.start(*start)
            player.follow(texts)
            answer = {"actor": player.state.actor, "action": player.choose(), "seconds": player.seconds}
        except (kwdsl.IllegalAction, kwdsl.RulebookError, kwdsl.UsageError) as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


class Match:
    def __init__(self, rival: "subprocess.Popen[str]") -> None:
        self.rival, self.player, self.rival_seconds = rival, Player(), 0.0

    def _ask(self, *request: object) -> Any:
        assert self.rival.stdout
        print(json.dumps(request), file=self.rival.stdin, flush=True)
        return json.loads(self.rival.stdout.readline() or '{"error": "Its process has ended."}')

    def winners(self, game: str, seed: int, side: str) -> tuple[str, ...]:
        """This checkout plays `side`."""
        player, dice, unsent = self.player, Random(f"{seed}/dice"), list[str]()
        start: tuple[str, int] | None = game, seed
        player.start(game, seed)
        while actor := player.state.actor:
            if actor in ("chance", side):
                text = player.choose() if actor == side else player.state.sample(dice).text
            else:
                answer, start, unsent = self._ask(start, unsent), None, []
                if answer.get("actor") != actor:
                    problem = answer.get("error") or f"It has {answer['actor']} to act, and we have {actor}."
                    raise Disagreement(f"The other checkout cannot follow. {problem}")
                text, self.rival_seconds = answer["action"], answer["seconds"]
            try:
                player.follow([text])
            except kwdsl.IllegalAction as error:
                raise Disagreement(f"This checkout refuses `{text}`. {error}") from error
            unsent.append(text)
        assert player.state.outcome
        return player.state.outcome.winners

    def report(self, game: str, games: int, seed: int) -> None:
        from kwdsl.balance.intervals import wilson

        def show(what: str, wins: int, draws: int, played: int) -> None:
            low, high = wilson(wins, played)
            print(f"  {what:<16} won {wins} of {played}, {wins / played:.0%} ({low:.0%} to {high:.0%}); drew {draws}")

        sides, ours, theirs = kwdsl.load(game).sides, self.player.seconds, self.rival_seconds
        played, won, drawn, void = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
        while played.total() < games:
            side = sides[played.total() % len(sides)]
            own_seed = seed + played[side] + void[side]
            try:
                winners = self.winners(game, own_seed, side)
            except Disagreement as error:
                print(f"{game}, seed {own_seed}, as {side}: set aside. {error}", file=sys.stderr)
                void[side] += 1
                if void.total() > games:
                    sys.exit(f"The checkouts disagree too often on the rules of {game}.")
                continue
            played[side] += 1
            won[side] += side in winners
            drawn[side] += not winners
            print(f"{game}, seed {own_seed}, as {side}: {' and '.join(winners) or 'nobody'} won", file=sys.stderr)
        print(f"{game}: this checkout's bot")
        for side in played:
            show(f"as {side}", won[side], drawn[side], played[side])
        show("in all", won.total(), drawn.total(), games)
        if void:
            print(f"  Games set aside, because the checkouts ruled differently: {void.total()}.")
        ours, theirs = self.player.seconds - ours, self.rival_seconds - theirs
        print(f"  It thought for {ours:.0f} s of processor time, and the other for {theirs:.0f} s.", flush=True)


def main() -> None:
    from compare import GAMES, environment_for, tree_of

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", metavar="OTHER")
    parser.add_argument("names", nargs="*", metavar="GAME", help="a bundled game; the default is all four")
    parser.add_argument("--games", type=int, default=100, help="of each game, over all its seats")
    parser.add_argument("--seed", type=int, default=SEED)
    given = parser.parse_args()
    if given.games < 1 or not set(given.names) <= set(GAMES):
        parser.error(f"Play at least one game, of any of {', '.join(GAMES)}.")
    with tempfile.TemporaryDirectory() as name:
        folder, command = Path(name), [sys.executable, "-P", __file__, "--serve"]
        environment = environment_for(tree_of(given.other, folder), folder / "other")
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as rival:
            match = Match(rival)
            for game in given.names or GAMES:
                match.report(game, given.games, given.seed)


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    else:
        main()
