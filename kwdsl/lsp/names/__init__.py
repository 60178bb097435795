"""What each name in a rulebook means, worked out from syntax trees alone."""
