"""Stage 2: parses text into a syntax tree.

`parse` runs it, and `ast` holds what it gives.
"""
