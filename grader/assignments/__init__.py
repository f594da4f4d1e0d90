"""Publishing and changing assignments."""
