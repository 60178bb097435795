"""An owner's picture of the printed map, and how the grid fits it.

Both lie beside a game's or a variant's rules, as `map-picture.jpg` (or another type) and `map-picture.toml`. No rule
names them, so they are no part of the rulebook's sources, and cannot reach a record. Only a browser decodes the image.
"""

import json
import re
import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from kwdsl.storage import atomic
from kwdsl.storage.encoding import decode_text

STEM = "map-picture"
IMAGE_LIMIT = 60_000_000
"""Bytes."""
_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM....\0\0\0\0",
}


class PictureError(ValueError):
    """Its text is fit to show to the owner."""


class Fit(BaseModel):
    """How the grid lies on the picture, and who may see the picture."""

    model_config = ConfigDict(extra="forbid")

    centres: dict[str, Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)]] = Field(
        default={},
        max_length=100,
        description="The pixel at the centre of some hexes, from the top left. Two fix the scale and the turn, three "
        "allow for stretching, and four or more for perspective.",
    )
    shared: bool = Field(default=False, description="Whether players who have only a seat's link are sent the picture.")


def _beside(rules: Path, suffix: str) -> Path:
    """`rules` is the folder of a game or a variant, or its one file."""
    return rules / f"{STEM}.{suffix}" if rules.is_dir() else rules.with_name(f"{rules.stem}-{STEM}.{suffix}")


def fit_path(rules: Path) -> Path:
    return _beside(rules, "toml")


def _is_own(file: Path) -> bool:
    return file.is_file() and not file.is_symlink()


def image_path(rules: Path) -> Path | None:
    """The newest, if there are several types."""
    files = filter(_is_own, (_beside(rules, suffix) for suffix in (*_SIGNATURES, "jpeg")))
    return max(files, key=lambda file: file.stat().st_mtime_ns, default=None)


def _suffix_of(image: bytes) -> str:
    if len(image) > IMAGE_LIMIT:
        raise PictureError(f"The picture is larger than {IMAGE_LIMIT // 1_000_000} MB.")
    suffix = next((name for name, start in _SIGNATURES.items() if re.match(start, image, re.DOTALL)), None)
    if suffix is None:
        raise PictureError("The picture is not a PNG, JPEG, GIF, WebP or BMP file.")
    return suffix


def read_image(rules: Path) -> bytes | None:
    """Raises `PictureError` if the file is not a picture."""
    if (file := image_path(rules)) is None:
        return None
    with file.open("rb") as opened:
        image = opened.read(IMAGE_LIMIT + 1)
    _suffix_of(image)
    return image


def read_fit(rules: Path) -> Fit:
    """An empty one if there is no file. Raises `PictureError` if the file is faulty."""
    if not _is_own(file := fit_path(rules)):
        return Fit()
    try:
        return Fit.model_validate(tomllib.loads(decode_text(file.read_bytes())))
    except ValidationError as error:
        fault = error.errors()[0]
        raise PictureError(f"In {file.name}, {'.'.join(map(str, fault['loc']))} is wrong: {fault['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise PictureError(f"{file.name} cannot be read: {error}.") from None


def fit_text(fit: Fit, earlier: str = "") -> str:
    """The comments of an `earlier` text are kept, at the top."""
    lines = [
        "# Whether players who have only a seat's link are sent the picture.",
        f"shared = {json.dumps(fit.shared)}",
        "",
        "# The pixel at the centre of some hexes, from the picture's top left.",
        "[centres]",
        *(f"{json.dumps(hex_, ensure_ascii=False)} = [{x:.1f}, {y:.1f}]" for hex_, (x, y) in fit.centres.items()),
    ]
    comments = [found for found in re.findall(r"(?m)^[^#\n]*(#.*)", earlier) if found not in lines]
    return "".join(f"{line}\n" for line in (*comments, *lines))


def write_fit(rules: Path, fit: Fit) -> None:
    atomic.write(fit_path(rules), fit_text(fit).encode())


def write_picture(rules: Path, image: bytes, centres: dict[str, tuple[float, float]] | None = None) -> Path:
    """Stores an image, unshared, with the pixel at the centre of some hexes: those at the map's four corners are best.

    An earlier image is kept, with `.bak` after its name. Raises `PictureError` if this is not a picture.
    """
    target, earlier = _beside(rules, _suffix_of(image)), image_path(rules)
    if earlier:
        atomic.write(earlier.with_name(f"{earlier.name}.bak"), earlier.read_bytes())
    write_fit(rules, Fit(centres={hex_: list(pixel) for hex_, pixel in (centres or {}).items()}))
    atomic.write(target, image)
    if earlier and earlier != target:
        earlier.unlink()
    return target
