"""Asking about an action whose time has not yet come.

`walk` plays on to the decision that offers it, `preparing` brings up the pieces that it names on the way, and `answers`
gives the odds or the verdict there. All of it is done on stand-ins for what the asker cannot see.
"""

from .answers import declared, odds, why

__all__ = ["declared", "odds", "why"]
