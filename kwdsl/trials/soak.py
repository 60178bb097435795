"""Many games between bots, in search of faults. The same request gives the same report, on any number of cores."""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, count
from pathlib import Path

from kwdsl.api.rulebook import Rulebook, load, rules_of, settings_of
from kwdsl.bots import TRIAL_BOTS
from kwdsl.record.disk import RecordError
from kwdsl.record.game import Game
from kwdsl.referee.rules import one_of
from kwdsl.storage.paths import bundled_variants
from kwdsl.workers import Progress, WorkersLost, spread
from kwdsl_interpreter.results import Model

from . import faults
from .faults import Found, Kind
from .playout import STYLED, Played, Playout
from .shrink import Shrinker

DECISIONS = 20_000
"""How many decisions are played if no amount is asked for."""
LIMIT = 100_000
_THOROUGH, _THOROUGH_EVERY = 24, 11
"""The first 24 games get the slow checks, and then every 11th. That is prime, so that the thorough games do not keep
falling on one variant or scenario."""
_STEPS_BACK = 200
"""How far before its fault a record may end, if the positions after that cannot be shown."""


class Finding(Model):
    kind: Kind
    message: str
    file: str
    line: int
    games: int
    """How many games met this fault. The fields below describe the one that met it in the fewest actions."""
    seed: int
    variant: str
    scenario: str
    options: dict[str, str | bool]
    players: dict[str, str]
    record: str | None
    """The saved game. Its dice are manual."""
    unsaved: str = ""
    """Why there is no record, if there is none."""
    actions: int = 0
    then: tuple[str, ...] = ()
    """What to play from the record to come to the fault: as a rule one action, and none if it is there already."""


class Report(Model):
    games: int
    decisions: int
    endings: dict[str, int]
    actions: dict[str, int]
    """How often each was taken. Those of the rulebook that never were are there too."""
    findings: tuple[Finding, ...]
    stopped: str
    """Why it ended early, if it did."""


@dataclass(frozen=True)
class _Plan:
    books: dict[str, Rulebook]
    """By the name of the shipped variant. The game as it was given is under the empty name."""
    scenario: str | None
    bots: tuple[str, ...]
    limit: int
    first_seed: int

    def play(self, task: tuple[int, int | None]) -> Played:
        seed, decisions = task
        variant, book = list(self.books.items())[seed % len(self.books)]
        scenario = self.scenario or list(book.scenarios)[seed // len(self.books) % len(book.scenarios)]
        thorough = seed - self.first_seed < _THOROUGH or seed % _THOROUGH_EVERY == 0
        return Playout(book, variant, scenario, self.bots, seed, thorough).played(decisions, self.limit)


def soak(
    game: str | os.PathLike[str],
    variants: Iterable[str | os.PathLike[str]] = (),
    *,
    folder: Path,
    games: int | None = None,
    decisions: int | None = None,
    seed: int = 0,
    scenario: str | None = None,
    shipped: bool = False,
    bots: Sequence[str] = (),
    limit: int = LIMIT,
    jobs: int = 1,
    progress: Progress = lambda *_: None,
) -> Report:
    """Given both `games` and `decisions`, each game has an equal share. Ctrl-C reports on the games so far."""
    given = list(variants)
    books = {"": load(game, given)}
    layers = [layer.name for layer in rules_of(books[""]).sources.layers]
    for name, path in bundled_variants().items() if shipped else ():
        if path.parent.name == layers[0] and name not in layers:
            books[name] = load(game, [*given, path])
    if scenario:
        scenario = settings_of(books[""], scenario, None)["scenario"]
    players = [one_of("bot", name, [STYLED, *TRIAL_BOTS]) for name in bots] or [STYLED] * len(TRIAL_BOTS) + list(
        TRIAL_BOTS
    )
    plan = _Plan(books, scenario, tuple(players), limit, seed)
    endings, worst, met, stopped = Counter[str](), dict[object, Played](), Counter[object](), ""
    actions = Counter({name: 0 for book in books.values() for name in _playable(book)})
    try:
        for played in _games(plan, games, decisions if games else decisions or DECISIONS, seed, jobs):
            actions.update(played.decisions)
            endings[played.ending or ("a fault" if played.flaw else "cut short")] += 1
            if played.flaw:
                met[key := played.flaw.identity] += 1
                worst[key] = min(worst.get(key, played), played, key=lambda one: len(one.steps))
            if games:
                progress("games", endings.total(), games)
            else:
                progress("decisions", actions.total(), decisions or DECISIONS)
    except KeyboardInterrupt:
        stopped = "It was interrupted."
    except WorkersLost as error:
        stopped = str(error)
    findings = list[Finding]()
    for identity, played in worst.items():
        progress("faults shortened", len(findings), len(worst))
        findings.append(_finding(books[played.setting.variant], played, met[identity], folder))
    return Report(
        games=endings.total(),
        decisions=actions.total(),
        endings=dict(endings.most_common()),
        actions=dict(actions.most_common()),
        findings=tuple(findings),
        stopped=stopped,
    )


def _playable(book: Rulebook) -> list[str]:
    """Its actions, less those that are only a pattern for others to be `like`."""
    program = rules_of(book).program
    patterns = {name for block in program.blocks for name in block.names[1:]}
    patterns -= {offer.action for offer in program.offers}
    return [name for name in program.actions if name not in patterns]


def _games(plan: _Plan, games: int | None, decisions: int | None, seed: int, jobs: int) -> Iterator[Played]:
    """In the order of their seeds. A game that was begun with more decisions than were left for it is played again."""
    left, waiting, turn = decisions or 0, dict[int, tuple[Played, int | None]](), seed

    def tasks() -> Iterator[tuple[int, int | None]]:
        for number in range(games) if games else count():
            if games:
                yield seed + number, (decisions + number) // games if decisions else decisions
            elif (most := left - sum(len(played.decisions) for played, _ in waiting.values())) > 0:
                yield seed + number, most
            else:
                return

    for (_, most), played in spread(plan, _Plan.play, tasks(), jobs):
        waiting[played.seed] = played, most
        while turn in waiting and (games or left > 0):
            (played, most), turn = waiting.pop(turn), turn + 1
            if not games and len(played.decisions) >= left and most != left:
                played = plan.play((played.seed, left))
            left -= len(played.decisions) or 1
            yield played


def _finding(book: Rulebook, played: Played, games: int, folder: Path) -> Finding:
    flaw, setting = played.flaw, played.setting
    assert flaw is not None
    saved: dict[str, object] = {"record": None, "unsaved": "The game cannot be started and shown."}
    with suppress(Found), faults.watching():
        game = Game.new(book, setting.scenario, options=setting.options, dice="manual")
        shrinker = Shrinker(game.state, played.steps, flaw)
        shrinker.shrink()
        flaw, texts = shrinker.flaw, [step.text for step in shrinker.steps]
        latest = deque(accumulate(texts[:-1], Game.do, initial=game), maxlen=_STEPS_BACK)
        if shown := next(filter(_can_be_shown, reversed(latest)), None):
            saved = _saved(shown, folder, f"{flaw.kind.replace('_', '-')}-{played.seed}")
            saved |= {"actions": len(shown.actions), "then": texts[len(shown.actions) :]}
    return Finding.model_validate(flaw._asdict() | setting._asdict() | saved | {"games": games, "seed": played.seed})


def _can_be_shown(game: Game) -> bool:
    with suppress(Found), faults.watching():
        faults.check_views(game.state)
        return True
    return False


def _saved(game: Game, folder: Path, stem: str) -> dict[str, object]:
    paths = (folder / (f"{stem}.json" if number == 1 else f"{stem}-{number}.json") for number in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        game.save(path := next(path for path in paths if not os.path.lexists(path)))
    except OSError as error:
        return {"record": None, "unsaved": f"{folder}: This folder cannot be made: {error.strerror}."}
    except RecordError as error:
        return {"record": None, "unsaved": str(error)}
    return {"record": str(path)}
