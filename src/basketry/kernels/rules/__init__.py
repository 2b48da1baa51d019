"""Loops that generate rules from itemsets, and measure those."""
