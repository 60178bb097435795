"""Games with a history: dice, undo, the log, and the file that keeps them."""
