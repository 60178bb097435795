"""The sorts of map, the ways of typing one in, and what lies between its hexes."""
