"""Detection of copied answers."""
