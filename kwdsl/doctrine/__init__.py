"""The bot: a rulebook's doctrine steers it, and without one it searches the game's tree, which is in `mcts`.

`search` finds the best-scored action on a position from `referee.guessing`, `prospects` works out what is
`expected`, and `advice` turns the result into a legal action and its reasons. `strengths` says how hard each tries.
"""
