"""Stored games, played through seats. `kwdsl serve` and `kwdsl engine` are two transports for these calls."""

from .calls import CALLS, Service
from .messages import Refusal

__all__ = ["CALLS", "Refusal", "Service"]
