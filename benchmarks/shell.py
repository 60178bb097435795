"""How long commands take from the shell, late in a long campaign.

    python benchmarks/shell.py [GAME SCENARIO]

The record is the longest of a few seeded random games, stopped just short of its end. It is made once, and kept with
its own cache in the temporary folder until the rules change. Each figure is the median of several runs.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from timing import keep_bytecode

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.bots import random_action

RUNS, GAMES, ENOUGH = 5, 6, 2000
KWDSL = (sys.executable, "-P", "-c", "from kwdsl.cli import main; main()")
"""What the installed script does."""
FOLDER = Path(tempfile.gettempdir(), f"kwdsl-benchmark-{os.getuid()}")


def campaign(name: str, scenario: str) -> Path:
    book = kwdsl.load(name)
    path = FOLDER / f"{Path(name).name}-{scenario}-{rules_of(book).digest[:12]}.json"
    if not path.exists():
        games: list[kwdsl.Game] = []
        while len(games) < GAMES and not any(len(game.actions) >= ENOUGH for game in games):
            game, random = kwdsl.Game.new(book, scenario, seed=len(games)), Random(len(games))
            while (after := game.do(random_action(game.state, random))).state.actor:
                game = after
            games.append(game)
        max(games, key=lambda game: len(game.actions)).save(path)
    return path


def seconds(*words: object) -> tuple[float, float]:
    """Of the processor, and of the clock."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([*KWDSL, *map(str, words)], capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1 or done.stderr:
        raise SystemExit(done.stderr)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started


def report(label: str, times: list[tuple[float, float]]) -> None:
    processor, clock = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"{label:32} {processor:6.2f} s of processor {clock:6.2f} s on the clock", flush=True)


def main(name: str = "fire-and-ice", scenario: str = "campaign") -> None:
    FOLDER.mkdir(mode=0o700, exist_ok=True)
    os.environ["KWDSL_CACHE"] = str(FOLDER / "cache")
    keep_bytecode(FOLDER)
    path, copy = campaign(name, scenario), FOLDER / "copy.json"
    shutil.rmtree(FOLDER / "cache/positions", ignore_errors=True)
    report("show, with no checkpoints", [seconds("show", path)])

    game, random = kwdsl.Game.open(path), Random(0)
    while len((action := random_action(game.state, random)).text.split()) < 4 or not game.do(action).state.actor:
        game = game.undo(force=True)  # Back to where there is a move to ask about.
    game.save(copy)
    print(f"{game.book.title}, {scenario}: {len(game.actions)} actions, {' > '.join(game.state.phase)}; `{action}`")
    fixed = [(entry.number, e.question) for entry in game.log(since=-200) for e in entry.effects if e.question]
    track = next(iter(game.state.view().tracks)).replace(" ", "_")
    commands: dict[str, tuple[object, ...]] = {
        "--help, which only starts": ("--help",),
        "why ACTION": ("why", copy, action),
        "why ACTION --at, halfway": ("why", copy, game.actions[len(game.actions) // 2], "--at", len(game.actions) // 2),
        **{f"why {question}, a fixed value": ("why", copy, question, "--at", at) for at, question in fixed[-1:]},
        f"why {track}, with its changes": ("why", copy, track),
        "show": ("show", copy),
        "log --last 20": ("log", copy, "--last", 20),
    }
    for label, words in commands.items():
        report(label, [seconds(*words) for _ in range(RUNS + 1)][1:])
    times = []
    for _ in range(RUNS):
        game.save(copy)
        times.append(seconds("do", copy, action))
    report("do", times)


if __name__ == "__main__":
    main(*sys.argv[1:])
