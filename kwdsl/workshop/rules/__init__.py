"""Changing a rule, seeing what that does, and taking a position from the table into the workshop."""
