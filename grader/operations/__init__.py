"""Running and monitoring a site."""
