"""The internal interface to a running game, on which the public classes and every tool are built.

`rules.CompiledRules` is a rulebook ready to play, and `turn.Turn` is one position under it. `questions` and `odds`
answer what can be asked of a turn. A tool that holds a public object gets to these by `rules_of(book)` and
`turn_of(state)`.
"""
