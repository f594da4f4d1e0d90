"""The built-in questions, one module for each topic."""
