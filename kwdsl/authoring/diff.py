"""A variant beside its base: what it changes, and a position where that shows."""

import os
from collections.abc import Iterable

from ..api.book import Rulebook
from ..api.errors import UsageError
from ..api.runtime import Runtime
from ..compiler.sources import gather
from .changes import Changes, Pair, changes
from .contrast import ACTIONS, Contrast, contrast


class Diff(Changes):
    base: str
    variants: tuple[str, ...]
    position: Contrast | None


def diff(
    game: str | os.PathLike[str], variants: Iterable[str | os.PathLike[str]] = (), seed: int = 0, effort: int = ACTIONS
) -> Diff:
    sources = gather(game, variants).for_play()
    if len(sources.layers) == 1:
        raise UsageError(f"{game} is a whole game, so there is nothing to compare. Give a variant, or add --variant.")
    found = changes(Pair.of(sources))
    base, variant = Rulebook(Runtime.of(sources.base())), Rulebook(Runtime.of(sources))
    return Diff(
        **dict(found), base=base.title, variants=variant.variants, position=contrast(base, variant, seed, effort)
    )
