"""The registry of the workshop's calls, and the messages that they share.

A call is a function of the `Workshop` and one request model, and its docstring is its documentation:

    @call()
    def paint(shop: Workshop, request: Paint) -> Saved: ...

    @call(upload=30_000_000)
    def set_picture(shop: Workshop, request: Change, data: bytes) -> Saved: ...

It returns a model, or a `Download` for bytes. It refuses by raising `UsageError`, `RulebookError` or `Refusal`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, get_type_hints

from pydantic import BaseModel, Field

from kwdsl.service.messages import Name, Request

REQUEST_LIMIT = 16_000_000
"""In bytes, for a call that takes no upload."""

Function = TypeVar("Function", bound=Callable[..., Any])


class Opened(Request):
    project: Name = Field(description="An id from `projects`.")


class Change(Opened):
    seen: dict[str, str] = Field(description="The stamp of each file as the page read it. One left out did not exist.")


class Saved(BaseModel):
    stamps: dict[str, str] = Field(description="Of the files that were written. That of a deleted file is empty.")


class Download(NamedTuple):
    data: bytes
    media_type: str = "application/octet-stream"


class Call(NamedTuple):
    function: Callable[..., BaseModel | Download]
    request: type[BaseModel]
    reply: type[BaseModel] | type[Download]
    upload: int
    """The most bytes that it takes beside its request, or 0 if it takes none."""


CALLS: dict[str, Call] = {}


def call(upload: int = 0) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        assert function.__name__ not in CALLS, f"Two calls are named {function.__name__}."
        hints = get_type_hints(function)
        CALLS[function.__name__] = Call(function, hints["request"], hints["return"], upload)
        return function

    return register
