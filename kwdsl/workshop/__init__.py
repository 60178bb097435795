"""The workshop: variants and games in the served folder, edited from the browser. Its calls are private to the page.

`calls` is the registry, `shop` finds projects, `project` reads one, `draft` saves it and `sheet` edits a CSV file.
Importing a module here registers its calls.
"""

from . import maps, printing, projects
from .calls import CALLS
from .grids import calls as grid_calls
from .rules import changing, reports, trying
from .scenarios import calls as scenario_calls
from .shop import Workshop
from .vassal import calls as vassal_calls

__all__ = [
    "CALLS",
    "Workshop",
    "changing",
    "grid_calls",
    "maps",
    "printing",
    "projects",
    "reports",
    "scenario_calls",
    "trying",
    "vassal_calls",
]
