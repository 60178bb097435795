"""Stage 3: lays the variants over their base, which gives one list of clauses.

`items.assemble` runs it, and `clauses` holds what it gives.
"""
