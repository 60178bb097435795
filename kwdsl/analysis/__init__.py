"""Working out what may happen: exact odds, and bots."""
