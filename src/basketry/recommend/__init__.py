"""Suggestions for carts, and the test of how good they are."""
