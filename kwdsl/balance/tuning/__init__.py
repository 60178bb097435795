"""Fitting a doctrine's figures by self-play.

`figures` finds those that can be tuned, `spsa` moves them, `tuner` has the games played, and `variant`
writes the result.
"""
