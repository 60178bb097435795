"""A rulebook's map, for a designer who may not yet have written the rest of the game."""

import os
from collections.abc import Iterable

from kwdsl.compiler.load.files import gather
from kwdsl.compiler.load.sources import Sources
from kwdsl.compiler.pipeline import compile_sources
from kwdsl.referee.errors import UsageError
from kwdsl.referee.rules import RunContext, shown_rules
from kwdsl_interpreter.engine import Engine
from kwdsl_interpreter.ir.program import Program
from kwdsl_interpreter.results import View
from kwdsl_interpreter.views.cache import ViewCache
from kwdsl_interpreter.views.view import bare_map

Path = str | os.PathLike[str]


def map_of(game: Path, variants: Iterable[Path] = ()) -> View:
    """It needs no sequence of play, and runs no set-up. Raises `RulebookError` for any other fault in the rules."""
    sources = gather(game, variants).for_play()
    program = compile_sources(sources, needs_sequence=False).program
    if not program.board.labels:
        raise UsageError(f"{program.title} has no map. A rule declares one with `board of`.")
    return bare_view(program, sources)


def bare_view(program: Program, sources: Sources) -> View:
    engine = Engine(program, shown_rules(program, sources))
    with RunContext(sources, engine):
        return bare_map(engine, ViewCache(engine.fast))
