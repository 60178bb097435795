"""Many games between bots, and what they say about a game's balance.

A `job` is cut into `batches`, which worker processes or a Dask `cluster` `play`. Results go to a `journal` as they
come, and `report` writes their `summary`. Only `probe`, with `noting` and `fighting`, looks inside the interpreter.
`tuning` uses the same jobs and journal to fit a doctrine's figures.
"""
