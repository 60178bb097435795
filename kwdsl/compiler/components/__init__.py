"""Stage 4: builds what comes in the box, which is the kinds, board, pieces, states and tables."""
