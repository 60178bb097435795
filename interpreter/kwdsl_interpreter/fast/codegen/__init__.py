"""Translates expressions into Python functions.

The contract: where the reference evaluator gives a value, the function gives an equal one or raises one of
`FAST_PATH_ERRORS`; where the reference raises a `Fault`, the function raises something too. So generated code makes no
checks of its own. `None + 1` raises `TypeError`, and the caller asks the reference evaluator what went wrong.

No optimisation may evaluate what the rule itself would not, since that part may fail. Each is therefore lazy:

- A part that reads nothing that can change is worked out on first use, and kept for good.
- In a loop, a part that does not depend on the loop's variable is worked out on first use, and kept for that loop.
- A large set whose members each count by their own facts is updated from what has changed; see `incremental`.
- A small definition is inlined. A costly one has its results cached while the facts that it reads are unchanged.

In the text, `p` is the position, `f` its facts and `e` the environment.
"""

from .context import declared
from .generator import CodeGenerator

__all__ = ["CodeGenerator", "declared"]
