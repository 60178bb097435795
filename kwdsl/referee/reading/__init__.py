"""Questions as people put them. Each is turned into one that the referee takes: an action, an expression or a name.

Nothing here knows English beyond a few small words. The rest comes from the rulebook: its names, the `reads` of its
definitions and actions, and its titles and synonyms.
"""

from .completion import whole_actions
from .interpretation import Interpreter, offered

__all__ = ["Interpreter", "offered", "whole_actions"]
