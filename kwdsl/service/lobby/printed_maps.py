"""The owner's picture of the printed map, for a table that plays on it."""

from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, Field

from kwdsl import UsageError
from kwdsl.picture import printed
from kwdsl.service.messages import Keyed, Seated


class AskPrintedMap(Seated, Keyed):
    """Asks whether a game has a picture of its printed map that this caller may see."""

    image: bool = Field(default=False, description="Whether to send the picture itself, which may be large.")


class PrintedMap(BaseModel):
    """A picture of the printed map, and how the grid fits it."""

    centres: dict[str, list[float]] = Field(
        default={}, description="The pixel at the centre of some hexes. It is empty if there is no picture to be had."
    )
    shared: bool = Field(default=False, description="Whether a seat may have it without the host's key.")
    image: str = Field(default="", description="The file in Base64, if it was asked for.")


def printed_map(rules: Iterable[Path], *, is_host: bool, with_image: bool) -> PrintedMap:
    """`rules` are a game and its variants, of which the last with a picture counts."""
    try:
        for path in reversed(list(rules)):
            if printed.image_path(path) and len((fit := printed.read_fit(path)).centres) > 1:
                if not (is_host or fit.shared):
                    break
                image = printed.read_image(path) if with_image else None
                return PrintedMap(centres=fit.centres, shared=fit.shared, image=b64encode(image or b"").decode())
    except (printed.PictureError, OSError) as error:
        if is_host:
            raise UsageError(getattr(error, "strerror", None) or str(error)) from None
    return PrintedMap()
