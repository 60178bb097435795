"""Long trials of a rulebook: whether its examples pin its clauses, and what random play can break."""
