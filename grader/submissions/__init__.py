"""Issued problems, drafts and attempts."""
