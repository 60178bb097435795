"""Games with a history: dice, undo, the log, the file that keeps them, and the checkpoints that open it quickly."""
