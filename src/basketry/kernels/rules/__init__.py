"""Loops that split itemsets into rules, and measure those."""
