"""Stage 6: checks the finished program's examples, and warns of likely mistakes."""
