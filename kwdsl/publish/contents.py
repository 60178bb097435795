"""What a site offers: one game and its variants, gathered and compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kwdsl import Rulebook, RulebookError, UsageError
from kwdsl.authoring.lookup import description_in
from kwdsl.compiler import cache
from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import COMMON, Layer
from kwdsl.compiler.syntax import lark_tables
from kwdsl.picture import printed
from kwdsl.record.rules import parts_of
from kwdsl.referee.rules import CompiledRules
from kwdsl.service.lobby.previews import picture_of
from kwdsl.service.messages import Listed
from kwdsl.storage.paths import GRAMMAR, bundled_root, code_digest

from .worker.offer import PICTURES, Offer, Part, stacked


@dataclass(frozen=True)
class Contents:
    offer: Offer
    layers: list[Layer]
    """The game and each variant, with the folders that they were read from."""
    compiled: list[CompiledRules]
    """The game alone, with each variant, and with all of them. Any other choice is compiled in the browser."""
    clash: bool
    """Whether the variants cannot all be played together."""

    def data_files(self) -> dict[str, bytes]:
        """The package's `data` folder, cut down to what the site uses. A record says which of its parts are in it."""
        files = {"grammar/kw.lark": GRAMMAR.read_bytes(), "digest": code_digest().encode()}
        files |= {
            f"rulebooks/{COMMON}/{path.name}": path.read_bytes() for path in (bundled_root() / COMMON).glob("*.kw")
        }
        for part in self.offer.parts.values():
            if part.bundled_in:
                files |= {f"{part.bundled_in}/{name}": text.encode() for name, text in part.files.items()}
        return files

    def pictured(self) -> dict[str, Path]:
        """The file or the folder of each layer that has a picture of the printed map beside it."""
        found = {}
        for layer in self.layers:
            root, file = Path(layer.root), f"{layer.name}.kw"
            places = [root / file] if file in layer.files else []
            places += [root] if root.resolve().name == layer.name else []
            if place := next(filter(printed.image_path, places), None):
                found[layer.name] = place
        return found

    def pictures(self) -> dict[str, bytes]:
        """Those pictures and their fits, by their paths in the browser."""
        files: dict[str, bytes] = {}
        for name, place in self.pictured().items():
            try:
                centres, image = printed.read_fit(place).centres, printed.read_image(place)
            except printed.PictureError as error:
                raise UsageError(f"{place}: {error}") from None
            if image and (file := printed.image_path(place)) and len(centres) > 1:
                stem = f"{PICTURES}/{name}/{printed.STEM}"
                files[stem + file.suffix] = image
                files[f"{stem}.toml"] = printed.fit_text(printed.Fit(centres=centres, shared=True)).encode()
        return files

    def fill_cache(self, folder: Path) -> None:
        """With the programs, their previews and the parser's tables, so that Pyodide need make none of them."""
        for rules in self.compiled:
            cache.store_data(rules.digest, rules.program, folder)
            picture_of(rules.sources, None, folder)
        lark_tables.store_in(folder)


def gathered(game: str, variants: Sequence[str]) -> Contents:
    """A `game` that is itself a variant is offered as the first variant of its base. Raises `RulebookError`."""
    own = gather(game).for_play()
    base = own.layers[0]
    stacks = [own] if len(own.layers) > 1 else []
    for variant in variants:
        stack = gather(game, [variant]).for_play()
        if any(layer not in own.layers for layer in stack.layers):
            stacks.append(stack)
    layers, parts = dict[str, Layer](), dict[str, Part]()
    for stack in (own, *stacks):
        for layer, part in zip(stack.layers, parts_of(stack), strict=True):
            if layers.setdefault(layer.name, layer) != layer:
                raise UsageError(f"Two of the variants are named {layer.name}. Rename one.")
            place = Path(layer.root).resolve().relative_to(bundled_root().parent.resolve()) if part.bundled else None
            parts[layer.name] = Part(files=layer.files, bundled_in=place.as_posix() if place else "")
    needs = {stack.layers[-1].name: [layer.name for layer in stack.layers[1:]] for stack in stacks}

    singles = {stack.layers[-1].name: stack for stack in stacks}
    offer = Offer(game=Listed(id=base.name, title=""), ticked=list(needs), parts=parts, needs=needs)
    compiled = [CompiledRules.of(stacked([base]))]
    compiled += [CompiledRules.of(stack) for stack in singles.values()]
    offer.game = _listed(base, Rulebook(compiled[0]).title)
    offer.game.variants = [
        _listed(layers[name], rules.program.variants[-1]) for name, rules in zip(singles, compiled[1:], strict=True)
    ]
    clash = False
    if len(needs) > 1:
        try:
            compiled.append(CompiledRules.of(stacked(list(layers.values()))))
        except RulebookError:
            clash, offer.ticked = True, offer.ticked[:1]
    return Contents(offer, list(layers.values()), compiled, clash)


def _listed(layer: Layer, title: str) -> Listed:
    texts = (text for name, text in sorted(layer.files.items()) if name.endswith(".kw") and "/" not in name)
    return Listed(id=layer.name, title=title, description=description_in(texts))
