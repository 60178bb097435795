"""The answers that an editor asks for."""
