"""Stage 5: turns the clauses into a program.

`program.Lowering` runs it.
"""
