"""Moving a game to newer rules, and telling what that would change."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.api.state import State, turn_of
from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import REFEREE
from kwdsl_interpreter.english import spaced
from kwdsl_interpreter.results import LogEntry

from . import disk, rules
from .game import Game, playthrough_of


@dataclass(frozen=True)
class Upgrade:
    old: Game
    new: Game
    files: list[str]
    """The rule files that differ."""
    kept: list[str]
    """The game or variants for which only the record's copy was at hand."""

    @classmethod
    def of(cls, old: Game, game: str | None = None, variants: Sequence[str] = ()) -> "Upgrade":
        """Raises `RecordError` at the first action that the newer rules refuse."""
        record = playthrough_of(old).record()
        sources = rules.current(record, game, variants)
        files = rules.differing(record.files, rules.files_of(sources))
        is_needed = files or rules_of(old.book).sources.semantics != sources.semantics
        new = old.under(Rulebook(CompiledRules.of(sources))) if is_needed else old
        return cls(old, new, files, [layer.name for layer in sources.layers if not layer.root])

    @property
    def is_needed(self) -> bool:
        """Whether the rules differ, or are read differently."""
        return self.new is not self.old

    def differences(self, side: str) -> list[str]:
        """The first action to have another effect, and how the present differs. Of secrets, only that they do."""
        if not self.is_needed:
            return []
        numbers = range(1, len(self.old.actions) + 1)
        first = next((number for number in numbers if any(self._effects(number, None))), None)
        viewer = turn_of(self.old.state).viewer(side)
        found = [*(self._effects(first, viewer) if first else ()), *self._present(side)]
        is_secret = not found and (first or any(self._present(REFEREE)))
        return [f"Something that is hidden from {side} comes out differently."] if is_secret else found

    def _effects(self, number: int, viewer: str | None) -> Iterator[str]:
        was, now = (playthrough_of(game).log_entry(number, viewer) for game in (self.old, self.new))
        old, new = (self._major(entry) for entry in (was, now))
        if was.actor != now.actor:
            yield f"Action {number}, `{was.action}`, was taken by {was.actor}, and would be by {now.actor}."
        elif sorted(plain for plain, _ in old) != sorted(plain for plain, _ in new):
            before, after = ([text for plain, text in a if plain not in dict(b)] for a, b in ((old, new), (new, old)))
            led, leads = ("; ".join(texts) or "nothing of the kind" for texts in (before, after))
            yield f"Action {number}, `{was.action}`, led to {led}. It would lead to {leads}."

    def _major(self, entry: LogEntry) -> list[tuple[str, str]]:
        """Each effect that is not minor, as it is compared and as it is told. A new title is no change to the game."""
        texts = [effect.text for effect in entry.effects if not effect.minor]
        if not self._retitled:
            return [(text, text) for text in texts]
        titles = "|".join(map(re.escape, sorted(self._retitled, key=len, reverse=True)))
        return [(re.sub(rf"(?<!\w)({titles})(?!\w)", lambda m: self._retitled[m[0]], text), text) for text in texts]

    @cached_property
    def _retitled(self) -> dict[str, str]:
        """The words and places that the two rules show differently: the plain name for each of their titles."""
        old, new = (rules_of(game.book).program for game in (self.old, self.new))
        names = (*(word for words in old.kinds.values() for word in words), *old.board.places)
        changed = [name for name in names if old.titles.get(name) != new.titles.get(name)]
        return {title: spaced(name) for name in changed for one in (old, new) if (title := one.titles.get(name))}

    def _present(self, side: str) -> Iterator[str]:
        was, now = _facts(self.old.state, side), _facts(self.new.state, side)
        return (
            f"{name} is {value}, and would be {now[name]}."
            for name, value in was.items()
            if now.get(name, value) != value
        )

    def save(self, path: Path) -> Path:
        """Gives the name of a copy of the old record."""
        raw = disk.read(path)
        for number in count(1):
            backup = path.with_name(f"{path.name}.{number}.bak")
            with suppress(disk.Conflict):
                if not os.path.lexists(backup):
                    disk.write(backup, raw, over=False)
                    break
        try:
            self.new.save(path, over=self.old)
        except disk.RecordError:
            with suppress(OSError):
                if path.read_bytes() == raw:
                    backup.unlink()
            raise
        return backup


def _facts(state: State, side: str) -> dict[str, object]:
    """By name, since newer rules may number things otherwise. What only one set of rules has is not compared."""
    view = state.view(side)
    facts: dict[str, object] = {
        "The result": "open" if view.outcome is None else f"a win for {' and '.join(view.outcome.winners) or 'nobody'}",
        "The side to act": state.actor or "nobody",
        "The phase": " > ".join(view.phase) or "none",
        **view.tracks,
    }
    for piece in view.pieces:
        facts[f"The place of {piece.name}"] = piece.place or "none"
        facts |= {f"{piece.name}.{name}": value for name, value in piece.attributes.items()}
    changing = [name.removeprefix("hex.") for name in view.states if name.startswith("hex.")]
    return facts | {f"{one.name}.{name}": one.attributes.get(name) for one in view.hexes for name in changing}
