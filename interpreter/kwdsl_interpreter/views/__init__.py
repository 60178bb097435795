"""Positions and their changes as one side may know them."""
