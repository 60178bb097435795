"""Positions that owe nothing to what a side cannot see: for a bot to search, and for a player to suppose things on.

`guess` and `stand_ins` replace each secret, under a `deal` of the nameless pieces. `veiling` makes a turn of that in
which the stand-ins stay unknown. `naming` and `figures` put a player's own guesses in their place.
`sightings` is what a side remembers, which narrows the deal. `drawing` deals them at random and lifts the veil,
for a bot of one's own.
"""
