"""Reads tables. `build.build_table` is the way in."""
