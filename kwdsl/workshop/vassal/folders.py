"""What `kwdsl import` does: a module's map into a folder on disk."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from kwdsl import UsageError
from kwdsl.authoring.files import write_all
from kwdsl.authoring.maps import map_of
from kwdsl.picture.printed import image_path
from kwdsl.storage.paths import bundled_games, bundled_variants
from kwdsl.workshop.creating import quoted

from . import importing
from .module import Module


class Report(NamedTuple):
    target: Path
    """The game or the variant that now has the map."""
    board: int
    boards: list[str]
    notes: list[str]


def import_module(file: Path, folder: Path | None, board: int | None, onto: str | None, *, force: bool) -> Report:
    """Without `onto` it makes a game. With it the picture goes to that rulebook, or to a new variant of it.

    A variant is made if there is a `folder`, and always for a bundled game.
    """
    with file.open("rb") as opened:
        try:
            module = Module(opened)
        except UsageError as error:
            raise UsageError(f"{file}: {error}") from None
        grid = None if board is None else importing.numbered(module, board)
        target = folder or Path(re.sub(r"\W+", "-", file.stem.lower()).strip("-") or "imported")
        if onto is None:
            grid = grid or module.grids[0]
            files, imported = importing.new_game(module, grid, module.title or file.stem)
        else:
            view = map_of(onto)
            grid = grid or importing.best_for(module, view)
            imported, files = importing.laid_under(module, grid, view), {}
            is_bundled = onto in bundled_games() or (onto in bundled_variants() and not os.path.exists(onto))
            if folder or is_bundled:
                base = onto if is_bundled else f'"{Path(os.path.relpath(onto, target)).as_posix()}"'
                files = {"variant.kw": f"variant {quoted(module.title or file.stem)} of {base}\n".encode()}
            else:
                target = Path(onto).parent if Path(onto).name == "game.kw" else Path(onto)
    if files and str(target) in bundled_games():
        raise UsageError(f"{target} is the name of a bundled game. Give another name for the folder.")
    if files and not force and any(target.glob("*.kw")):
        raise UsageError(f"{target} already holds rules. Give another folder, or add --force to overwrite them.")
    if not force and target.exists() and (earlier := image_path(target)):
        raise UsageError(f"{earlier} already exists. Add --force to replace it, and keep it as a backup.")
    write_all({target / name: data for name, data in files.items()}, force=force)
    imported.store(target)
    notes = [*imported.notes, *module.unusable[:5], importing.not_held(module)]
    return Report(target, module.grids.index(grid) + 1, list(map(importing.described, module.grids)), notes)
