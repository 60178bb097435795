"""A position as bytes, in the form that a checkpoint holds it."""

from kwdsl.storage.codec import decode as unpacked
from kwdsl.storage.codec import encode as packed

__all__ = ["packed", "unpacked"]
