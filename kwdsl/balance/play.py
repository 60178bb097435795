"""One game between bots. Its result depends on the job, the arm and the game's number, and on nothing else."""

import pickle
import threading
import time
import zlib
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Literal, NamedTuple

from kwdsl.api.action import Action
from kwdsl.api.state import State, turn_of
from kwdsl.bots import BOTS, STRENGTHS, doctrine_action
from kwdsl.bots.own import BotFailed
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import IllegalAction, UsageError
from kwdsl.referee.guessing.figures import with_figures
from kwdsl.referee.guessing.sightings import NO_MEMORIES, first_sight, remembered
from kwdsl.referee.turn import Turn
from kwdsl.storage.paths import code_digest
from kwdsl_interpreter.results import Model

from .job import Job
from .probe import Probe


class Task(NamedTuple):
    game: int
    """Counted from 1. The same number in each arm makes a pair."""
    arm: int


class Result(Model):
    game: int
    arm: int
    status: Literal["finished", "fault", "unending"]
    winner: str | None
    rule: str | None
    """The one that ended it."""
    actions: int
    """The sides' own, without rolls and draws."""
    turn: int | None
    rules: dict[int, int]
    """By index in the rulebook's `rules`."""
    fights: dict[str, int]
    """By hex."""
    problem: str = ""
    script: tuple[str, ...] = ()
    """After a fault, every action and die before it."""
    attempted: str = ""
    """The action that met the fault, unless a bot met it while choosing."""
    sharers: tuple[str, ...] = ()
    """The sides that won together, if there was no one `winner`."""
    failed_bot: str = ""
    """The side whose own bot caused the fault. That says nothing of the rules, so it stops the job and is not kept."""
    margin: float | None = None
    """The job's, at the end."""

    @property
    def winners(self) -> tuple[str, ...]:
        return (self.winner,) if self.winner else self.sharers

    @property
    def task(self) -> Task:
        return Task(self.game, self.arm)


class Batch(NamedTuple):
    results: list[Result]
    seconds: float


class _Playing:
    def __init__(self, job: Job, task: Task) -> None:
        arm = job.arms[task.arm]
        self.job, self.task, self.game = job, task, Probe(arm.book, job.scenario, arm.options)
        self.script: list[str] = []
        self.actions, self.attempted = 0, ""
        self.streams: dict[str, Random] = {}
        self.bots = {**BOTS, **{name: bot.loaded() for name, bot in job.own_bots.items()}}
        self.memories = NO_MEMORIES

    def _stream(self, actor: str) -> Random:
        """One for each side and each named die, afresh each turn, so that a pair shares its luck after it parts."""
        user = f"die/{self.game.die}" if actor == "chance" else f"side/{actor}"
        key = f"{self.job.seed}/{self.task.game}/{self.game.game_turn}/{user}"
        if key not in self.streams:
            self.streams[key] = Random(key)
        return self.streams[key]

    def _state_for(self, actor: str) -> State:
        """The game under the figures that this side plays by."""
        if figures := self.job.figures.get(self.task, {}).get(actor):
            turn = turn_of(self.game.state)
            return State(Turn(with_figures(turn.rules, *figures), turn.position))
        return self.game.state

    def _choice(self, actor: str) -> Action:
        state, random = self._state_for(actor), self._stream(actor)
        if actor == "chance":
            return state.sample(random)
        if (name := self.job.bots[actor]) in STRENGTHS:
            return doctrine_action(state, random, STRENGTHS[name], self.memories)
        return self.bots[name](state, random)

    def _act(self, actor: str) -> None:
        action = self._choice(actor)
        self.attempted = action.text
        happenings = self.game.take(action)
        self.memories = remembered(self.memories, happenings, turn_of(self.game.state))
        self.script.append(action.text)
        self.actions += actor != "chance"
        self.attempted = ""

    def play_out(self) -> Result:
        try:
            if not STRENGTHS.keys().isdisjoint(self.job.bots.values()):
                self.memories = first_sight(turn_of(self.game.state))
            while (actor := self.game.state.actor) and len(self.script) < self.job.max_actions:
                self._act(actor)
            margin = self.job.margin.at(self.game.state) if self.job.margin and not actor else None
        except BotFailed as error:
            return self._result("fault", str(error)).model_copy(update={"failed_bot": actor})
        except (RulebookError, IllegalAction, UsageError) as error:
            return self._result("fault", str(error))
        except MemoryError:  # It says nothing of this game, so it must not be kept as its result.
            raise
        except Exception as error:
            return self._result("fault", f"kwdsl itself failed: {type(error).__name__}: {error}")
        if actor:
            where = " > ".join(self.game.state.phase) or "play"
            return self._result("unending", f"Still in {where} after {self.job.max_actions:,} actions and dice.")
        return self._result("finished").model_copy(update={"margin": margin})

    def _result(self, status: Literal["finished", "fault", "unending"], problem: str = "") -> Result:
        outcome = self.game.state.outcome
        return Result(
            game=self.task.game,
            arm=self.task.arm,
            status=status,
            winner=outcome.winner if outcome else None,
            sharers=outcome.winners if outcome and not outcome.winner else (),
            rule=outcome.rule.label if outcome else None,
            actions=self.actions,
            turn=self.game.game_turn,
            rules=dict(sorted(self.game.rules.items())),
            fights=dict(sorted(self.game.fights.items())),
            problem=problem,
            script=tuple(self.script) if status == "fault" else (),
            attempted=self.attempted,
        )


def play(job: Job, task: Task) -> Result:
    return _Playing(job, task).play_out()


def packed(job: Job) -> bytes:
    """A job with its rules' text, so that a worker needs no files."""
    return zlib.compress(pickle.dumps(job))


@lru_cache(maxsize=4)
def _unpacked(data: bytes) -> Job:
    job: Job = pickle.loads(zlib.decompress(data))
    return job


_alone = threading.Lock()
"""A worker's threads would share a probe's caches, and gain nothing by running at once."""


def play_batch(code: str, job: bytes, tasks: Sequence[Task]) -> Batch:
    """What a worker runs. `code` is the sender's `code_digest`."""
    if code != code_digest():
        raise UsageError("A worker has another version of kwdsl, so its games could differ. Install the same one.")
    with _alone:
        unpacked, start = _unpacked(job), time.monotonic()
        results = []
        for task in tasks:
            results.append(play(unpacked, task))
            if results[-1].failed_bot:
                break
        return Batch(results, time.monotonic() - start)
