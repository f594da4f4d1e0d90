"""Simulated students, and the promises that every kind's marking must keep to them."""
