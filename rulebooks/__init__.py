"""The bundled rulebooks. This package holds data only."""
