"""`kwdsl serve` with 100 games open and watched, one of them about 4,000 actions long.

    python benchmarks/server.py

The server is a process of its own, and is timed by the clock, over HTTP on loopback. The records are of seeded random
play. They are made once, and kept with their own cache in the temporary folder until the rules change.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

import httpx
from timing import percentile

import kwdsl
from kwdsl.api.rulebook import rules_of
from kwdsl.bots import random_action

GAMES, SHORT, LONG, PAGE, BOTS = 100, 200, 4000, 25, 20
TRIES = 6
KWDSL = (sys.executable, "-P", "-c", "from kwdsl.cli import main; main()")
FOLDER = Path(tempfile.gettempdir(), f"kwdsl-server-benchmark-{os.getuid()}")


def record(name: str, scenario: str | None, length: int) -> Path:
    """Of the first seeded game that lasts so long, or else of the longest of a few, stopped just short of its end."""
    book = kwdsl.load(name)
    path = FOLDER / f"{name}-{length}-{rules_of(book).digest[:12]}.json"
    if not path.exists():
        FOLDER.mkdir(mode=0o700, exist_ok=True)
        games: list[kwdsl.Game] = []
        while len(games) < TRIES and not any(len(game.actions) >= length for game in games):
            game, random = kwdsl.Game.new(book, scenario, seed=len(games)), Random(len(games))
            while len(game.actions) < length and (after := game.do(random_action(game.state, random))).state.actor:
                game = after
            games.append(game)
            print(f"Played {len(game.actions)} actions of {name}.", flush=True)
        max(games, key=lambda game: len(game.actions)).save(path)
    return path


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def processor_ms(pid: int) -> float:
    """What a process has used so far. Unlike the clock, it leaves out the time that other programs take."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def report(label: str, times: list[float], target: str) -> None:
    figures = f"median {percentile(times, 50):6.1f}, 95th percentile {percentile(times, 95):6.1f}"
    print(f"{label:48} {figures}, worst {max(times):6.1f} ms of {len(times)}. {target}", flush=True)


def measure(http: httpx.Client, key: str, pid: int) -> None:
    def call(name: str, **request: object) -> Any:
        return http.post(f"v1/{name}", json=request).raise_for_status().json()

    def statuses(while_: Callable[[int], bool]) -> list[float]:
        times: list[float] = []
        while while_(len(times)):
            times.append(milliseconds(lambda: call("status", seat=next(turns))))
            time.sleep(0.01)
        return times

    def last_page(seat: str) -> float:
        return milliseconds(lambda: call("log", seat=seat, since=-PAGE, limit=PAGE))

    def drain(lines: Iterator[str]) -> None:
        try:
            for _ in lines:
                pass
        except httpx.HTTPError:
            pass  # The benchmark has closed the stream.

    referees = {saved["name"]: saved["referee"] for saved in call("catalogue", key=key)["saved"]}
    seats = {name: call("seats", seat=referee) for name, referee in referees.items()}
    long = seats.pop("long.json")["here"]
    others = [one["here"] for one in seats.values()]
    turns = cycle(others)
    with (
        ExitStack() as streams,
        httpx.Client(base_url=http.base_url, trust_env=False, timeout=None, limits=httpx.Limits()) as watchers,
    ):
        for seat in (long, *others):
            stream = streams.enter_context(watchers.stream("POST", "v1/watch", json={"seat": seat}))
            threading.Thread(target=drain, args=(stream.iter_lines(),), daemon=True).start()
            call("view", seat=seat, drawing=True)
        print(f"{len(referees)} games are watched. The longest has {call('status', seat=long)['count']} actions.")
        report("status", statuses(lambda count: count < 300), "Target: 50")
        before, clock, after = processor_ms(pid), last_page(long), processor_ms(pid)
        print(f"The last page of the long log: {clock:.0f} ms, {after - before:.0f} of processor. Target: 300")
        report("The last page of each other log", [last_page(seat) for seat in others], "Target: 300")
        print(f"Each took {(processor_ms(pid) - after) / len(others):.0f} ms of processor, on average.")
        with ThreadPoolExecutor(1) as pool:
            slow = pool.submit(milliseconds, lambda: call("log", seat=long))
            times = statuses(lambda _: not slow.done())
        report(f"status, during the whole long log ({slow.result() / 1000:.0f} s)", times, "Target: 250")
        for one in list(seats.values())[:BOTS]:
            call("seats", seat=one["referee"], players=dict.fromkeys(one["players"], "bot"))
        turns = cycle(others[BOTS:])
        report(f"status, while bots play {BOTS} games", statuses(lambda count: count < 100), "")


def main() -> None:
    os.environ["KWDSL_CACHE"] = str(FOLDER / "cache")
    short, long = cycle([record(name, None, SHORT) for name in kwdsl.games()]), record("korean-war", "campaign", LONG)
    print(f"Load average: {os.getloadavg()[0]:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as games:
        shutil.copy(long, Path(games, "long.json"))
        for number in range(GAMES - 1):
            shutil.copy(next(short), Path(games, f"{number}.json"))
        command = [*KWDSL, "serve", games, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout and re.search(r"(http://\S+/)#key=(\S+)", server.stdout.readline())
                if not link:
                    raise SystemExit("The server did not start.")
                with httpx.Client(base_url=link[1], trust_env=False, timeout=600) as http:
                    measure(http, link[2], server.pid)
                peak = Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
                print(f"Peak memory: {int(peak) / 1000:.0f} MB. Target: 1,000. Load average: {os.getloadavg()[0]:.1f}")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
