"""The one game that a site offers, with its variants. Their texts are held in memory, and never change."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from kwdsl import Game
from kwdsl.api.rulebook import rules_of
from kwdsl.compiler.load.files import common_for
from kwdsl.compiler.load.sources import Layer, Sources
from kwdsl.service.catalogue import Catalogue, Stamp
from kwdsl.service.messages import Listed, Refusal
from kwdsl.service.redaction import Redactor
from kwdsl.storage.paths import bundled_root

PICTURES = "/site/pictures"


class Part(BaseModel):
    files: dict[str, str]
    bundled_in: str
    """Its folder within the package's data, if it comes with kwdsl."""


class Offer(BaseModel):
    """An id is the name of a layer."""

    game: Listed
    ticked: list[str]
    """The variants that the start page begins with."""
    parts: dict[str, Part]
    needs: dict[str, list[str]]
    """For each variant: those that it is based on, and then itself."""


def stacked(layers: Sequence[Layer]) -> Sources:
    return Sources(tuple(layers), common_for(text for layer in layers for text in layer.files.values()))


class Published(Catalogue):
    def __init__(self, offer: Offer) -> None:
        super().__init__([], Redactor([]))
        self.offer = offer

    def paths(self) -> dict[str, Path]:
        """Only a picture of the printed map is ever looked for there."""
        return {name: Path(PICTURES, name) for name in self.offer.parts}

    def listed(self) -> list[Listed]:
        return [self.offer.game]

    def sources(self, ids: Sequence[str]) -> Sources:
        """Each layer has the folder that it would have if read from a record, so that both share one compilation."""
        offer, (game, *variants) = self.offer, ids
        if missing := [name for name in variants if name not in offer.needs] if game == offer.game.id else [game]:
            raise Refusal("usage", f"This site has no game or variant {missing[0]!r}.")
        layers = []
        for name in dict.fromkeys([game, *(needed for variant in variants for needed in offer.needs[variant])]):
            part = offer.parts[name]
            layers.append(Layer(name, part.files, part.bundled_in and str(bundled_root().parent / part.bundled_in)))
        sources = stacked(layers)
        return sources if layers[0].root else replace(sources, common=replace(sources.common, root=""))

    def ids_of(self, game: Game) -> list[str]:
        """By their names alone, so that a record from an earlier publishing is offered the rules of this one."""
        base, *others = (layer.name for layer in rules_of(game.book).sources.layers)
        is_known = base == self.offer.game.id and all(name in self.offer.parts for name in others)
        return [base, *(name for name in others if name in self.offer.needs)] if is_known else []

    def stamp(self, ids: Sequence[str]) -> Stamp:
        return ()
