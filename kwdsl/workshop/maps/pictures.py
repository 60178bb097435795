"""The calls that keep the picture of the printed map, and its fit."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, Field

from kwdsl import UsageError
from kwdsl.picture import printed
from kwdsl.workshop.calls import Change, Download, Opened, Saved, call
from kwdsl.workshop.draft import Draft
from kwdsl.workshop.project import Project
from kwdsl.workshop.shop import Workshop


class Refit(Change):
    fit: printed.Fit


class Pictured(BaseModel):
    file: str = Field(description="The picture's name in the project, or nothing if it has none.")
    fit: printed.Fit


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except printed.PictureError as error:
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(f"The picture cannot be read or written: {error.strerror}.") from None


def _stamps(project: Project) -> dict[str, str]:
    return {name: stamp for name, stamp in project.stamps().items() if printed.STEM in name}


@call()
def map_picture(shop: Workshop, request: Opened) -> Pictured:
    """Whether there is a picture, and how the grid fits it."""
    path = shop.project(request.project).path
    with _refusing():
        image = printed.image_path(path)
        return Pictured(file=image.name if image else "", fit=printed.read_fit(path))


@call()
def map_image(shop: Workshop, request: Opened) -> Download:
    """The picture itself."""
    with _refusing():
        image = printed.read_image(shop.project(request.project).path)
    if image is None:
        raise UsageError("There is no picture of the map.")
    return Download(image)


@call(upload=printed.IMAGE_LIMIT)
def set_map_image(shop: Workshop, request: Change, data: bytes) -> Saved:
    """Stores a picture, unfitted and unshared. An earlier one is kept as a backup."""
    project = shop.project(request.project)
    with project.lock, _refusing():
        gone = dict.fromkeys(_stamps(project), "")
        printed.write_picture(project.path, data)
        return Saved(stamps=gone | _stamps(project))


@call()
def fit_map_picture(shop: Workshop, request: Refit) -> Saved:
    """Stores where some hexes lie on the picture, and whether it is shared."""
    draft = Draft(shop.project(request.project))
    name = printed.fit_path(draft.project.path).name
    draft.write(name, printed.fit_text(request.fit, draft.text(name)).encode())
    return draft.save(request.seen)
