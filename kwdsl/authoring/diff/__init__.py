"""Compares a variant with its base."""
