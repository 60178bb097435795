"""Runs the examples that a rulebook holds."""
