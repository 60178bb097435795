"""How the rule files on disk stand to the rules that each game is played under."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from kwdsl import Diagnostic, Rulebook, RulebookError
from kwdsl.api.rulebook import rules_of
from kwdsl.referee.rules import CompiledRules

from .catalogue import Catalogue, Stamp
from .messages import Refusal
from .saved import SavedGame, Version


@dataclass(frozen=True)
class Compiled:
    """What some rule files give. It has neither rules nor faults if a file is gone."""

    book: Rulebook | None = None
    diagnostics: Sequence[Diagnostic] = ()
    passed_over: Sequence[Diagnostic] = ()
    """Warnings of workbooks that are not read, whether or not the rules have changed."""


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    stamp: Stamp | None = None
    compiled: Compiled = Compiled()


class RuleFiles:
    """Games that were started from the same files share one compilation of each change."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._entries: dict[tuple[str, ...], _Entry] = {}

    def sources(self, saved: SavedGame, version: Version) -> list[str]:
        """The catalogue's ids of a game's rules. They are looked for once, and again if the record gets other rules."""
        digest = rules_of(version.game.book).digest
        if version.seating.sources_of == digest:
            return version.seating.sources or []
        ids = self._catalogue.ids_of(version.game)
        saved.reseat(lambda seating: seating.with_sources(ids, digest))
        return ids

    def changed(self, saved: SavedGame, version: Version) -> Compiled:
        """The rules or the faults that a game's files give, unless that is what the game already has."""
        ids = tuple(self.sources(saved, version))
        if not ids:
            return Compiled()
        entry = self._entries.setdefault(ids, _Entry())
        stamp = self._catalogue.stamp(ids)
        with entry.lock:
            if stamp != entry.stamp:
                entry.compiled, entry.stamp = self._compile(ids), stamp
            compiled = entry.compiled
        is_same = compiled.book and rules_of(compiled.book).digest == rules_of(version.game.book).digest
        return Compiled(passed_over=compiled.passed_over) if is_same else compiled

    def _compile(self, ids: Sequence[str]) -> Compiled:
        try:
            sources = self._catalogue.sources(ids)
            return Compiled(Rulebook(CompiledRules.of(sources)), passed_over=sources.passed_over)
        except RulebookError as error:
            return Compiled(diagnostics=error.diagnostics)
        except Refusal:
            return Compiled()
