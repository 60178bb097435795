"""Counters and tables, as grids of cells.

The workshop writes a grid's cells in one of two ways. A sheet that the project itself declares is edited in place.
Anything else gets a sheet of corrections, which holds only the cells that were changed or checked.
"""
