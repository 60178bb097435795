"""What `undo` raises."""


class UndoRefused(Exception):
    """There is nothing to take back, or it would take back a die or a secret."""


class ForceNeeded(UndoRefused):
    """A die or a secret is in the way."""
