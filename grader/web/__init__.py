"""Pages and the API. Views only translate between HTTP and the rules."""
