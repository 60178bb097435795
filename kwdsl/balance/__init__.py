"""Many games between bots, and what they say about a game's balance.

A `job` is shared among `workers` or a `cluster`, which `play` its games. Results go to a `journal` as they come,
and `output` writes their `summary`. Only `probe`, with its helpers `noting` and `fighting`, looks inside the
interpreter.
"""
