"""The bot that a rulebook's doctrine steers.

`guess` and `stand_ins` fill in what its side cannot see, `search` finds the best-scored action there, `prospects`
works out what is `expected`, and `advice` turns the result into a legal action and its reasons.
"""
