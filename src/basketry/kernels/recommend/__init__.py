"""Loops that find the best items for a cart."""
