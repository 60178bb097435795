"""Long trials of a rulebook: whether its examples pin its clauses, what random play can break, and what is slow."""
