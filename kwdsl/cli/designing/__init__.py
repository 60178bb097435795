"""The commands that work on a rulebook. Those in the folder above work on a game."""
