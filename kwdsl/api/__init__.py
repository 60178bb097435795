"""Rulebooks and states as a program uses them. `kwdsl` exports the public names."""
