"""The public face of a game in progress."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from random import Random
from typing import Literal

from kwdsl.api.action import Action
from kwdsl.api.immutable import Immutable
from kwdsl.api.picture import Printer
from kwdsl.api.rulebook import Rulebook, rules_of, settings_of
from kwdsl.api.state import State, turn_of
from kwdsl.referee.battle.results import Battle
from kwdsl.referee.edits import statements_of
from kwdsl.referee.errors import UsageError
from kwdsl.referee.guessing.sightings import Memories
from kwdsl.referee.remedies.results import Remedies
from kwdsl_interpreter.explain.reasons import Explanation
from kwdsl_interpreter.results import LogEntry

from .disk import SIZE_LIMIT, RecordError
from .numbering import Numbering
from .playthrough import Playthrough
from .timeline import Terms


class Game(Immutable):
    """Immutable: `do` and `undo` return a new game. Start one with `new`, `open` or `loads`."""

    __slots__ = ("_playthrough",)
    _playthrough: Playthrough
    _REFUSAL = "A game cannot be changed. Use `do` or `undo` to get another."

    def __init__(self, playthrough: Playthrough) -> None:
        if not isinstance(playthrough, Playthrough):
            raise UsageError("Start a game with `Game.new(book)`, `Game.open(path)` or `Game.loads(text)`.")
        object.__setattr__(self, "_playthrough", playthrough)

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
        return cls(Playthrough.new(book, Terms(rules_of(book), settings_of(book, scenario, options), dice, seed)))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Game:
        """The game in a record, under the rules that it holds. Raises `RecordError`."""
        if isinstance(path, str) and path.startswith("{") and len(path) > 1000:  # No message may repeat its secrets.
            raise RecordError("This is the text of a record, and not a file's name. To read it, use `Game.loads`.")
        return cls(Playthrough.open(path))

    @classmethod
    def loads(cls, text: str | bytes) -> Game:
        """As `open`, from the text of a record, such as `dumps` gives. Raises `RecordError`."""
        if not isinstance(text, str | bytes | bytearray | memoryview):
            raise UsageError("`loads` takes the text of a record, which `dumps` gives. For a file, use `Game.open`.")
        raw = text.encode(errors="replace") if isinstance(text, str) else bytes(text)
        if len(raw) < 1000 and raw.lower().endswith(b".json"):
            raise RecordError("The text is a file's name, and not a record. To read a file, use `Game.open`.")
        if len(raw) > SIZE_LIMIT:
            raise RecordError(f"The text: This is larger than a record may be ({SIZE_LIMIT // 1_000_000} MB).")
        return cls(Playthrough.loaded(raw, "The text"))

    def dumps(self) -> str:
        """The text that `save` would write, which is ASCII. It holds every secret, and the seed if there is one."""
        return self._playthrough.dumped().decode()

    def under(self, book: Rulebook) -> Game:
        """The same game replayed under other rules. Raises `RecordError` at the first action that they refuse."""
        return type(self)(Playthrough.replayed(self._playthrough.record(), book, own_rules=False).rolled())

    def save(self, path: str | os.PathLike[str], *, over: Game | bool = True) -> None:
        """Writes the record whole or not at all. It holds every secret, and the seed if there is one.

        A file that is there is replaced if `over` is true, or is the game that it holds. Otherwise: `RecordError`.
        """
        self._playthrough.save(path, playthrough_of(over) if isinstance(over, Game) else bool(over))

    @property
    def book(self) -> Rulebook:
        return self._playthrough.book

    @property
    def state(self) -> State:
        return self._playthrough.state

    @property
    def notice(self) -> str | None:
        """Set by `open` and `loads` if the record's rules differ from the installed ones."""
        return self._playthrough.notice

    @property
    def scenario(self) -> str:
        return self._playthrough.timeline.terms.scenario

    @property
    def options(self) -> Mapping[str, str | bool]:
        return self._playthrough.timeline.terms.options

    @property
    def seed(self) -> int | None:
        return self._playthrough.timeline.terms.seed

    @property
    def dice(self) -> Literal["auto", "manual"]:
        return self._playthrough.timeline.terms.dice

    @property
    def actions(self) -> tuple[str, ...]:
        """Every action, die and edit so far. `at=N` means the position after the first N."""
        return self._playthrough.actions

    def at(self, count: int) -> State:
        """The position after so many actions. A negative count goes back from the present."""
        return self._playthrough.state_at(self._playthrough.checked_count(count))

    def viewer(self, at: int | None = None) -> str:
        """Who is answered by default: the side to act or that called for the die; at the end, "referee"."""
        return self._playthrough.viewer(self._playthrough.checked_count(at))

    def do(self, action: Action | str, *, by_referee: bool = False) -> Game:
        """The game after an action and any dice that follow it. Raises `IllegalAction`.

        With `by_referee`, the log says that the referee took the action in the side's place.
        """
        if isinstance(action, Explanation):
            raise UsageError("This is an explanation, and not an action. If it is advice, its `value` is the action.")
        return type(self)(self._playthrough.played(str(action), by_referee=by_referee).rolled())

    def edit(self, *edits: str, force: bool = False) -> Game:
        """The game after the referee has changed the position, as by `State.edit`. It is one action of the record."""
        return type(self)(self._playthrough.edited(statements_of(*edits), force=force).rolled())

    def undo(self, *, force: bool = False) -> Game:
        """Takes back the last action, with the dice that followed it. A forced undo stays in the log."""
        return type(self)(self._playthrough.undone(force=force))

    def why(self, question: Action | str, at: int | None = None, side: str | None = None) -> Explanation:
        """As `State.why`, of any position. It also explains values fixed earlier, such as a battle's result."""
        return self._playthrough.why(str(question), self._playthrough.checked_count(at), side or self.viewer(at))

    def export(
        self,
        kind: Literal["scenario", "example", "page"],
        question: Action | str = "",
        *,
        at: int | None = None,
        side: str | None = None,
        suppose: Sequence[Action | str] = (),
        force: bool = False,
    ) -> str:
        """The text of a variant that starts at a position; or of an example or an HTML page that answers `question`.

        Raises `UsageError`. Without `force`, that is a `DoubtfulEdit` if a scenario would differ from the position.
        """
        from .exports import Course, Heading, exported

        texts = [str(suppose)] if isinstance(suppose, str | Action) else list(map(str, suppose))
        course = Course(self._playthrough, at, side, texts, force=force)
        return exported(course, kind, str(question), Heading(f"{kind}.kw"), force=force)

    def how(self, question: Action | str, at: int | None = None, side: str | None = None) -> Remedies:
        """As `State.how`, of any position."""
        return (self.state if at is None else self.at(at)).how(question, side or self.viewer(at))

    def battle(
        self, action: Action | str | None = None, at: int | None = None, side: str | None = None, *, odds: bool = True
    ) -> Battle | None:
        """The battle under way, or else that which the last action finished; or that which `action` would start."""
        text, count = None if action is None else str(action), self._playthrough.checked_count(at)
        return self._playthrough.battle(text, count, side or self.viewer(at), odds=odds)

    def advice(
        self,
        action: Action | str | None = None,
        random: Random | None = None,
        strength: str = "normal",
        *,
        at: int | None = None,
    ) -> Explanation:
        """As `State.advice`, of any position. Here the bot remembers what the side to act has seen of hidden pieces."""
        from kwdsl.doctrine.advice import advice

        count = self._playthrough.checked_count(at)
        return advice(self._playthrough.turn_at(count), action, random, strength, memories_of(self, count))

    def log(self, side: str | None = None, *, since: int = 0) -> list[LogEntry]:
        """What each action after the first `since` was and led to, as `side` may know it."""
        viewer = turn_of(self.state).viewer(side or self.viewer())
        return self._playthrough.log(self._playthrough.checked_count(since), viewer)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._playthrough,)

    def __repr__(self) -> str:
        return f"<Game {self.book.title}, {self.scenario}, {len(self.actions)} actions>"

    def _repr_svg_(self) -> str | None:
        return self.state._repr_svg_()  # noqa: SLF001

    def _repr_pretty_(self, printer: Printer, cycle: bool) -> None:
        """For a notebook. The count of actions, which `repr` gives, may be a secret."""
        printer.text(f"<Game {self.book.title}, {self.scenario}>")


def with_note(game: Game, text: str) -> Game:
    """The game with a line from the referee in its record, and in every side's log."""
    return Game(playthrough_of(game).with_note(text))


def memories_of(game: Game, at: int | None = None) -> Memories:
    """What each side remembers, for the bot."""
    playthrough = playthrough_of(game)
    return playthrough.timeline.memories(playthrough.checked_count(at))


def numbering(game: Game, side: str) -> Numbering:
    """Maps between true counts of actions and those that a side, or "referee", is shown."""
    return playthrough_of(game).numbering(turn_of(game.state).viewer(side))


def playthrough_of(game: Game) -> Playthrough:
    """The internal object that a game wraps."""
    return game._playthrough  # noqa: SLF001
