"""The internal interface to a running game, on which the public classes and every tool are built."""
