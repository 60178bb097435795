"""This checkout beside another, in one run. Needs the `bench` extra.

    python benchmarks/compare.py OTHER [MEASURE...]

OTHER is a folder or a git revision. The measures are random, playouts, reach, check, doctrine and shell; the default is
the first four. Each checkout runs in a process of its own with its own rulebooks, and they take turns. A figure is the
ratio of their processor times over all the rounds, with a 95% interval from resampling the rounds.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

HERE = Path(__file__).resolve().parents[1]
GAMES = "drive-on-pyongyang", "ebb-and-flow", "fire-and-ice", "korean-war"
KWDSL = "-c", "from kwdsl.cli import main; main()"
Timer = Callable[[], float]


def tree_of(other: str, folder: Path) -> Path:
    """A checkout that is given by its path, or by a git revision, which is then unpacked in `folder`."""
    tree = Path(other).resolve()
    if not tree.is_dir():
        (tree := folder / "tree").mkdir()
        archive = subprocess.run(["git", "-C", HERE, "archive", other], check=False, stdout=subprocess.PIPE)
        if archive.returncode:
            sys.exit(f"{other} is neither a folder nor a git revision.")
        subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
    if not (tree / "kwdsl" / "__init__.py").is_file():  # Python would quietly use the installed one.
        sys.exit(f"{other} is not a checkout of kwdsl.")
    return tree


def environment_for(tree: Path, folder: Path) -> dict[str, str]:
    """For a process that imports the code in `tree`, and keeps its caches in `folder` and beside it."""
    roots = [tree, tree / "benchmarks", *(package.parent for package in tree.glob("*/kwdsl_interpreter"))]
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
        "PYTHONPATH": os.pathsep.join(map(str, roots)),
        "PYTHONHASHSEED": "0",
        "KWDSL_CACHE": str(folder / "cache"),
        "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", str(folder.parent / "bytecode")),
    }


class Checkout:
    """A worker process that times things in one checkout; see `worker.py`."""

    def __init__(self, tree: Path, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(mode=0o700)
        self._environment = environment_for(tree, folder)
        command = [sys.executable, "-P", str(HERE / "benchmarks" / "worker.py")]
        self.worker = subprocess.Popen(
            command, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, *request: object) -> Any:
        assert self.worker.stdout
        print(json.dumps(request), file=self.worker.stdin, flush=True)
        return json.loads(self.worker.stdout.readline())

    def command(self, *words: object) -> float:
        """The seconds that a command takes from the shell."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-P", *KWDSL, *map(str, words)]
        subprocess.run(command, env=self._environment, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ratio(timers: Sequence[Timer], rounds: int, warm_up: int = 1) -> str:
    """They take turns to go first."""
    top, bottom = timers
    pairs = [(top(), bottom()) if turn % 2 else (bottom(), top())[::-1] for turn in range(warm_up + rounds)][warm_up:]

    def of(sample: Sequence[tuple[float, float]]) -> float:
        return sum(one for one, _ in sample) / sum(other for _, other in sample)

    random = Random(1)
    low, *_, high = statistics.quantiles([of(random.choices(pairs, k=rounds)) for _ in range(2000)], n=40)
    interval = f"{low:.2f} to {high:.2f}" if rounds > 1 else "one run"
    means = " and ".join(f"{statistics.mean(column):.3f} s" for column in zip(*pairs, strict=True))
    return f"{of(pairs):5.2f}x ({interval}); a round takes {means}"


def show(label: str, figure: str) -> None:
    print(f"{label:66} {figure}", flush=True)


def random_play(other: Checkout, this: Checkout) -> None:
    for game in GAMES:
        timers = [partial(one.ask, "random", game, 1000) for one in (other, this)]
        show(f"Random actions a second, this over the other: {game}", ratio(timers, rounds=12, warm_up=3))


def playouts(other: Checkout, this: Checkout) -> None:
    for game, peer, count in ("tic-tac-toe", "OpenSpiel", 300), ("connect-four", "PettingZoo", 50):
        for name, one in ("the other", other), ("this", this):
            timers = partial(one.ask, "peer", peer, count), partial(one.ask, "playouts", game, count)
            show(f"Playouts a second, {name} over {peer}: {game}", ratio(timers, rounds=15))


def reach(other: Checkout, this: Checkout) -> None:
    for name, one in ("the other", other), ("this", this):
        timers = partial(one.ask, "reach", 10), partial(one.ask, "reach", 1)
        show(f"One unit's reach, the time on ten times the board: {name}", ratio(timers, rounds=15))


def check(other: Checkout, this: Checkout) -> None:
    for name, one, rounds in ("the other", other, 1), ("this", this, 6):
        timers = partial(one.ask, "check", 3000), partial(one.ask, "check", 300)
        one.ask("check", 30)
        show(f"Check, the time of 3,000 rules over 300: {name}", ratio(timers, rounds=rounds, warm_up=0))


def doctrine(other: Checkout, this: Checkout) -> None:
    timers = [partial(one.ask, "doctrine", "ebb-and-flow", 100) for one in (this, other)]
    show("The doctrine bot, this time over the other's: ebb-and-flow", ratio(timers, rounds=12))


def shell(other: Checkout, this: Checkout) -> None:
    """On a record of Fire and Ice, and on a small variant of it that differs each time."""
    actions = {one: one.ask("record", "fire-and-ice", str(one.folder / "game.json")) for one in (this, other)}

    def timed(one: Checkout, words: Sequence[str]) -> float:
        copy, variant = one.folder / "copy.json", one.folder / "mine.kw"
        copy.write_bytes((one.folder / "game.json").read_bytes())
        limit = 99 + int.from_bytes(os.urandom(3))
        variant.write_text(f'variant "Mine" of fire-and-ice\nrule H1 "Late."\n    always turn is at most {limit}\n')
        return one.command(*({"FILE": copy, "ACTION": actions[one], "VARIANT": variant}.get(w, w) for w in words))

    for line in "check VARIANT", "show FILE", "do FILE ACTION", "log FILE --last 20":
        timers = [partial(timed, one, line.split()) for one in (this, other)]
        show(f"kwdsl {line}, this time over the other's", ratio(timers, rounds=7))


MEASURES = {
    "random": random_play,
    "playouts": playouts,
    "reach": reach,
    "check": check,
    "doctrine": doctrine,
    "shell": shell,
}


def main(other: str, *measures: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tree = tree_of(other, folder)
        checkouts = Checkout(tree, folder / "other"), Checkout(HERE, folder / "this")
        with checkouts[0].worker, checkouts[1].worker:
            for measure in measures or list(MEASURES)[:4]:
                MEASURES[measure](*checkouts)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= MEASURES.keys():
        sys.exit(__doc__)
    main(*sys.argv[1:])
