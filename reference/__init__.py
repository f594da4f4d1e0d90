"""Clustering algorithms, one step at a time, on NumPy arrays.

Every function is pure, and only `truncate_decimals` rounds. A single step returns every tied option; a function that
runs several steps states how it breaks ties.
"""
