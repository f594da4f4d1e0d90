"""Changes to marks that staff make."""
