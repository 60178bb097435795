"""Takes the map of a VASSAL module: its picture, its grid and its numbering.

`module` reads the archive, `grids` knows VASSAL's geometry and names, `boards` puts those in our terms, and `importing`
makes a game of them or lays the picture under one.
"""
