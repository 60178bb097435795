"""A variant beside its base: what it changes, and a position where that shows."""

import os
from collections.abc import Iterable

from kwdsl.api.rulebook import Rulebook
from kwdsl.compiler.load.files import gather, without_variants
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import CompiledRules

from .changes import Changes, Pair, changes
from .contrast import Contrast, contrast


class Comparison:
    def __init__(self, game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._sources = sources = gather(game, variants).for_play()
        if len(sources.layers) == 1:
            raise UsageError(
                f"{game} is a whole game, so there is nothing to compare. Give a variant, or add --variant."
            )
        self.base, self.variant = (
            Rulebook(CompiledRules.of(without_variants(sources))),
            Rulebook(CompiledRules.of(sources)),
        )

    def changes(self) -> Changes:
        return changes(Pair.of(self._sources))

    def position(self, seed: int, effort: int) -> Contrast | None:
        return contrast(self.base, self.variant, seed, effort)
