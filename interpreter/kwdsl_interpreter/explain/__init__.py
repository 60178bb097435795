"""Explanations: the rules that applied and the facts that made them apply."""
