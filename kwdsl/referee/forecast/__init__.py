"""Odds in consequences: what the `odds` lines of a rulebook say on each way that the dice can fall.

`branches` runs the rules as one side may know them, and `assumptions` answers the decisions on the way.
`modifiers` finds what changed the figures, and `table` gathers it all into the `results`.
"""
