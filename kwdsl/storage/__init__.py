"""Files: where ours are, and how they are read, written and cached."""
