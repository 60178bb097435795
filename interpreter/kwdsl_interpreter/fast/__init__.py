"""The fast evaluator: expressions compiled to Python functions, with caches that last between positions.

Only `evaluator` is imported from outside.
"""
