"""Reach and supply on a made-up field, beside a search in plain Python; and on a field ten times as large.

python benchmarks/searches.py

Each question is asked just after a Blue move, so that Red's zones and fills are never left over from the last one.
Both programs keep their tables of the map, and their answers are compared. The large field repeats the small one.
"""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush
from pathlib import Path
from random import Random
from typing import Any

from timing import side_by_side

import kwdsl
from kwdsl.api.state import turn_of

COLUMNS, ROWS, UNITS, POSITIONS, POINTS = 44, 75, 40, 150, 12
COSTS = {"clear": 1, "rough": 2, "mountain": 3}
QUESTIONS = {"reach": "reach of march(R0)", "zone": "zone(blue)", "supply": "supplied(red)"}


def written(folder: Path, copies: int) -> Path:
    hexes, hexsides, units = ["hex,terrain"], ["hex_a,hex_b,features"], ["id,side,start"]
    for copy in range(copies):
        random = Random(1)
        labels = [f"{copy * COLUMNS + x + 1:03}{y + 1:03}" for x in range(COLUMNS) for y in range(ROWS)]
        terrains = random.choices([*COSTS, "lake"], (55, 25, 12, 8), k=len(labels))
        hexes += [f"{label},{terrain}" for label, terrain in zip(labels, terrains, strict=True)]
        crossings = (n for n in range(len(labels)) if (n + 1) % ROWS and random.random() < 0.15)
        hexsides += [f"{labels[n]},{labels[n + 1]},river" for n in crossings]
        land = [label for label, terrain in zip(labels, terrains, strict=True) if terrain != "lake"]
        starts = [land[len(land) // 2 + ROWS // 2], *random.sample(land, 2 * UNITS - 1)]
        for n, start in enumerate(starts):
            side = ("red", "blue")[n // UNITS]
            units.append(f"{side[0].upper()}{copy * UNITS + n % UNITS},{side},{start}")
    folder.mkdir()
    for name, lines in (("hexes", hexes), ("hexsides", hexsides), ("units", units)):
        (folder / f"{name}.csv").write_text("\n".join(lines))
    shutil.copy(Path(__file__).with_name("field.kw"), folder / "game.kw")
    return folder


class Field:
    def __init__(self, folder: Path) -> None:
        state, random = kwdsl.load(folder).start(), Random(1)
        self.rules, self.positions = turn_of(state).rules, list[Any]()
        while len(self.positions) < POSITIONS:
            state = state.apply(state.sample(random))
            self.positions.append(turn_of(state).position)

    def answers(self, question: str) -> list[Any]:
        expr, fast = self.rules.question(QUESTIONS[question]), self.rules.engine.fast
        return [fast.value(expr, position, {}) for position in self.positions]


class ByHand:
    def __init__(self, field: Field) -> None:
        program = field.rules.program
        board, terrain = program.board, program.attributes["hex.terrain"].values
        self.around, self.places = board.neighbours, [position.facts[0] for position in field.positions]
        self.steps = [
            [(to, COSTS[terrain[to]] + board.between("river", here, to)) for to in around if terrain[to] != "lake"]
            for here, around in enumerate(self.around)
        ]
        self.lakes = {here for here, one in enumerate(terrain) if one == "lake"}
        self.sources = {here for here, label in enumerate(board.labels) if label.endswith("001")}

    def enemy(self, places: tuple[int, ...]) -> tuple[set[int], set[int]]:
        held = set(places[UNITS:])
        return held, {to for here in held for to in self.around[here]}

    def reach(self, places: tuple[int, ...]) -> set[int]:
        (held, zone), start = self.enemy(places), places[0]
        best, queue = {start: 0}, [(0, start)]
        while queue:
            spent, here = heappop(queue)
            if spent > best[here] or (here in zone and here != start):
                continue
            for to, cost in self.steps[here]:
                if to not in held and spent + cost < best.get(to, POINTS + 1):
                    best[to] = spent + cost
                    heappush(queue, (spent + cost, to))
        return best.keys() - {start}

    def supply(self, places: tuple[int, ...]) -> set[int]:
        barred = self.lakes.union(*self.enemy(places))
        found, frontier = set(self.sources), list(self.sources)
        while frontier:
            if (to := frontier.pop()) not in barred:
                for here in self.around[to]:
                    if here not in found:
                        found.add(here)
                        frontier.append(here)
        return {unit for unit in range(UNITS) if places[unit] in found}

    def answers(self, search: Callable[[tuple[int, ...]], set[int]]) -> list[set[int]]:
        return [search(places) for places in self.places]


def field(copies: int) -> Field:
    with tempfile.TemporaryDirectory() as folder:
        return Field(written(Path(folder, "field"), copies))


def main() -> None:
    small = field(1)
    hand, each = ByHand(small), 1000 / POSITIONS
    for name, search in (("reach", hand.reach), ("supply", hand.supply)):
        assert small.answers(name) == hand.answers(search)
        own, other, ratio = side_by_side(partial(small.answers, name), partial(hand.answers, search))
        print(f"{name:7} {own * each:5.2f} ms, in plain Python {other * each:5.2f} ms: {ratio:.2f}x")
    large = field(10)
    for name in QUESTIONS:
        big, own, ratio = side_by_side(partial(large.answers, name), partial(small.answers, name), 5)
        print(f"{name:7} {own * each:5.2f} ms, on ten times the field {big * each:5.2f} ms: {ratio:.1f}x")


if __name__ == "__main__":
    main()
