"""Stage 1: finds a rulebook's files and reads their text."""
