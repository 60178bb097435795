"""Moving a game to newer rules, and telling what that would change."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from kwdsl.api.rulebook import Rulebook, rules_of
from kwdsl.api.state import State, turn_of
from kwdsl.referee.rules import CompiledRules
from kwdsl.referee.turn import REFEREE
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
        if was.actor != now.actor:
            yield f"Action {number}, `{was.action}`, was taken by {was.actor}, and would be by {now.actor}."
        elif sorted(_major(was)) != sorted(_major(now)):
            before, after = ([text for text in _major(a) if text not in _major(b)] for a, b in ((was, now), (now, was)))
            led, leads = ("; ".join(texts) or "nothing of the kind" for texts in (before, after))
            yield f"Action {number}, `{was.action}`, led to {led}. It would lead to {leads}."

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


def _major(entry: LogEntry) -> list[str]:
    return [effect.text for effect in entry.effects if not effect.minor]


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
