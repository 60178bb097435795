"""What a side may do at a decision: listing, completing, reading and writing actions."""
