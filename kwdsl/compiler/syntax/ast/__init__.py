"""The typed syntax tree. Use it as `ast.Forbid`, `ast.Expression` and so on.

There is a class for each construct, and a closed union for each place in the grammar where there is a choice:
`Item`, `ClauseNode`, `Statement`, `Expression` and `ExampleLine`. Code that matches on one of these unions ends with
`assert_never`, so mypy names each place that a new construct leaves out.

An optional part that is left out is None, an empty tuple or False.
"""

# ruff: noqa: F403

from .base import *
from .clauses import *
from .declarations import *
from .expressions import *
from .items import *
from .mechanics import *
from .statements import *
from .wording import *
