"""Runs a compiled rulebook. It knows no parser, no files and no game."""
