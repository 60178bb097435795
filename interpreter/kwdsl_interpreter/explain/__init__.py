"""Explanations: the rules that applied and the facts that made them apply.

`questions` and `verdicts` give the answers, which `reasons` defines.
"""
