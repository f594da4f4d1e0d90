"""Configuration, errors, time and process utilities that every layer uses."""
