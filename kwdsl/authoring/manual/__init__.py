"""Writes a game's manual as one HTML page."""
