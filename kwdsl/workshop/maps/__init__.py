"""The calls of the Map tab.

`reading` describes the map to the page, `corrections` saves what is painted, `words` adds terrains and features, and
`pictures` keeps the picture of the printed map. `cells` holds what they share, and `numbering` lays out a new map.
"""

from . import corrections, pictures, reading, words

__all__ = ["corrections", "pictures", "reading", "words"]
