"""How a call is refused."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from kwdsl import Diagnostic, Explanation

Kind = Literal["usage", "denied", "stale", "illegal", "rulebook", "record", "undo", "too_large", "differs", "doubtful"]


class Failure(BaseModel):
    """A call was refused, and nothing changed."""

    error: Kind = Field(description="The kind of refusal, for a program to act on.")
    message: str = Field(description="The cause, for a person to read.")
    explanation: Explanation | None = Field(
        default=None, description="For an `illegal` action, the rules against it. Otherwise it is null."
    )
    diagnostics: list[Diagnostic] = Field(default=[], description="For `rulebook`, the mistakes in the rules.")
    differences: list[str] = Field(default=[], description="How the game would differ under the new rules.")
    forcible: bool = Field(default=False, description="For an undo: whether this seat may repeat it with `force`.")


class Refusal(Exception):
    """A call was refused, and nothing changed."""

    def __init__(self, error: Kind, message: str, **more: Any) -> None:
        super().__init__(message)
        self.failure = Failure(error=error, message=message, **more)

    @classmethod
    def of_fields(cls, errors: Sequence[Mapping[str, Any]]) -> "Refusal":
        where = (".".join(str(part) for part in error["loc"] if part != "body") or "request" for error in errors)
        message = " ".join(f"`{at}`: {error['msg']}." for at, error in zip(where, errors[:5], strict=False))
        return cls("usage", message.encode(errors="replace").decode())
