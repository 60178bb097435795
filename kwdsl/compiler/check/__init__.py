"""Resolves names and checks types. The later stages call it for each expression that they meet."""
