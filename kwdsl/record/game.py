"""A game in progress, with everything that has happened in it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random, SystemRandom
from typing import Literal

from ..api.book import Rulebook, settings_of
from ..api.errors import IllegalAction, UsageError
from ..api.runtime import Runtime
from ..api.state import REFEREE, Action, State
from ..compiler.diagnostics import RulebookError
from ..interpreter.decisions import Deed, Luck
from ..interpreter.effects import effects, is_secret, words_across
from ..interpreter.explain.history import History
from ..interpreter.explain.reasons import Explanation
from ..interpreter.instructions import Chance
from ..interpreter.machine import Happening, Machine
from ..interpreter.models import LogEntry
from ..interpreter.notation import verb_of
from ..interpreter.position import Position
from ..interpreter.secrets import Veil
from .file import FORMAT, VERSION, Record, RecordError, StoredLayer, Undone, read_record, write_record


class UndoRefused(Exception):
    """There is nothing to take back, or it would take back a die or a secret."""


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """Immutable: `do` and `undo` return a new game. Start one with `new` or `open`."""

    book: Rulebook
    scenario: str
    options: Mapping[str, str | bool]
    seed: int | None
    dice: Literal["auto", "manual"]
    actions: tuple[str, ...]
    """Every action and die so far. `at=N` means the position after the first N."""
    _states: tuple[State, ...]
    _undone: tuple[tuple[int, tuple[str, ...]], ...] = ()
    notice: str | None = field(default=None)
    """Set by `open` if the record's rules differ from the installed ones."""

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
        if dice not in ("auto", "manual") or not isinstance(seed, int | None):
            raise UsageError('`dice` is "auto" or "manual", and `seed` is a whole number or None.')
        return cls._started(book, scenario, options, seed, dice)._rolled()

    @classmethod
    def _started(
        cls,
        book: Rulebook,
        scenario: str | None,
        options: Mapping[str, str | bool] | None,
        seed: int | None,
        dice: Literal["auto", "manual"],
    ) -> Game:
        settings = settings_of(book, scenario, options)
        name = settings.pop("scenario")
        return cls(book, name, settings, seed, dice, (), (book.start(name, settings),))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Game:
        """Replays a record under the rules that it holds. Raises `RecordError`."""
        record = read_record(path)
        try:
            sources, notice = record.sources()
            game = cls._started(
                Rulebook(Runtime.of(sources)), record.scenario, record.options, record.seed, record.dice
            )
        except (RulebookError, UsageError) as error:
            raise RecordError(f"{path}: The rules that this record holds cannot be used.\n{error}") from None
        return game._replayed(record, f"{path}: ", notice)

    def under(self, book: Rulebook) -> Game:
        """The same game replayed under other rules. Raises `RecordError` at the first action that they refuse."""
        return (
            self._started(book, self.scenario, self.options, self.seed, self.dice)._replayed(self._record())._rolled()
        )

    def _replayed(self, record: Record, where: str = "", notice: str | None = None) -> Game:
        actions, states, undone = list[str](), [self.state], []
        for entry in record.actions:
            try:
                state = states[-1]
                for text in entry.undone if isinstance(entry, Undone) else (entry,):
                    state = state.apply(text)
            except (IllegalAction, RulebookError) as error:
                good = f"The last good one is {len(actions)}, `{actions[-1]}`." if actions else ""
                raise RecordError(f"{where}Action {len(actions) + 1} cannot be replayed. {good}\n{error}") from None
            if isinstance(entry, Undone):
                undone.append((len(actions), tuple(entry.undone)))
            else:
                actions.append(entry)
                states.append(state)
        return replace(self, actions=tuple(actions), _states=tuple(states), _undone=tuple(undone), notice=notice)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes atomically. The file holds every secret, and the seed if there is one."""
        write_record(self._record(), path)

    def _record(self) -> Record:
        entries: list[str | Undone] = list(self.actions)
        for at, texts in reversed(self._undone):
            entries.insert(at, Undone(undone=list(texts)))
        sources = self.book._runtime.sources
        return Record(
            format=FORMAT,  # type: ignore[arg-type]
            version=VERSION,  # type: ignore[arg-type]
            scenario=self.scenario,
            options=dict(self.options),
            dice=self.dice,
            seed=self.seed,
            actions=entries,
            rulebook=[StoredLayer(name=layer.name, files=layer.files) for layer in sources.layers],
            common=sources.common.files,
        )

    @property
    def state(self) -> State:
        return self._states[-1]

    def at(self, count: int) -> State:
        """The position after so many actions. A negative count goes back from the present."""
        return self._states[self._index(count)]

    def viewer(self, at: int | None = None) -> str:
        """Who is answered by default: the side to act or that called for the die; at the end, "referee"."""
        actors = (state.actor for state in self._states[-1 if at is None else self._index(at) :: -1])
        return next((actor for actor in actors if actor != "chance"), None) or REFEREE

    def do(self, action: Action | str) -> Game:
        """The game after an action and any dice that follow it. Raises `IllegalAction`."""
        return self._done(str(action))._rolled()

    def undo(self, *, force: bool = False) -> Game:
        """Takes back the last action, with the dice that followed it. A forced undo stays in the log."""
        count = len(self.actions) - 1
        while count >= 0 and self.dice == "auto" and self._states[count].actor == "chance":
            count -= 1
        if count < 0:
            raise UndoRefused("There is no action to take back.")
        undone = tuple((min(at, count), self.actions[count:at] + texts) for at, texts in self._undone)
        if obstacle := self._learnt(count):
            if not force:
                raise UndoRefused(f"`{self.actions[count]}` {obstacle}, so it can be taken back only by force.")
            undone += ((count, self.actions[count:]),)
        return replace(self, actions=self.actions[:count], _states=self._states[: count + 1], _undone=undone)

    def why(self, question: Action | str, at: int | None = None, side: str | None = None) -> Explanation:
        """As `State.why`, of any position. It also explains values fixed earlier, such as a battle's result."""
        index = len(self.actions) if at is None else self._index(at)
        state = self._states[index]
        return state._why(str(question), side or self.viewer(index), History(lru_cache(None)(self._happenings), index))

    def log(self, side: str | None = None, *, since: int = 0) -> list[LogEntry]:
        """What each action after the first `since` was and led to, as `side` may know it."""
        viewer = self.state._viewer(side or self.viewer())
        entries = []
        with self.book._runtime.running():
            for index in range(self._index(since), len(self.actions) + 1):
                for texts in (texts for at, texts in self._undone if at == index):
                    state = self._states[index]
                    for text in texts:
                        entries.append(self._entry(state, text, index, viewer).model_copy(update={"undone": True}))
                        state = state.apply(text)
                if index < len(self.actions):
                    entries.append(self._entry(self._states[index], self.actions[index], index + 1, viewer))
        return entries

    def __repr__(self) -> str:
        return f"<Game {self.book.title}, {self.scenario}, {len(self.actions)} actions>"

    def _index(self, count: int) -> int:
        if not -len(self.actions) <= count <= len(self.actions):
            raise UsageError(f"There is no position {count}: the game has {len(self.actions)} actions.")
        return count if count >= 0 else len(self.actions) + count

    def _done(self, text: str) -> Game:
        state, runtime = self.state, self.book._runtime
        with runtime.running():
            answer = state._answer(text)
            words = (
                runtime.engine.words_for(state._position, state.actor, answer)
                if isinstance(answer, Deed)
                else state._words(None)
            )
            after = State(runtime, runtime.engine.machine.answer(state._position, answer))
            return replace(
                self, actions=(*self.actions, state._action(answer, words).text), _states=(*self._states, after)
            )

    def _rolled(self) -> Game:
        """The nth die of a seeded game is the same whatever was played before it."""
        game = self
        while game.dice == "auto" and game.state.actor == "chance":
            rolls = sum(text.startswith(("roll ", "draw ")) for text in game.actions)
            game = game._done(
                game.state.sample(SystemRandom() if game.seed is None else Random(f"{game.seed}/{rolls}")).text
            )
        return game

    def _learnt(self, count: int) -> str:
        """What the side that made an action has learnt since, if anything."""
        before = self._states[count]
        if any(state.actor == "chance" for state in self._states[count:-1]):
            return "is a roll of the dice" if before.actor == "chance" else "led to a roll of the dice"
        fast = self.book._runtime.engine.fast

        def secrets(position: Position) -> set[tuple[int | None, str]]:
            return {
                (piece, name) for piece, names in Veil.of(fast, position, before.actor).hidden.items() for name in names
            }

        hidden = secrets(before._position)
        is_revealed = bool(hidden) and any(hidden - secrets(step.after) for step in self._happenings(count + 1))
        return "revealed a secret" if is_revealed else ""

    def _happenings(self, number: int) -> list[Happening]:
        """What happened in the action of that number, or for 0 in setting up."""
        found: list[Happening] = []
        machine = Machine(self.book._runtime.engine.fast, observer=found.append)
        if number:
            state = self._states[number - 1]
            machine.answer(state._position, state._answer(self.actions[number - 1]))
        else:
            machine.start({"scenario": self.scenario, **self.options})
        return found

    def _entry(self, state: State, text: str, number: int, viewer: str | None) -> LogEntry:
        engine, happenings, pending = self.book._runtime.engine, list[Happening](), state._pending
        assert pending is not None and state.actor is not None
        answer = state._answer(text)
        after = Machine(engine.fast, observer=happenings.append).answer(state._position, answer)
        words = words_across(engine, state._position, after, viewer)
        shown = engine.text(words, pending, answer)
        if isinstance(answer, Luck) and isinstance(pending, Chance) and pending.into.type.form == "piece":
            shown = "draw in secret" if answer.value in words.veil.handles else shown
        if isinstance(pending, Chance) and is_secret(engine, happenings, len(state._position.stack), viewer):
            shown = f"{shown.split()[0]} in secret"
        if isinstance(answer, Deed):
            is_unseen = any(words.veil.hides(piece, "place") for piece in engine.pieces_of(answer))
            is_other = viewer not in (None, state.actor)
            if is_unseen or (is_other and is_secret(engine, happenings, len(state._position.stack), viewer)):
                shown = f"{verb_of(engine.program.actions[answer.offer.action])} in secret"
        return LogEntry(
            number=number,
            actor=state.actor,
            phase=state.phase,
            action=shown,
            effects=tuple(effects(engine, happenings, viewer)),
        )
