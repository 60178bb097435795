"""Stage 1: finds a rulebook's files and reads their text.

`files.gather` runs it, and `sources` holds what it gives.
"""
