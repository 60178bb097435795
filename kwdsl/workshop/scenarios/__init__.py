"""Scenarios. Each is an ordinary `scenario` block, in which the workshop touches only a few lines."""
