"""One battle as a player follows it: who fights, the figures, the table, the dice and what came of them.

`report.battle` is the way in, and `results` has what it gives. `course` finds the battle in a game's past, and
`sites` gives the log its event.
"""
