"""Resolves names and checks types. The later stages call it for each expression that they meet.

`expressions.Checker` runs it, over the `names` that `declarations` collects. `questions` checks a typed question.
"""
