"""Cards: what matters now about a piece, a hex, a box or the game as a whole."""

from .abilities import is_acting
from .layout import of_piece, of_place, standing

__all__ = ["is_acting", "of_piece", "of_place", "standing"]
