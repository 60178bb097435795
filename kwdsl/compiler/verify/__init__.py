"""Stage 6: checks the finished program's examples, and warns of likely mistakes.

`examples` checks the examples and gives their `steps`. `lint` gives the warnings, and the errors that only play would
meet. `conditions` compares conditions, and `nesting` finds chains of definitions that are too long. `flaws`
checks the map, with `gaps`.
"""
