"""One game between bots. Its result depends on the job, the arm and the game's number, and on nothing else."""

import pickle
import threading
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Literal, NamedTuple

from ..analysis.bots import BOTS
from ..api.book import settings_of
from ..api.errors import IllegalAction, UsageError
from ..api.runtime import Runtime
from ..api.state import Action, State
from ..compiler.diagnostics import RulebookError
from ..interpreter.decisions import Deed, awaited
from ..interpreter.expressions import NO_RULE
from ..interpreter.instructions import Chance
from ..interpreter.machine import Machine
from ..interpreter.models import Model
from ..interpreter.position import Position
from ..interpreter.types import NUMBER
from .fighting import fought_over
from .job import Job, code_digest
from .noting import Noting

TURN = "turn"
"""The track, if a game has it, by which its length is also given."""


class Task(NamedTuple):
    game: int
    """Counted from 1. The same number in each arm makes a pair."""
    arm: int


class Result(Model):
    game: int
    arm: int
    status: Literal["finished", "fault", "unending"]
    winner: str | None
    rule: int | None
    """The one that ended it."""
    actions: int
    """The sides' own, without rolls and draws."""
    turn: int | None
    rules: dict[int, int]
    fights: dict[int, int]
    """By hex."""
    problem: str = ""
    script: tuple[str, ...] = ()
    """After a fault, every action and die before it."""
    attempted: str = ""
    """The action that met the fault, unless a bot met it while choosing."""

    @property
    def task(self) -> Task:
        return Task(self.game, self.arm)


class Batch(NamedTuple):
    results: list[Result]
    seconds: float


class _Playing:
    def __init__(self, job: Job, task: Task) -> None:
        self.job, self.task, self.arm = job, task, job.arms[task.arm]
        self.runtime = self.arm.book._runtime
        self.noting = _noting(self.runtime)
        self.passed: list[Position] = []
        self.machine = Machine(
            self.noting, observer=lambda happening: self.passed.append(happening.before), scout=self.noting.fast
        )
        self.rules, self.fights = Counter[int](), Counter[int]()
        self.script: list[str] = []
        self.actions, self.attempted = 0, ""
        self.streams: dict[str, Random] = {}
        self.noting.noted = set()
        self._arrive(self.machine.start(settings_of(self.arm.book, job.scenario, self.arm.options)))

    def _arrive(self, position: Position) -> None:
        self.state = State(self.runtime, position)
        self.rules.update(self.noting.noted - {NO_RULE})

    @property
    def turn(self) -> int | None:
        track = self.runtime.program.attributes.get(TURN)
        if track is None or track.column is None or track.type != NUMBER:
            return None
        found = self.state._position.facts[track.column]
        return None if found is None else int(found)

    def _stream(self, actor: str) -> Random:
        """One for each side and each named die, afresh each turn, so that a pair shares its luck after it parts."""
        position, program = self.state._position, self.runtime.program
        asked = awaited(program, position)
        user = f"die/{asked.into.owner}/{asked.into.key}" if isinstance(asked, Chance) else f"side/{actor}"
        key = f"{self.job.seed}/{self.task.game}/{self.turn}/{user}"
        if key not in self.streams:
            self.streams[key] = Random(key)
        return self.streams[key]

    def _take(self, actor: str, action: Action) -> None:
        before = self.state._position
        self.attempted, self.noting.noted = action.text, set()
        self.passed.clear()
        with self.runtime.running():
            answer = self.state._answer(action.text)
            after = self.machine.answer(before, answer)
            if isinstance(answer, Deed):
                self.noting.note_terms(before, answer)
                self.fights.update(fought_over(self.runtime.program, before, actor, answer, [*self.passed, after]))
        self._arrive(after)
        self.script.append(action.text)
        self.actions += actor != "chance"
        self.attempted = ""

    def play_out(self) -> Result:
        try:
            while (actor := self.state.actor) and len(self.script) < self.job.max_actions:
                choose = State.sample if actor == "chance" else BOTS[self.job.bots[actor]]
                self._take(actor, choose(self.state, self._stream(actor)))
        except (RulebookError, IllegalAction, UsageError) as error:
            return self._result("fault", str(error))
        except MemoryError:  # It says nothing of this game, so it must not be kept as its result.
            raise
        except Exception as error:
            return self._result("fault", f"kwdsl itself failed: {type(error).__name__}: {error}")
        if actor:
            where = " > ".join(self.state.phase) or "play"
            return self._result("unending", f"Still in {where} after {self.job.max_actions:,} actions and dice.")
        return self._result("finished")

    def _result(self, status: Literal["finished", "fault", "unending"], problem: str = "") -> Result:
        ending = self.state._position.ending
        return Result(
            game=self.task.game,
            arm=self.task.arm,
            status=status,
            winner=ending.winner if ending else None,
            rule=ending.rule if ending else None,
            actions=self.actions,
            turn=self.turn,
            rules=dict(sorted(self.rules.items())),
            fights=dict(sorted(self.fights.items())),
            problem=problem,
            script=tuple(self.script) if status == "fault" else (),
            attempted=self.attempted,
        )


@lru_cache(maxsize=4)
def _noting(runtime: Runtime) -> Noting:
    return Noting(runtime.engine.fast)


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
"""A worker's threads would share one `Noting`, and gain nothing by running at once."""


def play_batch(code: str, job: bytes, tasks: Sequence[Task]) -> Batch:
    """What a worker runs. `code` is the sender's `code_digest`."""
    if code != code_digest():
        raise UsageError("A worker has another version of kwdsl, so its games could differ. Install the same one.")
    with _alone:
        unpacked, start = _unpacked(job), time.monotonic()
        return Batch([play(unpacked, task) for task in tasks], time.monotonic() - start)
