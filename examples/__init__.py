"""Example problems. Installed as `grader.examples`, for the demo."""
