"""The calls that take a map from a VASSAL module. Each has the module as its upload."""

from io import BytesIO

from pydantic import BaseModel, Field

from kwdsl import UsageError
from kwdsl.authoring.maps import map_of
from kwdsl.picture.printed import STEM
from kwdsl.service.messages import Name, Request
from kwdsl.workshop import creating
from kwdsl.workshop.calls import Change, Saved, call
from kwdsl.workshop.shop import Workshop

from . import importing
from .module import Module

UPLOAD_LIMIT = 300_000_000


class Inspect(Request):
    project: Name | None = Field(None, description="The project whose map the picture is to lie under, if any.")


class Contents(BaseModel):
    title: str
    boards: list[str] = Field(description="Each grid that can be taken. They are numbered from 1.")
    best: int = Field(description="The number of the largest, or of that which best suits the project's map.")
    notes: list[str]


class ImportGame(Request):
    title: Name
    board: int


class ImportedGame(BaseModel):
    id: str
    notes: list[str]


class ImportPicture(Change):
    board: int


class ImportedPicture(Saved):
    notes: list[str]


@call(upload=UPLOAD_LIMIT)
def inspect_module(shop: Workshop, request: Inspect, data: bytes) -> Contents:
    """What a module offers. It writes nothing."""
    module = Module(BytesIO(data))
    best = importing.best_for(module, map_of(shop.project(request.project).path)) if request.project else None
    return Contents(
        title=module.title,
        boards=list(map(importing.described, module.grids)),
        best=module.grids.index(best) + 1 if best else 1,
        notes=[importing.not_held(module), *module.unusable[:5]],
    )


@call(upload=UPLOAD_LIMIT)
def import_game(shop: Workshop, request: ImportGame, data: bytes) -> ImportedGame:
    """Makes a blank game on one of a module's grids, with its picture underneath."""
    module = Module(BytesIO(data))
    files, imported = importing.new_game(module, importing.numbered(module, request.board), request.title)
    project = creating.create(shop, request.title, files)
    try:
        imported.store(project.path)
    except (OSError, UsageError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        return ImportedGame(id=project.id, notes=[*imported.notes, f"The picture could not be stored: {cause}"])
    return ImportedGame(id=project.id, notes=imported.notes)


@call(upload=UPLOAD_LIMIT)
def import_picture(shop: Workshop, request: ImportPicture, data: bytes) -> ImportedPicture:
    """Lays the picture of one of a module's boards under the project's map. An earlier picture is kept as a backup."""
    project, module = shop.project(request.project), Module(BytesIO(data))
    imported = importing.laid_under(module, importing.numbered(module, request.board), map_of(project.path))
    with project.lock:
        gone = {name: "" for name in project.names() if STEM in name}
        try:
            imported.store(project.path)
        except OSError as error:
            raise UsageError(f"The picture cannot be written: {error.strerror}.") from None
        stamps = {name: stamp for name, stamp in project.stamps().items() if STEM in name}
    return ImportedPicture(stamps=gone | stamps, notes=imported.notes)
