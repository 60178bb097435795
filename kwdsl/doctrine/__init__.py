"""The bot that a rulebook's doctrine steers.

`search` finds the best-scored action on a position from `referee.guessing`, `prospects` works out what is
`expected`, and `advice` turns the result into a legal action and its reasons.
"""
