"""Cards: what matters now about a piece, a hex, a box or the game as a whole."""

from .layout import of_piece, of_place, standing

__all__ = ["of_piece", "of_place", "standing"]
