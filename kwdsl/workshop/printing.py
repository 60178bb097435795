"""The call behind the Print tab."""

from typing import Literal

from pydantic import BaseModel, Field

from kwdsl.authoring.manual.page import manual
from kwdsl.authoring.manual.paper import LARGEST, SMALLEST, USUAL, Printing

from .calls import Opened, call
from .shop import Workshop


class Print(Opened):
    paper: Literal["a4", "letter"] = "a4"
    counter_size: float = Field(USUAL, ge=SMALLEST, le=LARGEST, description="In millimetres.")
    one_sided: bool = False


class Printable(BaseModel):
    html: str = Field(description="A whole page, with one style element and no script.")


@call()
def printable(shop: Workshop, request: Print) -> Printable:
    """What `kwdsl doc --paper` writes."""
    printing = Printing(request.paper, request.counter_size, request.one_sided)
    return Printable(html=manual(shop.project(request.project).path, (), printing))
