"""Loops that turn text and Python objects into coded baskets."""
