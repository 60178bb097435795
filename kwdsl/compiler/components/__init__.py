"""Stage 4: builds what comes in the box, which is the kinds, board, pieces, states and tables.

`build` runs it. `sheets`, `rows` and `marks` read spreadsheets for the editing tools too.
"""
