"""What a side may do at a decision: listing, completing, reading and writing actions.

`decisions.Prompt` is the way in. `notation` is actions as text, and `choices` and `nearest` serve a half-built one.
"""
