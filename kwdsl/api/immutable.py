"""The base of the public classes that are not pydantic models."""

from dataclasses import FrozenInstanceError
from typing import NoReturn


class Immutable:
    """No attribute can be set or deleted. A constructor sets its own with `object.__setattr__`."""

    __slots__ = ("__weakref__",)
    _REFUSAL = "This cannot be changed."

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FrozenInstanceError(self._REFUSAL)

    def __delattr__(self, name: str) -> NoReturn:
        raise FrozenInstanceError(self._REFUSAL)
