"""A game in progress, with everything that has happened in it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from random import SystemRandom
from typing import Literal

from kwdsl.api.rulebook import Rulebook, settings_of
from kwdsl.api.state import REFEREE, Action, State
from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import Runtime
from kwdsl_interpreter.actions.decisions import LegalAction
from kwdsl_interpreter.explain.history import History
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.machine import Happening, Machine
from kwdsl_interpreter.position import Position
from kwdsl_interpreter.results import LogEntry
from kwdsl_interpreter.visibility import Visibility

from . import disk, log, rules
from .format import Damaged, Entry, Head, Part, Record, dumped, last_good, parsed, rules_check
from .timeline import Terms, Timeline, Unplayable


class UndoRefused(Exception):
    """There is nothing to take back, or it would take back a die or a secret."""


class ForceNeeded(UndoRefused):
    """A die or a secret is in the way."""


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """Immutable: `do` and `undo` return a new game. Start one with `new` or `open`."""

    book: Rulebook
    state: State
    _line: Timeline
    _parts: tuple[Part, ...]
    _undone: tuple[tuple[int, tuple[str, ...]], ...] = ()
    notice: str | None = None
    """Set by `open` if the record's rules differ from the installed ones."""
    _files: set[bytes] = field(default_factory=set, init=False)
    """Hashes of files known to hold this very game."""

    @classmethod
    def new(
        cls,
        book: Rulebook,
        scenario: str | None = None,
        seed: int | None = None,
        *,
        options: Mapping[str, str | bool] | None = None,
        dice: Literal["auto", "manual"] = "auto",
    ) -> Game:
        """Without a seed, dice come from the system as they are rolled. Manual dice are typed, as `roll 4`."""
        if not isinstance(book, Rulebook):
            raise UsageError("A game starts from a rulebook, which `kwdsl.load` gives.")
        if dice not in ("auto", "manual") or not isinstance(seed, int | None) or isinstance(seed, bool):
            raise UsageError('`dice` is "auto" or "manual", and `seed` is a whole number or None.')
        line = Timeline.replayed(Terms(book._runtime, settings_of(book, scenario, options), dice, seed), ())
        return cls(book, line.state(0), line, rules.parts_of(book._runtime.sources))._rolled()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Game:
        """The game in a record, under the rules that it holds. Raises `RecordError`."""
        raw = disk.read(path)
        record = parsed(raw, path)
        try:
            sources, notice = rules.held(record)
            game = cls._replayed(record, Rulebook(Runtime.of(sources)), f"{path}: ")
        except (RulebookError, UsageError) as error:
            raise Damaged(f"{path}: The rules that this record holds cannot be used.\n{error}") from None
        if game.dice == "auto" and game.state.actor == "chance":
            raise Damaged(f"{path}: A die is missing from the end. {last_good(record.actions)}".strip(), record)
        game._line.keep()
        game = replace(game, notice=notice)
        game._files.add(hashlib.sha256(raw).digest())
        return game

    def under(self, book: Rulebook) -> Game:
        """The same game replayed under other rules. Raises `RecordError` at the first action that they refuse."""
        return self._replayed(self._record(), book, parts=rules.parts_of(book._runtime.sources))._rolled()

    @classmethod
    def _replayed(cls, record: Record, book: Rulebook, where: str = "", parts: tuple[Part, ...] = ()) -> Game:
        """`parts` are given if the rules are not the record's own. The dice then stand, whatever the seed gives."""
        head, actions, undone = record.head, list[str](), []
        for entry in record.entries:
            if isinstance(entry, str):
                actions.append(entry)
            else:
                undone.append((len(actions), entry))
        settings, seeded_from = settings_of(book, head.scenario, head.options), min(head.seeded_from, len(actions))
        terms = Terms(book._runtime, settings, head.dice, head.seed, 0 if parts else seeded_from)
        try:
            line = Timeline.replayed(terms, actions, any_dice=bool(parts))
        except Unplayable as fault:
            summary = f"{where}{fault.cause} {last_good(actions[: fault.count])}".strip()
            raise Damaged(f"{summary}\n{fault.detail}".strip(), record.first(fault.count)) from None
        return cls(book, line.state(len(line)), line, parts or tuple(head.rulebook), tuple(undone))

    def save(self, path: str | os.PathLike[str], *, over: Game | bool = True) -> None:
        """Writes the record whole or not at all. It holds every secret, and the seed if there is one.

        A file that is there is replaced if `over` is true, or is the game that it holds. Otherwise: `RecordError`.
        """
        raw = dumped(self._record())
        disk.write(path, raw, over=(lambda found: over._is_in(found, path)) if isinstance(over, Game) else bool(over))
        self._files.add(hashlib.sha256(raw).digest())
        self._line.keep()

    def _is_in(self, raw: bytes, path: disk.Where) -> bool:
        return hashlib.sha256(raw).digest() in self._files or parsed(raw, path) == self._record()

    def _record(self) -> Record:
        entries: list[Entry] = list(self._line.texts)
        for at, texts in reversed(self._undone):
            entries.insert(at, texts)
        files = rules.files_of(self.book._runtime.sources)
        head = Head(
            scenario=self.scenario,
            options=dict(self.options),
            dice=self.dice,
            seed=self.seed,
            seeded_from=self._line.terms.seeded_from,
            rulebook=list(self._parts),
            rules_check=rules_check(files),
        )
        return Record(head, tuple(entries), files)

    @property
    def scenario(self) -> str:
        return str(self._line.terms.settings["scenario"])

    @property
    def options(self) -> Mapping[str, str | bool]:
        return {name: value for name, value in self._line.terms.settings.items() if name != "scenario"}

    @property
    def seed(self) -> int | None:
        return self._line.terms.seed

    @property
    def dice(self) -> Literal["auto", "manual"]:
        return self._line.terms.dice

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """Every action and die so far. `at=N` means the position after the first N."""
        return tuple(self._line.texts.tolist())

    def at(self, count: int) -> State:
        """The position after so many actions. A negative count goes back from the present."""
        index = self._index(count)
        return self.state if index == len(self._line) else self._line.state(index)

    def viewer(self, at: int | None = None) -> str:
        """Who is answered by default: the side to act or that called for the die; at the end, "referee"."""
        actors = (self.at(index).actor for index in range(len(self._line) if at is None else self._index(at), -1, -1))
        return next((actor for actor in actors if actor != "chance"), None) or REFEREE

    def do(self, action: Action | str) -> Game:
        """The game after an action and any dice that follow it. Raises `IllegalAction`."""
        return self._done(str(action))._rolled()

    def undo(self, *, force: bool = False) -> Game:
        """Takes back the last action, with the dice that followed it. A forced undo stays in the log."""
        count = len(self._line) - 1
        while count >= 0 and self.dice == "auto" and self.at(count).actor == "chance":
            count -= 1
        if count < 0:
            raise UndoRefused("There is no action to take back.")
        undone = tuple((min(at, count), self.actions[count:at] + texts) for at, texts in self._undone)
        if obstacle := self._learnt(count):
            if not force:
                raise ForceNeeded(f"`{self.actions[count]}` {obstacle}, so it can be taken back only by force.")
            undone += ((count, self.actions[count:]),)
        return replace(self, state=self.at(count), _line=self._line.first(count), _undone=undone)

    def why(self, question: Action | str, at: int | None = None, side: str | None = None) -> Explanation:
        """As `State.why`, of any position. It also explains values fixed earlier, such as a battle's result."""
        index = len(self._line) if at is None else self._index(at)
        history = History(lru_cache(None)(self._happenings), index)
        return self.at(index)._why(str(question), side or self.viewer(index), history)

    def log(self, side: str | None = None, *, since: int = 0) -> list[LogEntry]:
        """What each action after the first `since` was and led to, as `side` may know it."""
        viewer = self.state._viewer(side or self.viewer())
        entries = list[LogEntry]()
        for index in range(self._index(since), len(self._line) + 1):
            with self.book._runtime.running():
                for texts in (texts for at, texts in self._undone if at == index):
                    entries += log.undone_entries(self.at(index), texts, index, viewer)
                if index < len(self._line):
                    entries.append(log.entry(self.at(index), self._line.texts[index], index + 1, viewer))
        return entries

    def __repr__(self) -> str:
        return f"<Game {self.book.title}, {self.scenario}, {len(self._line)} actions>"

    def _index(self, count: int) -> int:
        length = len(self._line)
        if not -length <= count <= length:
            raise UsageError(f"There is no position {count}: the game has {length} actions.")
        return count if count >= 0 else length + count

    def _done(self, text: str) -> Game:
        """What is played is the text as it is recorded, so that a replay and a checkpoint cannot differ."""
        state, runtime = self.state, self.book._runtime
        with runtime.running():
            answer = state._answer(text)
            words = (
                runtime.engine.words_for(state._position, state.actor, answer)
                if isinstance(answer, LegalAction)
                else state._words(None)
            )
            recorded = state._action(answer, words).text
            answer = answer if recorded == text else state._answer(recorded)
            after = State(runtime, runtime.engine.machine.answer(state._position, answer))
        return replace(self, state=after, _line=self._line.then(recorded, after))

    def _rolled(self) -> Game:
        game = self
        while game.dice == "auto" and game.state.actor == "chance":
            seeded = game._line.terms.seeded(game.state, game._line.rolls)
            game = game._done(seeded or game.state.sample(SystemRandom()).text)
        return game

    def _learnt(self, count: int) -> str:
        """What the side that made an action has learnt since, if anything."""
        before = self.at(count)
        if any(self.at(index).actor == "chance" for index in range(count, len(self._line))):
            return "is a roll of the dice" if before.actor == "chance" else "led to a roll of the dice"
        fast = self.book._runtime.engine.fast

        def secrets(position: Position) -> set[tuple[int | None, str]]:
            return {
                (piece, name)
                for piece, names in Visibility.of(fast, position, before.actor).hidden.items()
                for name in names
            }

        hidden = secrets(before._position)
        is_revealed = bool(hidden) and any(hidden - secrets(step.after) for step in self._happenings(count + 1))
        return "revealed a secret" if is_revealed else ""

    def _happenings(self, number: int) -> list[Happening]:
        """What happened in the action of that number, or for 0 in setting up."""
        found: list[Happening] = []
        machine = Machine(self.book._runtime.engine.fast, observer=found.append)
        if number:
            state = self.at(number - 1)
            machine.answer(state._position, state._answer(self._line.texts[number - 1]))
        else:
            machine.start({"scenario": self.scenario, **self.options})
        return found
