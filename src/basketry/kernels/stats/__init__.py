"""Loops that test whether a count is more than chance."""
