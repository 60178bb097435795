"""Stage 2: parses text into a syntax tree."""
