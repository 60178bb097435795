"""Monte Carlo tree search, for a rulebook that has no doctrine.

`worlds` unfolds the game from positions that fit what the side knows, one choice at a time. `tree` gathers statistics
over them all, `solver` proves what it can, and `advice` turns the result into a legal action and its reasons.
"""
