"""Tools for those who write and read rulebooks."""
