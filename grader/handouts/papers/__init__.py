"""The generation of each student's paper, and the manifest that records it."""
