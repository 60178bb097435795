"""The rules that a record holds, and how they stand to the installed ones."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kwdsl.compiler.diagnostics import RulebookError
from kwdsl.compiler.load.files import common_for, gather
from kwdsl.compiler.load.sources import COMMON, SEMANTICS, Layer, Sources
from kwdsl.compiler.load.texts import check_text
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import CompiledRules
from kwdsl.storage.paths import bundled_games, bundled_root, bundled_variants
from kwdsl_interpreter.english import listed

from .format import Part, Record


def files_of(sources: Sources) -> dict[str, str]:
    layers = (*sources.layers, sources.common)
    return {f"{layer.name}/{name}": text for layer in layers for name, text in layer.files.items()}


def differing(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*old, *new} if old.get(name) != new.get(name))


def some(names: Sequence[str]) -> str:
    return listed(names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} more files"])


def parts_of(sources: Sources) -> tuple[Part, ...]:
    """A user's own copy of a bundled game or variant may have its name, so it is the folder that tells."""
    game = sources.layers[0].name

    def is_bundled(layer: Layer) -> bool:
        path = _installed(game, layer.name)
        if path is None or not layer.root:
            return False
        return Path(layer.root).resolve() == (path if path.is_dir() else path.parent).resolve()

    return tuple(Part(name=layer.name, bundled=is_bundled(layer)) for layer in sources.layers)


def _installed(game: str, name: str) -> Path | None:
    if game not in bundled_games():
        return None
    return bundled_root() / game if name == game else bundled_variants(game).get(name)


def _held(record: Record, name: str) -> Layer:
    keys = (key.partition("/") for key in record.files)
    return Layer(name, {path: record.files[f"{part}/{path}"] for part, _, path in keys if part == name and path})


def held(record: Record) -> tuple[Sources, str | None]:
    """The rules that it is played under, and a notice if they have the names of installed ones and differ."""
    for name, text in record.files.items():
        check_text(name + text, name)
    game, *variants = parts = record.head.rulebook
    layers, common = [_held(record, part.name) for part in parts], _held(record, COMMON)
    if not _installed(game.name, game.name):
        return Sources(tuple(layers), common), None
    paths = (_installed(game.name, part.name) for part in variants if part.bundled)
    changed = []
    with suppress(RulebookError):  # A record does not depend on what is installed.
        installed = gather(game.name, filter(None, paths)).for_play()
        by_name = {layer.name: layer for layer in installed.layers}
        changed = [layer.name for layer in layers if by_name.get(layer.name, layer) != layer]
        if not installed.common.files.items() <= common.files.items():
            changed = changed or [game.name]
        else:
            common = Layer(COMMON, common.files, installed.common.root)
        layers = [layer if layer.name in changed else by_name.get(layer.name, layer) for layer in layers]
    notice = f"The record's own copy of the rules is used. It differs from the installed {listed(changed, 'and')}."
    if game.bundled:
        notice += " `kwdsl upgrade` moves the game to the installed rules."
    return Sources(tuple(layers), common), notice if changed else None


def compiled(sources: Sources, semantics: int) -> CompiledRules:
    """The rules as they were read in a game. Where no correction touches them, they are simply today's."""
    if semantics > SEMANTICS:
        raise UsageError("They need a newer kwdsl.")
    if semantics == SEMANTICS:
        return CompiledRules.of(sources)
    with suppress(RulebookError):
        if not (today := CompiledRules.of(sources)).program.is_corrected:
            return today
    return CompiledRules.of(replace(sources, semantics=semantics))


def semantics_of(rules: CompiledRules) -> int:
    """The reverse of `compiled`."""
    return rules.sources.semantics if rules.program.is_corrected else 1


def as_played(record: Record) -> tuple[CompiledRules, str | None]:
    """The rules that it is played under, and a notice if those are not today's."""
    sources, notice = held(record)
    rules = compiled(sources, record.semantics)
    if rules.sources.semantics < SEMANTICS and not notice:
        notice = "This game goes on as it began, with a fault in kwdsl that `kwdsl upgrade` would correct."
    return rules, notice


def current(record: Record, game: str | None, variants: Sequence[str]) -> Sources:
    """Today's rules for a record: what is bundled as it is installed, what is named as it is on disk, the rest as held.

    A named variant takes the place of the one that has its name, or else is added.
    """
    first, *others = parts = record.head.rulebook
    installed = [path for part in parts if part.bundled and (path := _installed(first.name, part.name))]
    fresh: dict[str, Layer] = {}
    if first.bundled and installed:
        fresh |= {layer.name: layer for layer in gather(installed[0], installed[1:]).for_play().layers}
    if game or variants:
        start = game or (installed[0] if first.bundled and installed else variants[0])
        base, *named = gather(start, variants).for_play().layers
        if base.name != first.name and not game:
            raise UsageError(f"That is a variant of {base.name}, and this is a game of {first.name}.")
        fresh |= {first.name: base} | {layer.name: layer for layer in named}
    names = dict.fromkeys((first.name, *(part.name for part in others), *fresh))
    layers = tuple(fresh.get(name) or _held(record, name) for name in names)
    if lost := [layer.name for layer in layers if not layer.files]:
        raise UsageError(f"The record's copy of {listed(lost, 'and')} is lost. Name yours with --game or --variant.")
    return Sources(layers, common_for(text for layer in layers for text in layer.files.values()))
